"""Runs Pyright as a language server, and asks it where names are declared and used."""

import json
import shutil
import subprocess
import sys
import tempfile
import venv
from email import message_from_bytes
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlparse

VERSION = "1.1.414"


class Position(NamedTuple):
    file: str  # From the root, or absolute if it is outside.
    line: int
    column: int  # In UTF-16 units.


def _install(tools: Path) -> Path:
    folder = tools / "pyright"
    if not (program := folder / "node_modules/pyright/langserver.index.js").exists():
        folder.mkdir(exist_ok=True)
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(folder)]
        subprocess.run([*install, f"pyright@{VERSION}"], check=True)
    return program


def _dependencies(root: Path, tools: Path) -> Path:
    """Install the subject's dependencies.

    Without them a call on a library's object is unbound, and a wrong edge there would go unjudged.
    """
    if not (folder := tools / "pyright" / f"for-{root.name}").exists():
        required = message_from_bytes((root / "PKG-INFO").read_bytes()).get_all("Requires-Dist", [])
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"]
        wanted = [requirement for requirement in required if "extra" not in requirement]
        subprocess.run([*pip, "--target", str(folder), "pytest", *wanted], check=True)
    return folder


class Server:
    def __init__(self, root: Path, tools: Path) -> None:
        command = ["node", str(_install(tools)), "--stdio"]
        pipe = subprocess.PIPE
        # A copy without the subject's own settings, which may leave its tests out.
        self._scratch = tempfile.TemporaryDirectory()
        self._root = Path(self._scratch.name).resolve() / root.name
        self._id = 0
        shutil.copytree(root, self._root, ignore=shutil.ignore_patterns("pyproject.toml", "pyrightconfig.json"))
        paths = [str(self._root / "src"), str(_dependencies(root, tools))]
        venv.create(empty := self._root.with_name(".venv"), symlinks=True)  # So that nothing installed counts.
        for module in sys.builtin_module_names:  # Or each answer in their stubs starts a long search for their source.
            next(empty.glob("lib/*/site-packages")).joinpath(f"{module}.py").touch()
        settings = {"python": {"pythonPath": str(empty / "bin/python"), "analysis": {"extraPaths": paths}}}
        self._known: dict[Position, list[Position]] = {}
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        folders = [{"uri": self._root.as_uri(), "name": root.name}]
        self._request("initialize", {"processId": None, "workspaceFolders": folders, "capabilities": {}})
        self._send({"method": "initialized", "params": {}})
        self._await_files()
        self._send({"method": "workspace/didChangeConfiguration", "params": {"settings": settings}})
        self._await_files()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()
        self._scratch.cleanup()

    def declarations(self, at: Position) -> list[Position]:
        if at not in self._known:
            self._known[at] = self._locations("textDocument/definition", at)
        return self._known[at]

    def references(self, at: Position) -> list[Position]:
        return self._locations("textDocument/references", at, context={"includeDeclaration": True})

    def _locations(self, method: str, at: Position, **params: object) -> list[Position]:
        document = {"uri": (self._root / at.file).as_uri()}
        position = {"line": at.line - 1, "character": at.column}
        found = self._request(method, {"textDocument": document, "position": position, **params})
        return [self._position(location) for location in found or []]

    def _await_files(self) -> None:
        """Wait until Pyright has listed the files anew after a change of settings. Until then it binds nothing."""
        while not self._receive().get("params", {}).get("message", "").startswith("Found "):
            pass

    def _position(self, location: dict[str, Any]) -> Position:
        path = Path(unquote(urlparse(location["uri"]).path))
        start = location["range"]["start"]
        file = path.relative_to(self._root) if path.is_relative_to(self._root) else path
        return Position(str(file), start["line"] + 1, start["character"])

    def _request(self, method: str, params: object) -> Any:
        self._id += 1
        self._send({"id": self._id, "method": method, "params": params})
        while "method" in (message := self._receive()):
            if "id" in message:
                self._send({"id": message["id"], "result": None})
        if "error" in message:
            raise RuntimeError(f"pyright: {method} {params}: {message['error']}")
        return message["result"]

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        assert self._process.stdout
        if not (header := self._process.stdout.readline()):
            raise RuntimeError("pyright ended early")
        self._process.stdout.readline()
        return dict(json.loads(self._process.stdout.read(int(header.partition(b":")[2]))))
