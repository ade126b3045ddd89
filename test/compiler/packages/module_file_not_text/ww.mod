module café // ERROR "ww.mod is not UTF-8 text"
