"""Gives tests real processes: a scratch home, repositories, the command line and an MCP client."""

import json
import os
import select
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

SATORI = [sys.executable, "-P", "-m", "satori"]
TIMEOUT = 90  # Against hangs only; no test asserts a speed.

# A busy machine can take longer over a sync than a call waits by default. Sessions of tests wait until it is done.
PATIENT = {"SATORI_WAIT_SECONDS": "60"}
REAL_DEADLINES = {"PYTHONPATH": ""}  # For a process that has to run into one. See `deadlines.py`.
NO_MODEL = {"SATORI_EMBEDDING_PROVIDER": "none"}


def with_defaults(defaults, chosen):
    """Return a session's variables. One that chooses its own provider does not get the default provider's model."""
    env = defaults | chosen
    names_provider = "SATORI_EMBEDDING_PROVIDER" in chosen or "SATORI_RUNTIME_PROFILE" in chosen
    if names_provider and "SATORI_EMBEDDING_MODEL" not in chosen:
        env.pop("SATORI_EMBEDDING_MODEL", None)
    return env


def write(root, files):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def files_under(folder):
    """List the files of a folder that a host may be changing. Unlike `rglob`, it passes over a folder that goes."""
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def contents_under(folder):
    """Read the regular files of a folder that a host may be changing."""
    contents = {}
    for path in files_under(folder):
        with suppress(FileNotFoundError):
            if path.is_file():
                contents[path] = path.read_bytes()
    return contents


def sizes_by_inode(paths):
    """Return the sizes of those files that a host has not deleted meanwhile."""
    sizes = {}
    for path in paths:
        with suppress(FileNotFoundError):
            status = path.stat()
            sizes[status.st_ino] = status.st_size
    return sizes


def git(root, *arguments):
    settings = ["user.name=Test", "user.email=test@example.invalid", "protocol.file.allow=always"]
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *map(str, arguments)]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def until(condition):
    """Wait for something that happens in the background, and return it."""
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def ids(reply):
    assert reply["status"] == "ok", reply
    return [result["symbolId"] for result in reply["results"]]


def codes(reply):
    return [warning["code"] for warning in reply["warnings"]]


class Client:
    """Runs `satori mcp` as an agent's program does. A line on its stdout that is not JSON fails the test."""

    def __init__(self, cwd, env, handshake=True, command=SATORI):
        self.answers = {}  # By method: a function from the parameters of the server's request to its result.
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*command, "mcp"], cwd=cwd, env=env, stdin=pipe, stdout=pipe)
        self._id = 0
        self._buffer = b""
        if handshake:
            self.initialize()

    def initialize(self, version="2025-06-18", **capabilities):
        client = {"name": "test", "version": "1"}
        self.request("initialize", {"protocolVersion": version, "capabilities": capabilities, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        while b"\n" not in self._buffer:
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "no reply"
            data = os.read(self.process.stdout.fileno(), 1 << 16)
            assert data, "the server closed its output"
            self._buffer += data
        line, _, self._buffer = self._buffer.partition(b"\n")
        return json.loads(line)

    def request(self, method, params=None):
        self._id += 1
        self.send({"id": self._id, "method": method, "params": params or {}})
        while (reply := self.receive()).get("method") in self.answers:
            if (result := self.answers[reply["method"]](reply.get("params"))) is not None:
                self.send({"id": reply["id"], "result": result})
        assert reply["id"] == self._id and "result" in reply, reply
        return reply["result"]

    def text(self, tool, /, **arguments):
        (block,) = self.request("tools/call", {"name": tool, "arguments": arguments})["content"]
        return block["text"]

    def once(self, tool, /, **arguments):
        """Return the JSON reply, even if it is `not_ready` or STALE."""
        return json.loads(self.text(tool, **{"format": "json"} | arguments))

    def call(self, tool, /, **arguments):
        """Make one call, and return its JSON reply. The test fails if that is `not_ready` or STALE."""
        reply = self.once(tool, **arguments)
        assert reply["status"] != "not_ready" and "STALE" not in codes(reply), reply
        return reply

    def search(self, query, **arguments):
        return self.call("search_codebase", query=query, **arguments)

    def settle(self, **arguments):
        """Wait until the index is complete and stored, and return its status.

        A search does not wait for the vector store. Writing that makes a new generation, and the state is `indexing`
        meanwhile. So a test that compares either settles first.
        """
        status = self.call("manage_index", action="sync", **arguments)
        assert status["status"] == "ok", status
        return status

    def close(self):
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                stream.close()


class World:
    """Stands for one user's machine: a home folder, a state root, and whatever runs under them. It has no network."""

    def __init__(self, folder, command=SATORI, **env):
        """Make the home folder. All the world's sessions and commands get the variables in `env`."""
        self.command = command
        self.folder = Path(folder).resolve()
        self.home = self.folder / "home"
        self.state = self.folder / "state"
        self.home.mkdir()
        self.env = {name: os.environ[name] for name in ("PATH", "LANG", "TMPDIR") if name in os.environ}
        self.env |= {"HOME": str(self.home), "SATORI_HOME": str(self.state), "GIT_CONFIG_NOSYSTEM": "1"}
        self.env |= {"SATORI_IDLE_SECONDS": "60", "HF_HUB_OFFLINE": "1"} | PATIENT | env
        self._clients = []
        self._repositories = 0

    def repository(self, files, use_git=True):
        self._repositories += 1
        root = self.folder / f"repo{self._repositories}"
        root.mkdir()
        if use_git:
            git(root, "init", "-q")
        return write(root, files)

    def client(self, cwd, handshake=True, **env):
        self._clients.append(Client(cwd, with_defaults(self.env, env), handshake, self.command))
        return self._clients[-1]

    def run(self, *arguments, cwd=None, **env):
        command = [*self.command, *map(str, arguments)]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": TIMEOUT}
        return subprocess.run(command, cwd=cwd or self.folder, env=with_defaults(self.env, env), **options)

    def processes(self, module="satori."):
        """List this world's hosts and workers, which are known by its state root in their environment.

        A child has its parent's command line until it has started its own program, and is not listed meanwhile.
        """
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                words = process.cmdline()
                ours = any(word.startswith(module) for word in words[1:4])
                if ours and process.environ().get("SATORI_HOME") == self.env["SATORI_HOME"]:
                    found.append((process, words, process.ppid()))
        commands = {process.pid: words for process, words, _ in found}
        return [process for process, words, parent in found if commands.get(parent) != words]

    def close_clients(self):
        while self._clients:
            self._clients.pop().close()

    def close(self):
        self.close_clients()
        while processes := self.processes():
            for process in processes:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.02)


def commit_all(root):
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Change")


def watched_inodes(pid="self"):
    """Return the inode of each inotify watch that the process holds, as the kernel lists them."""
    found = []
    for info in Path(f"/proc/{pid}/fdinfo").iterdir():
        with suppress(OSError):
            lines = (line.split() for line in info.read_text().splitlines() if line.startswith("inotify "))
            found += [int(words[2].removeprefix("ino:"), 16) for words in lines]
    return sorted(found)


def inodes(root, *names):
    return sorted(Path(root, name).stat().st_ino for name in names)


def outlast_a_clock_tick():
    """Let new files age.

    A younger one is compared by content whatever its metadata says, which would hide a missed change.
    """
    time.sleep(0.025)
