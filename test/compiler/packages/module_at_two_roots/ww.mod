module app
require dep first
require mid mid
