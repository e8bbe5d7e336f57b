import json
import os
import shutil
import subprocess
import sys

import psutil
from harness import SATORI, TIMEOUT, ids, until

FILES = {"cart.py": "def total():\n    return 1\n"}
HOST = [sys.executable, "-P", "-m", "satori.host.main"]
LIST = {"id": "list", "method": "tools/call", "params": {"name": "list_codebases", "arguments": {"format": "json"}}}


def the_host(world):
    (host,) = world.processes("satori.host")
    return host


def starts(world):
    return (world.state / "logs/host.log").read_text().count(" started")


def tool_reply(client):
    return json.loads(client.receive()["result"]["content"][0]["text"])


def send_and_confirm(client):
    """The relay takes lines in order, so after the ping the call has gone to the host."""
    client.send(LIST)
    client.request("ping")


def test_six_clients_at_once_get_one_host(own_world):
    root = own_world.repository(FILES)
    clients = [own_world.client(root, handshake=False) for _ in range(6)]
    for client in clients:
        client.request("initialize", {"protocolVersion": "2025-06-18"})
    assert [ids(client.search("total")) for client in clients] == [["cart.py::total"]] * 6
    assert len(own_world.processes("satori.host")) == starts(own_world) == 1


def test_a_second_host_declines_and_leaves_the_socket_alone(world):
    assert world.run("list").returncode == 0
    (socket,) = world.state.glob("run/*.sock")
    before = socket.stat().st_ino, the_host(world)
    second = subprocess.run(HOST, env=world.env, capture_output=True, text=True, timeout=TIMEOUT)
    assert second.returncode == 1 and "already running" in second.stderr
    assert world.run("list").returncode == 0
    assert (socket.stat().st_ino, the_host(world)) == before


def test_a_host_started_by_hand_serves_and_is_terminated(own_world):
    with subprocess.Popen(HOST, env=own_world.env) as host:
        try:
            until(lambda: (own_world.state / "logs/host.log").exists() and starts(own_world))
            assert own_world.run("search", "total", cwd=own_world.repository(FILES)).returncode == 0
            assert the_host(own_world).pid == host.pid
            own_world.run("terminate")
            assert host.wait(TIMEOUT) == 0
        finally:
            host.kill()
    until(lambda: not own_world.processes())


def test_the_host_outlasts_its_last_session_by_that_sessions_setting(own_world):
    root = own_world.repository(FILES)
    last = own_world.client(root, SATORI_IDLE_SECONDS="0")
    assert ids(last.search("total")) == ["cart.py::total"]
    assert own_world.run("list", SATORI_IDLE_SECONDS="9999").returncode == 0
    assert last.once("list_codebases")["status"] == "ok"
    last.close()
    until(lambda: not own_world.processes())
    assert not list(own_world.state.glob("run/*.sock")) and starts(own_world) == 1


def test_after_terminate_a_session_starts_a_host_only_at_its_next_call(own_world):
    client = own_world.client(own_world.repository(FILES))
    client.search("total")
    client.settle()
    assert own_world.run("terminate").stdout == "Stopped 1 host.\n"
    until(lambda: not own_world.processes())
    client.request("tools/list")
    assert own_world.run("terminate").stdout == "No host is running.\n"
    assert ids(client.search("total")) == ["cart.py::total"]
    assert starts(own_world) == 2


def test_terminate_ends_a_suspended_host_and_a_waiting_call_starts_no_other(own_world):
    client = own_world.client(own_world.repository(FILES))
    client.search("total")
    the_host(own_world).suspend()
    send_and_confirm(client)
    assert own_world.run("terminate").returncode == 0
    reply = tool_reply(client)
    assert reply["status"] == "ok" or "terminated" in reply["message"]
    until(lambda: not own_world.processes())
    assert starts(own_world) == 1


def test_terminate_ends_a_host_that_is_still_loading(own_world):
    stall = own_world.folder / "stall"
    stall.mkdir()
    (stall / "tantivy.py").write_text("import time\nwhile True: time.sleep(0.05)\n")
    client = own_world.client(own_world.folder, PYTHONPATH=str(stall))
    send_and_confirm(client)
    assert own_world.run("terminate").returncode == 0
    assert "terminated" in tool_reply(client)["message"]
    until(lambda: not own_world.processes())


