import json
import os
from pathlib import Path

from harness import Client, ids, until

import satori


def test_the_entry_serves_until_uninstall_which_keeps_the_index_and_the_notes(own_world):
    repository = own_world.repository({"cart.py": "def total():\n    pass\n", ".satori/notes/a.md": "mine"})
    result = own_world.run("install", "--client", "claude", "--from", Path(satori.__file__).parents[1])
    assert result.returncode == 0 and "Restart Claude Code" in result.stdout, result.stderr
    entry = json.loads((own_world.home / ".claude.json").read_text())["mcpServers"]["satori"]
    assert entry["args"] == ["mcp"]
    agent = Client(repository, own_world.env | {"SATORI_RERANKER_PROVIDER": "none"}, command=[entry["command"]])
    try:
        assert ids(agent.search("total"))[0] == "cart.py::total"
    finally:
        agent.close()
    assert own_world.processes("satori.host")
    assert own_world.run("uninstall").returncode == 0
    until(lambda: not own_world.processes())
    assert not os.listdir(own_world.home) and not os.path.exists(entry["command"])
    assert os.listdir(own_world.state / "repos") and (repository / ".satori/notes/a.md").read_text() == "mine"
