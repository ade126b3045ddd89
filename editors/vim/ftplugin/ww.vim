if exists('b:did_ftplugin')
	finish
endif
let b:did_ftplugin = 1

setlocal noexpandtab shiftwidth=0 comments=:// commentstring=//\ %s
let b:undo_ftplugin = 'setlocal expandtab< shiftwidth< comments< commentstring<'
