autocmd BufRead,BufNewFile *.ww,*.wwi setfiletype ww
