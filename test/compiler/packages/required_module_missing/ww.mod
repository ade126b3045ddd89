module app
require dep nowhere // ERROR "there is no ww.mod in nowhere"
