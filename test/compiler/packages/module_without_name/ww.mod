// ERROR "ww.mod does not name its module"
