module lang
