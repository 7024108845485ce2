-- For Neovim 0.11 or later. Copy it to lsp/smemlint.lua in your configuration, and call vim.lsp.enable("smemlint").
return {
  cmd = { "smemlint", "--lsp" },
  filetypes = { "cuda" },
  root_markers = { ".smemlint.yaml", "compile_commands.json", ".git" },
}
