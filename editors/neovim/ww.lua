-- Starts `ww lsp` for WW files. Copy this file to ~/.config/nvim/plugin/.

---@type integer|nil One server serves every module.
local client

vim.api.nvim_create_autocmd("FileType", {
	pattern = "ww",
	---@param event { buf: integer }
	callback = function(event)
		local config = { name = "ww", cmd = { "ww", "lsp" } }
		if vim.lsp.start then
			vim.lsp.start(config, { bufnr = event.buf })
		else -- before Neovim 0.8
			client = client or vim.lsp.start_client(config)
			vim.lsp.buf_attach_client(event.buf, client)
		end
	end,
})
