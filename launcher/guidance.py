"""What an agent is told at the start of a session, by its guidance file or its start hook."""

GUIDANCE = """\
## Satori
When the `satori` MCP tools are available, use them before grep or reading whole files:
- `search_codebase` finds code by plain words, a name or an error message; `get_context` adds callers and tests.
- `file_outline`, then `read_file` with a symbol, reads just what is needed.
- `call_graph` and `change_impact` show what an edit affects, and which tests to run.

Answers include every saved edit, so there is nothing to sync."""
