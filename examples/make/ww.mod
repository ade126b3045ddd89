module areas