def test_a_host_that_keeps_dying_fails_the_call(own_world):
    broken = own_world.folder / "broken"
    broken.mkdir()
    (broken / "tantivy.py").write_text("raise ImportError\n")
    reply = own_world.client(own_world.folder, PYTHONPATH=str(broken)).once("list_codebases")
    assert reply["status"] == "failed" and "host.log" in reply["message"]
    done = own_world.run("list", PYTHONPATH=str(broken))
    assert (done.returncode, done.stderr) == (1, f"failed: {reply['message']}\n")
    assert "ImportError" in (own_world.state / "logs/host.log").read_text()


def test_a_host_that_is_still_loading_can_be_terminated(own_world):
    stall, loading = own_world.folder / "stall", own_world.folder / "loading"
    stall.mkdir()
    (stall / "tantivy.py").write_text(f"import time\nopen({str(loading)!r}, 'w')\ntime.sleep(600)\n")
    client = own_world.client(own_world.folder, PYTHONPATH=str(stall))
    send_and_confirm(client)
    until(loading.exists)
    assert own_world.run("terminate").returncode == 0
    assert "terminated" in tool_reply(client)["message"]


def test_a_killed_host_is_replaced_under_an_open_session(own_world):
    client = own_world.client(own_world.repository(FILES))
    client.search("total")
    old = own_world.processes()
    the_host(own_world).kill()
    until(lambda: not set(old) & set(own_world.processes()))
    assert ids(client.search("total")) == ["cart.py::total"]

    host = the_host(own_world)
    host.suspend()
    until(lambda: host.status() == psutil.STATUS_STOPPED)
    send_and_confirm(client)
    host.kill()
    assert len(tool_reply(client)["codebases"]) == 1


def test_a_command_is_sent_again_if_its_host_is_killed(own_world):
    own_world.run("list")
    host = the_host(own_world)
    host.suspend()
    with psutil.Popen([*SATORI, "list", "--json"], env=own_world.env, stdout=subprocess.PIPE) as command:
        try:
            until(lambda: command.net_connections("unix") and command.status() == psutil.STATUS_SLEEPING)
        finally:
            host.kill()
        assert json.loads(command.communicate(timeout=TIMEOUT)[0])["status"] == "ok"
    assert starts(own_world) == 2


def test_the_host_leaves_when_its_state_root_is_deleted(own_world):
    client = own_world.client(own_world.folder)
    client.once("list_codebases")
    host = the_host(own_world)
    host.suspend()  # Otherwise it could notice halfway, and remove its own files under `rmtree`.
    until(lambda: host.status() == psutil.STATUS_STOPPED)
    shutil.rmtree(own_world.state)
    host.resume()
    until(lambda: not own_world.processes())
    assert client.once("list_codebases")["status"] == "ok"


def test_a_state_root_longer_than_a_socket_address(own_world):
    state = own_world.folder / ("é" * 100) / ("long " * 40)
    own_world.env["SATORI_HOME"] = str(state)
    client = own_world.client(own_world.repository(FILES))
    assert ids(client.search("total")) == ["cart.py::total"]
    client.settle()
    assert len(list(state.glob("run/*.sock"))) == 1
    assert own_world.run("terminate").stdout == "Stopped 1 host.\n"
    until(lambda: not own_world.processes())


def test_a_client_that_does_not_read_keeps_no_host_alive(own_world):
    root = own_world.repository({"long.txt": "a long line of plain text\n" * 1900})
    client = own_world.client(root)
    client.call("read_file", file="long.txt")
    params = {"name": "read_file", "arguments": {"file": "long.txt", "format": "json"}}
    for number in range(80):
        client.send({"id": f"unread{number}", "method": "tools/call", "params": params})
    host = the_host(own_world)
    assert own_world.run("read", "long.txt", cwd=root).returncode == 0
    host.terminate()
    until(lambda: not own_world.processes("satori.host"))


def test_a_path_that_is_not_utf8_fails_only_its_own_call(world):
    root = world.repository(FILES)
    os.mkdir(odd := os.fsencode(world.repository({})) + b"/caf\xe9")
    os.symlink(odd, root / "link")
    client = world.client(root)
    assert client.once("search_codebase", query="total", path="link")["status"] == "denied"
    assert ids(client.search("total")) == ["cart.py::total"]
