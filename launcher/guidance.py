"""What an agent is told at the start of a session, by its guidance file or its start hook."""

GUIDANCE = """\
## Satori
When the `satori` MCP tools are available, use them before grep, git log or reading whole files:
- `search_codebase` finds code by plain words, a name, a URL or an error message; `get_context` adds callers and tests.
- In place of grep, search `regex:"a|b"` with `groupBy: "line"`. For commits, use `scope: "history"`.
- `file_outline`, then `read_file` with a symbol, reads just what is needed.
- `find_references` lists every use of a name, before a rename or removal.
- `call_graph` and `change_impact` show what an edit affects, and the command that runs its tests.
- `package` makes these answer from a dependency's installed source, and `repos` from further repositories.

Answers include every saved edit, so there is nothing to sync."""
