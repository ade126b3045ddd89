module mid
require dep ../second // ERROR "module dep is at two roots: first and second"
