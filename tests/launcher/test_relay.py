import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from harness import SATORI, TIMEOUT, ids, until

from satori.launcher.protocol import MAX_MESSAGE_BYTES

FILES = {"cart.py": "def total():\n    return 1\n"}
INITIALIZE = {"jsonrpc": "2.0", "id": "first", "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}


def read_call(request_id):
    params = {"name": "read_file", "arguments": {"file": "cart.py"}}
    return {"jsonrpc": "2.0", "id": request_id, "method": "tools/call", "params": params}


def as_lines(*messages):
    return "".join(json.dumps(message) + "\n" for message in messages)


@pytest.fixture
def client(world):
    return world.client(world.repository(FILES))


def test_a_malformed_line_gets_an_error_and_the_session_goes_on(client):
    deep = b'{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"a":' + b"[" * 400 + b"]" * 400 + b"}}"
    for line, request_id, code in [
        (b"hello", None, -32700),
        (b'{"id": 1, "method"', None, -32700),
        (b"\xff\xfe\x00", None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"[]", None, -32600),
        (b"null", None, -32600),
        (b'{"id": 4}', 4, -32600),
        (b'{"jsonrpc": "2.0", "id": 5, "method": 7}', 5, -32600),
        (b'{"jsonrpc": "2.0", "id": NaN, "method": "ping"}', None, -32600),
        (b'{"jsonrpc": "2.0", "id": [1], "method": "ping"}', None, -32600),
        (b'{"id": 6, "method": "tools/call"}', 6, -32600),
        (b'{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": [1]}', 7, -32600),
        (b'{"jsonrpc": "2.0", "id": 8, "method": "tools/call", "params": {}}', 8, -32602),
        (deep, 9, -32602),
        (b'{"jsonrpc": "2.0", "id": 10, "method": "no/such"}', 10, -32601),
    ]:
        client.send(line)
        reply = client.receive()
        assert (reply["id"], reply["error"]["code"]) == (request_id, code), line[:80]
    assert ids(client.search("total")) == ["cart.py::total"]


def test_what_needs_no_reply_gets_none(client):
    for message in (b"", b" \r", {"method": "notifications/unknown"}, {"id": 1, "result": {}}):
        client.send(message)
    assert ids(client.search("total")) == ["cart.py::total"]


def test_ids_come_back_as_they_were_sent(client):
    for request_id in (0, -1, 2**70, "", "7", "é", "same", "same", "same"):
        client.send(read_call(request_id))
        reply = client.receive()
        assert reply["id"] == request_id and "def total" in reply["result"]["content"][0]["text"]


def test_an_oversized_request_is_refused_by_its_id(client):
    reply = client.once("search_codebase", query="x" * 3 * MAX_MESSAGE_BYTES)
    assert reply["status"] == "invalid" and "Shorten" in reply["message"]
    params = {"name": "search_codebase", "arguments": {"query": "x" * MAX_MESSAGE_BYTES}}
    client.send({"method": "tools/call", "params": params, "id": "last"})
    reply = client.receive()
    assert reply["id"] == "last" and reply["result"]["isError"]
    client.send(b"x" * (MAX_MESSAGE_BYTES + 1))
    assert client.receive()["error"]["code"] == -32600
    assert ids(client.search("total")) == ["cart.py::total"]


def test_lone_surrogates(client):
    assert ids(client.search("total \ud83d")) == ["cart.py::total"]
    assert client.once("read_file", file="\udcff.py")["status"] == "not_found"
    client.send(read_call("a\ud83d"))
    assert client.receive()["id"] == "a?"


def test_late_and_unknown_cancellations_change_nothing(client):
    client.send(read_call("done"))
    client.receive()
    for params in ({"requestId": "done"}, {"requestId": 999}, {"requestId": [1]}, {}, None):
        client.send({"method": "notifications/cancelled", "params": params})
    assert ids(client.search("total")) == ["cart.py::total"]


def test_a_cancelled_call_is_not_answered(world, client):
    client.once("list_codebases")
    (host,) = world.processes("satori.host")
    host.suspend()
    try:
        client.send(read_call("dropped"))
        client.send({"method": "notifications/cancelled", "params": {"requestId": "dropped"}})
        assert client.request("ping") == {}
    finally:
        host.resume()
    assert ids(client.search("total")) == ["cart.py::total"]


def test_piped_input_gets_every_reply(world):
    script = as_lines(INITIALIZE, *map(read_call, range(300))).rstrip()
    options = {"cwd": world.repository(FILES), "env": world.env, "capture_output": True, "text": True}
    done = subprocess.run([*SATORI, "mcp"], input=script, timeout=TIMEOUT, **options)
    replies = [json.loads(line) for line in done.stdout.splitlines()[1:]]
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(reply["id"] for reply in replies) == list(range(300))
    assert all("def total" in reply["result"]["content"][0]["text"] for reply in replies)


def test_a_pause_in_non_blocking_input_is_not_its_end(world):
    theirs, ours = os.pipe()
    os.set_blocking(theirs, False)
    with subprocess.Popen([*SATORI, "mcp"], env=world.env, stdin=theirs, stdout=subprocess.PIPE) as relay:
        os.close(theirs)
        with open(ours, "w", buffering=1) as requests:
            for number in range(20):
                requests.write(as_lines({"jsonrpc": "2.0", "id": number, "method": "ping"}))
                assert json.loads(relay.stdout.readline())["id"] == number


def test_a_killed_client_takes_its_relay_and_then_the_host(own_world):
    program = (
        "import subprocess, sys\n"
        "relay = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)\n"
        f"print({as_lines(INITIALIZE, read_call(1))!r}, file=relay.stdin, flush=True)\n"
        "relay.stdout.readline(), relay.stdout.readline()\n"
        "print(relay.pid, flush=True)\n"
        "input()\n"
    )
    options = {"cwd": own_world.repository(FILES), "env": own_world.env | {"SATORI_IDLE_SECONDS": "0"}}
    command, pipe = [sys.executable, "-c", program, *SATORI, "mcp"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, **options) as agent:
        relay = psutil.Process(int(agent.stdout.readline()))
        assert own_world.processes("satori.host")
        agent.send_signal(signal.SIGKILL)
    until(lambda: not own_world.processes())
    until(lambda: relay not in own_world.processes("satori"))


def test_a_batch_gets_one_array_of_replies(world):
    client = world.client(world.repository(FILES), handshake=False)
    client.initialize("2025-03-26")
    note = {"jsonrpc": "2.0", "method": "notifications/unknown"}
    client.send(json.dumps([note, note]).encode())  # It gets no reply, not even an empty array.
    ping = {"jsonrpc": "2.0", "id": "ping", "method": "ping"}
    client.send(json.dumps([read_call(1), note, 7, ping, [ping], read_call(2)]).encode())
    replies = client.receive()
    assert [reply["id"] for reply in replies] == [1, None, "ping", None, 2]
    assert [reply.get("error", {}).get("code") for reply in replies] == [None, -32600, None, -32600, None]
    assert "def total" in replies[0]["result"]["content"][0]["text"] and replies[0]["result"] == replies[4]["result"]


def test_a_batch_does_not_wait_for_a_call_that_is_cancelled_or_whose_id_is_used_again(world, client):
    client.once("list_codebases")
    (host,) = world.processes("satori.host")
    host.suspend()
    try:
        client.send(json.dumps([read_call("dropped"), read_call("twice"), read_call("twice")]).encode())
        client.send({"method": "notifications/cancelled", "params": {"requestId": "dropped"}})
        assert client.request("ping") == {}
    finally:
        host.resume()
    assert [reply["id"] for reply in client.receive()] == ["twice"]


def test_only_a_tool_that_can_clear_is_destructive_and_indexing_needs_none(world):
    client = world.client(world.repository(FILES, use_git=False))
    tools = {tool["name"]: tool["annotations"] for tool in client.request("tools/list")["tools"]}
    assert [name for name, hints in tools.items() if hints["destructiveHint"]] == ["manage_index"]
    step = client.search("total")["recommendedNextAction"]
    assert not tools[step["tool"]]["destructiveHint"] and not tools[step["tool"]]["openWorldHint"]
    assert client.call(step["tool"], **step["args"])["files"] == 1
