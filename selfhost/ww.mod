module ww
