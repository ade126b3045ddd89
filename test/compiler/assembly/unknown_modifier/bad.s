	call x@got # ERROR "expected PLT, GOTPCREL, tpoff or gottpoff after @"
