module app
require dep other // ERROR "the module in other is named other, not dep"
