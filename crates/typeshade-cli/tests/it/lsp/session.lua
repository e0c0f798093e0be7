-- What a user does in Neovim. Each step waits for what should then be on the screen.

---@param what string
---@param holds fun(): any
local function await(what, holds)
  assert(vim.wait(60000, function() return holds() and true or false end, 10), "never saw " .. what)
end

---@param row integer
---@param word string
local function go_to(row, word)
  vim.api.nvim_win_set_cursor(0, { row, assert(vim.fn.getline(row):find(word, 1, true)) - 1 })
end

---@param label string
local function has_hint(label)
  return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):any(function(hint) return hint.inlay_hint.label == label end)
end

---@param title string
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == title end })
end

vim.cmd.edit("a.shade.ts")
await("the error", function() return #vim.diagnostic.get(0) == 1 end)
local fault = vim.diagnostic.get(0)[1]
assert(vim.fn.getline(fault.lnum + 1):sub(fault.col + 1, fault.end_col) == "lerp", vim.inspect(fault))

go_to(4, "lerp")
act("Change to `mix`")
await("the error go", function() return #vim.diagnostic.get(0) == 0 end)
await("the inferred type", function() return has_hint(": f32") end)

act("Run `f`")
await("the log", function() return has_hint("total 2") end)

go_to(4, "GAIN")
vim.lsp.buf.rename("BOOST")
await("the new name", function() return vim.fn.getline(2):find("BOOST") end)
vim.cmd("silent wall")

go_to(4, "BOOST")
vim.lsp.buf.definition()
await("the definition", function() return vim.api.nvim_get_current_line() == "export const BOOST = 3;" end)

vim.cmd.edit("a.shade.ts")
go_to(4, "mix")
act("Show the WGSL of `f`")
await("the WGSL", function() return vim.fn.getline(1):find("^fn f%(") end)
