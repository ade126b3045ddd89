a: .skip b-a+1, 1; b: # ERROR "the size of this code keeps changing with the distances between its own labels"
