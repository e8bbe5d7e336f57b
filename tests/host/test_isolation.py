import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from harness import NO_MODEL, TIMEOUT, codes, ids, write

from satori.launcher.sockets import shell_path
from satori.launcher.state import socket_path

FILES = {"cart.py": "def total():\n    return 1\n"}
NOBODY = 65534

as_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can become another user")

# The first two arguments are a socket's folder and name. The folder is entered before the user changes.
_PEER = """
import os, socket, sys
os.chdir(sys.argv[1])
os.setuid(int(sys.argv[3]))
connection = socket.socket(socket.AF_UNIX)
connection.connect(sys.argv[2])
try:
    connection.sendall(b'{"cwd": "/", "env": {}}\\n{"jsonrpc": "2.0", "id": 1, "method": "ping"}\\n')
    print("answered" if connection.recv(100) else "closed")
except (BrokenPipeError, ConnectionResetError):
    print("closed")
"""

_OTHERS_LISTENER = """
import os, socket, sys
os.chdir(sys.argv[1])
listener = socket.socket(socket.AF_UNIX)
listener.bind(sys.argv[2])
os.setuid(int(sys.argv[3]))
listener.listen()
print(flush=True)
print(listener.accept()[0].recv(100))
"""


def test_the_state_is_private_whatever_the_umask(own_world):
    before = os.umask(0)
    try:
        own_world.run("search", "total", cwd=own_world.repository(FILES))
    finally:
        os.umask(before)
    sockets = [path for path in own_world.state.glob("run/*") if path.is_socket()]
    assert [path.stat().st_mode & 0o777 for path in sockets] == [0o600] * 2
    folders = [own_world.state, *(own_world.state / name for name in ("run", "logs", "repos"))]
    assert [folder.stat().st_mode & 0o777 for folder in folders] == [0o700] * 4


@as_root
def test_another_user_is_refused_even_if_the_modes_let_them_in(own_world):
    own_world.run("list")
    (path,) = own_world.state.glob("run/*.sock")
    path.parent.chmod(0o711)
    path.chmod(0o666)

    def outcome(uid):
        command = [sys.executable, "-c", _PEER, path.parent, path.name, str(uid)]
        return subprocess.check_output(command, text=True, timeout=TIMEOUT).strip()

    assert (outcome(NOBODY), outcome(0)) == ("closed", "answered")
    assert "another user" in (own_world.state / "logs/host.log").read_text()


@as_root
def test_another_users_listener_is_sent_nothing(own_world):
    (own_world.state / "run").mkdir(parents=True)
    arguments = [own_world.state / "run", Path(shell_path(socket_path())).name, str(NOBODY)]
    with subprocess.Popen([sys.executable, "-c", _OTHERS_LISTENER, *arguments], stdout=subprocess.PIPE) as other:
        try:
            other.stdout.readline()
            done = own_world.run("list", HF_TOKEN="made-up")
            assert done.returncode == 1 and "Another user" in done.stderr
            assert other.stdout.readline() == b"b''\n"
        finally:
            other.kill()


def test_a_connection_that_is_no_session_costs_only_itself(world, monkeypatch):
    client = world.client(world.repository(FILES))
    client.search("total")
    (path,) = world.state.glob("run/*.sock")
    monkeypatch.chdir(path.parent)
    for line in (b"GET / HTTP/1.1\n", b'{"cwd": 3}\n', b"\xff\n"):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(TIMEOUT)
            connection.connect(path.name)
            connection.sendall(line)
            assert connection.recv(100) == b""
    handle = client.search("total")["continuation"]["handle"]
    assert ids(client.once("continue_search", handle=handle, offset=0)) == ["cart.py::total"]


@pytest.mark.parametrize("claim", [{"command_line": True}, {"is_person": True}, {"is_hook": True}])
def test_nothing_sent_on_the_agents_socket_approves_a_note(world, monkeypatch, claim):
    note = "---\nstatus: candidate\nsources: a review\n---\nA claim.\n"
    root = world.repository({".satori/notes/one.md": note})
    world.client(root).call("list_codebases")
    hello = {"cwd": str(root), "env": world.env | {"SATORI_MEMORY": "1"}} | claim
    arguments = {"action": "approve", "ids": ["one"]}
    as_command = {"tool": "decide_notes", "arguments": arguments, "progress": False}
    (path,) = world.state.glob("run/*.sock")
    monkeypatch.chdir(path.parent)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(TIMEOUT)
        connection.connect(path.name)
        connection.sendall(f"{json.dumps(hello)}\n{json.dumps(as_command)}\n".encode())
        assert connection.recv(1000)
    assert (root / ".satori/notes/one.md").read_text() == note
    assert world.run("notes", "review", "--approve", "one", cwd=root, SATORI_MEMORY="1").returncode == 0


def test_settings_and_the_folder_belong_to_the_session(own_world):
    first, second = own_world.repository({"a.py": "def car():\n    return 1\n"}), own_world.repository(FILES)
    starter = own_world.client(first)
    assert starter.call("manage_index", action="sync")["runtime"]["provider"] == "potion"
    assert ids(starter.search("automobile")) == ["a.py::car"]
    plain = own_world.client(first, **NO_MODEL).search("automobile")
    assert (ids(plain), codes(plain)) == ([], [])
    assert own_world.client(second).search("total")["root"] == str(second)
    assert own_world.client(first, SATORI_IDLE_SECONDS="soon").search("car")["status"] == "invalid"
    assert ids(starter.search("automobile")) == ["a.py::car"]


def test_the_working_directory_is_never_imported(own_world):
    marker = own_world.folder / "imported"
    modules = ["json", "socket", "tantivy", "numpy", "sitecustomize", "satori/__init__", "satori/host/main"]
    root = own_world.repository({f"{name}.py": f"open({str(marker)!r}, 'w')\n" for name in modules} | FILES)
    script = Path(sys.executable).with_name("satori")
    options = {"cwd": root, "env": own_world.env, "capture_output": True, "timeout": TIMEOUT}
    done = subprocess.run([script, "index", "--json"], **options)
    assert json.loads(done.stdout)["files"] == len(modules) + 1
    assert not marker.exists()


def test_the_log_holds_no_source_query_or_path(own_world):
    root = write(own_world.folder / "zebra_folder", {"zebra_file.py": "def zebra_name(:\n    'zebra text'\n"})
    model = write(root / "zebra_model", dict.fromkeys(["config.json", "tokenizer.json", "model.safetensors"], "zebra"))
    client = own_world.client(root, SATORI_EMBEDDING_PROVIDER="potion", SATORI_EMBEDDING_MODEL=str(model))
    client.call("manage_index", action="create")
    assert ids(client.search("zebra"))
    client.once("read_file", file="zebra" * 100)
    client.once("zebra_tool", zebra=1)
    client.send({"id": 0, "method": "zebra/method"})
    client.receive()
    own_world.run("terminate")
    for path in own_world.state.glob("repos/*/CURRENT"):
        path.write_text("zebra")
    assert ids(client.search("zebra"))
    log = "".join(path.read_text() for path in own_world.state.glob("logs/*"))
    assert "model not loaded" in log and "damaged" in log
    assert "zebra" not in log and str(own_world.folder) not in log
