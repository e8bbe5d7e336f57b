import json

import pytest
from harness import ids


@pytest.mark.parametrize(
    ("tool", "arguments", "status", "remedy"),
    [
        ("search_codebase", {}, "invalid", "needs `query`"),
        ("search_codebase", {"query": " "}, "invalid", "Say in plain words"),
        ("search_codebase", {"query": 7}, "invalid", "Give a string"),
        ("search_codebase", {"query": "x" * 20_001}, "invalid", "the limit is 20,000"),
        ("search_codebase", {"query": "must:a " * 33}, "invalid", "the limit is 32"),
        ("search_codebase", {"query": "x", "limit": 201}, "invalid", "from 1 to 200"),
        ("search_codebase", {"query": "x", "limit": True}, "invalid", "from 1 to 5000"),
        ("search_codebase", {"query": "x", "limit": 10**30}, "invalid", "from 1 to 5000"),
        ("search_codebase", {"query": "x", "scope": "all"}, "invalid", "docs"),
        ("search_codebase", {"query": "x", "group_by": "file"}, "invalid", "Did you mean `groupBy`?"),
        ("search_codebase", {"query": "x", "path": "nowhere"}, "not_found", "existing folder"),
        ("search_codebase", {"query": "x", "path": "a\0b"}, "invalid", "NUL"),
        ("search_codebase", {"query": "x", "path": "n" * 4000}, "not_found", "existing folder"),
        ("search_codebase", {"query": "x", "path": "/"}, "denied", "Pass a repository"),
        ("search_codebase", {"query": "x", "path": "~"}, "denied", "home folder"),
        ("search_codebase", {"query": "x", "path": ".git"}, "denied", "version control"),
        ("continue_search", {"handle": "r", "offset": -1}, "invalid", "from 0"),
        ("read_file", {}, "invalid", "Give `file`"),
        ("read_file", {"file": "sub"}, "invalid", "is a folder"),
        ("read_file", {"file": "a.py", "startLine": 0}, "invalid", "from 1"),
        ("read_file", {"file": "a.py", "startLine": 9}, "invalid", "has 1 line"),
        ("read_file", {"file": "a.py", "startLine": 2, "endLine": 1}, "invalid", "Swap them"),
        ("read_file", {"symbol": "a.py:9"}, "not_found", "no line 9"),
        ("read_file", {"symbol": "::"}, "not_found", "search_codebase"),
        ("file_outline", {"file": "a.py/b.py"}, "not_found", "does not exist"),
        ("manage_index", {"action": "drop"}, "invalid", "reindex"),
        ("manage_index", {"action": "clear", "file": "a.py"}, "invalid", "only with the action `status`"),
        ("manage_index", {"action": "create", "path": "a.py"}, "invalid", "needs a folder"),
        ("search", {"query": "x"}, "invalid", "Did you mean `search_codebase`?"),
    ],
)
def test_a_wrong_call_gets_its_status_and_a_remedy(world, tool, arguments, status, remedy):
    client = world.client(world.repository({"a.py": "def fly(): pass\n", "sub/b.py": ""}))
    assert ids(client.search("fly")) == ["a.py::fly"]
    result = client.request("tools/call", {"name": tool, "arguments": arguments | {"format": "json"}})
    reply = json.loads(result["content"][0]["text"])
    assert (reply["status"], result["isError"]) == (status, status != "not_found")
    assert remedy in reply["message"]
    text = client.text(tool, **arguments)
    assert text.startswith(f"{status}: ") and remedy in text
    assert ids(client.search("fly")) == ["a.py::fly"]


def test_nulls_and_numbers_in_quotes_are_understood(world):
    client = world.client(world.repository({"a.py": "def fly(): pass\ndef fly_high(): pass\n"}))
    assert ids(client.search("fly", limit="1", path=None, scope=None)) == ["a.py::fly"]
