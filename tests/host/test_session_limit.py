import json
import resource
import socket
import subprocess
from contextlib import ExitStack

import pytest
from harness import SATORI, TIMEOUT, ids, until

FILES = {"cart.py": "def total():\n    return 1\n"}
HELLO_AND_PING = b'{"cwd": "/", "env": {}}\n{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'


@pytest.fixture
def fill(own_world, monkeypatch):
    """Starts a host under a shell's `ulimit`, and opens that many sessions, each of which is answered."""

    def open_sessions(count, ulimit):
        shell = ["sh", "-c", f'ulimit {ulimit} && exec "$@"', "sh"]
        subprocess.run([*shell, *SATORI, "list"], env=own_world.env, capture_output=True, check=True, timeout=TIMEOUT)
        (path,) = own_world.state.glob("run/*.sock")
        monkeypatch.chdir(path.parent)
        sessions = [stack.enter_context(socket.socket(socket.AF_UNIX)) for _ in range(count)]
        for session in sessions:
            session.settimeout(TIMEOUT)
            session.connect(path.name)
            session.sendall(HELLO_AND_PING)
            assert json.loads(session.recv(1000))["id"] == 1
        return sessions

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 1024), hard))
    with ExitStack() as stack:
        yield open_sessions
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_calls_past_500_sessions_are_denied_until_one_closes(own_world, fill):
    sessions, root = fill(500, "-Sn 256"), own_world.repository(FILES)
    (host,) = own_world.processes("satori.host")
    late = own_world.client(root)
    assert late.request("tools/list")["tools"]
    for query in ("total", "x" * 900_000, "total"):
        reply = late.once("search_codebase", query=query)
        assert reply["status"] == "denied" and "500 sessions" in reply["message"] and "Close some" in reply["message"]
    for number in range(50):
        late.send({"id": f"call {number}", "method": "tools/call", "params": {"name": "list_codebases"}})
    replies = [late.receive() for _ in range(50)]
    assert len({each["id"] for each in replies}) == 50
    for result in (each["result"] for each in replies):
        assert result["isError"] and result["content"][0]["text"] == f"denied: {reply['message']}"

    text, as_json = own_world.run("list"), own_world.run("list", "--json")
    assert (text.returncode, text.stdout, text.stderr) == (1, "", f"denied: {reply['message']}\n")
    assert (as_json.returncode, json.loads(as_json.stdout)) == (1, reply)

    sessions.pop().close()
    until(lambda: late.once("list_codebases")["status"] == "ok")
    assert ids(late.search("total")) == ["cart.py::total"]
    late.settle()
    assert own_world.run("list").stderr.startswith("denied")
    assert own_world.processes("satori.host") == [host]

    assert own_world.run("terminate").stdout == "Stopped 1 host.\n"
    until(lambda: not own_world.processes())


def test_a_low_hard_limit_on_descriptors_lowers_the_limit_and_says_so(own_world, fill):
    sessions, root = fill(64, "-n 128"), own_world.repository(FILES)
    refused = own_world.run("list").stderr
    assert refused.startswith("denied") and "64 sessions" in refused and "ulimit" in refused
    sessions.pop().close()
    assert "cart.py::total" in until(lambda: own_world.run("search", "total", cwd=root).stdout)
