-- Run as: nvim --clean --headless -l neovim_test.lua, with smemlint on the PATH.
local source_dir = vim.fs.normalize(vim.fs.dirname(vim.fs.abspath(arg[0])) .. "/../..")
local folder = vim.fn.tempname() .. "/größe 😀 100%"
vim.fn.mkdir(folder, "p")
local path = folder .. "/ядро.cu"
local write = "  /* é😀 */ tile[threadIdx.x] = data[threadIdx.x];"
local read = "  /* 😀😀é */ data[threadIdx.x] = tile[255 - threadIdx.x];"
local racy = {
  "__global__ void reverse(float* data) {",
  "  /* 😀 */ __shared__ float tile[256];",
  write,
  read,
  "}",
  "void run(float* data) { reverse<<<1, 256>>>(data); }",
}
vim.fn.writefile(racy, path)

local function expect(actual, wanted)
  assert(vim.deep_equal(actual, wanted), vim.inspect(actual) .. " is not " .. vim.inspect(wanted))
end

local function wait_for(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end), vim.inspect(vim.diagnostic.get(0)))
  return vim.diagnostic.get(0)[1]
end

local function hover(line, word)
  vim.api.nvim_win_set_cursor(0, { line, (vim.fn.getline(line):find(word, 1, true)) })
  local replies = vim.lsp.buf_request_sync(0, "textDocument/hover", vim.lsp.util.make_position_params(0, "utf-16"), 120000)
  return replies[1].result.contents.value
end

vim.lsp.config("smemlint", dofile(source_dir .. "/editors/neovim/smemlint.lua"))
vim.lsp.enable("smemlint")
vim.cmd.edit(vim.fn.fnameescape(path))

local race = wait_for(1)
expect({ race.code, race.lnum, read:sub(race.col + 1, race.end_col) }, { "shared-race", 3, "tile[255 - threadIdx.x]" })
local earlier = race.user_data.lsp.relatedInformation[1].location
expect(vim.uri_to_fname(earlier.uri), path)
expect(vim.str_byteindex(write, "utf-16", earlier.range.start.character) + 1, (write:find("tile")))
assert(hover(2, "tile"):find("1024 bytes"))
assert(hover(1, "reverse"):find("flagged"))

vim.api.nvim_win_set_cursor(0, { 4, race.col })
vim.lsp.buf.code_action({ apply = true })
wait_for(0)
expect(vim.fn.getline(4), (read:gsub("data", "__syncthreads(); data")))
assert(hover(1, "reverse"):find("proved"))
expect(vim.fn.readfile(path), racy)

vim.api.nvim_buf_set_lines(0, 0, -1, true, racy)
expect(wait_for(1).code, "shared-race")
