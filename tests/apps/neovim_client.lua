-- Edits mine.lg through Neovim's own client, and writes what it was told to answers.json.
local answers = {}
local function session()
  -- Debian's Neovim may be older than this function.
  vim.lsp.start = vim.lsp.start or function(config) vim.lsp.buf_attach_client(0, vim.lsp.start_client(config)) end
  dofile("init.lua")
  vim.cmd("edit mine.lg")
  local buffer = vim.api.nvim_get_current_buf()
  assert(vim.wait(60000, function() return #vim.lsp.get_active_clients() > 0 end, 5), "no server")
  local id = vim.lsp.get_active_clients()[1].id

  local function problems(count)
    assert(vim.wait(60000, function() return #vim.diagnostic.get(buffer) == count end, 5), "no diagnostics")
    return vim.tbl_map(function(d) return { d.lnum, d.col, d.end_col, d.message } end, vim.diagnostic.get(buffer))
  end
  local function ask(method, row, word, more)
    local line = vim.api.nvim_buf_get_lines(buffer, row - 1, row, true)[1]
    vim.api.nvim_win_set_cursor(0, { row, line:find(word, 1, true) - 1 })
    local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(), more or {})
    local reply = vim.lsp.buf_request_sync(buffer, "textDocument/" .. method, params, 60000)[id]
    return reply.result or reply.error or reply.err
  end

  answers.opened = problems(1)
  answers.completion = vim.tbl_map(function(item) return item.label end, ask("completion", 5, "surfce"))
  local typo = answers.opened[1]
  vim.api.nvim_buf_set_text(buffer, typo[1], typo[2], typo[1], typo[3], { "surface" })
  answers.mended = problems(0)
  answers.hover = ask("hover", 4, "frame")
  answers.definition = ask("definition", 4, "border")
  answers.references = ask("references", 4, "Pillar", { context = { includeDeclaration = true } })
  answers.outline = ask("documentSymbol", 1, "use")
  answers.colours = ask("documentColor", 1, "use")
  answers.refused = ask("rename", 4, "border", { newName = "rim" })
  vim.lsp.util.apply_workspace_edit(ask("rename", 4, "Pillar", { newName = "Column" }), "utf-16")
  vim.cmd("write")
  local last = vim.api.nvim_buf_line_count(buffer)
  vim.api.nvim_buf_set_lines(buffer, -1, -1, true, { "Half -> box(" })
  -- On a busy machine, the diagnostics of the half-made rename may arrive first.
  vim.wait(60000, function() return (vim.diagnostic.get(buffer)[1] or {}).lnum == last end, 5)
  answers.half_typed = problems(1)
  vim.lsp.stop_client(id)
  answers.stopped = vim.wait(20000, function() return vim.lsp.client_is_stopped(id) end, 5)
end

local ok, failure = pcall(session)
answers.failure = not ok and tostring(failure) or ""
vim.fn.writefile({ vim.fn.json_encode(answers) }, "answers.json")
vim.cmd("qall!")
