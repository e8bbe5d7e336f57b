"""Repositories in one folder, which are always asked together. A symbol is named as `repository/file::name`."""

import os

import pytest
from harness import NO_MODEL, git, write
from local_host import LocalHost


class SideBySide:
    def __init__(self, workers, folder, repositories):
        self.folder = folder
        # It may serve a whole module, and so outlast the scratch home of any one test.
        self._environment = pytest.MonkeyPatch()
        for name in [name for name in os.environ if name.startswith(("SATORI_", "XDG_", "GIT_"))]:
            self._environment.delenv(name)
        self._environment.setenv("HOME", str(folder / ".home"))
        self._environment.setenv("SATORI_HOME", str(folder / ".home/state"))
        (folder / ".home").mkdir()
        self.host = LocalHost(workers, **NO_MODEL)
        self.roots = [str(write(folder / name, files)) for name, files in repositories.items()]
        self.clients = {}
        for name, root in zip(repositories, self.roots, strict=True):
            git(root, "init", "-q")
            self.client = self.clients[name] = self.host.client(root)
            assert self.client.call("manage_index", action="create")["status"] == "ok"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.host.close()
        self._environment.undo()

    def ask(self, tool, symbol, **arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SATORI_HOME", str(self.folder / ".home/state"))
            reply = self.client.call(tool, symbol=f"{self.folder}/{symbol}", repos=self.roots, **arguments)
        assert reply["status"] == "ok", reply
        return reply

    def name(self, root, path):
        return f"{os.path.relpath(root, self.folder)}/{path}"

    def callees(self, symbol, relation="calls"):
        """Return the confidence of each edge, by its other end."""
        edges = self._edges(symbol, "callees", relation)
        return {self.name(edge["toRoot"], edge["to"]): edge["confidence"] for edge in edges}

    def callers(self, symbol, relation="calls"):
        edges = self._edges(symbol, "callers", relation)
        return {self.name(edge["root"], edge["from"]): edge["confidence"] for edge in edges}

    def references(self, symbol):
        """Return the confidence of each occurrence, by its file and line."""
        found = self.ask("find_references", symbol, includeOthers=True)["references"]
        return {f"{self.name(each['root'], each['file'])}:{each['line']}": each["confidence"] for each in found}

    def assert_calls(self, caller, *callees, confidence="exact"):
        """Check that a symbol calls just these, and is among the callers of each."""
        found = self.callees(caller)
        assert found == dict.fromkeys(callees, confidence), found
        for callee in callees:
            assert self.callers(callee).get(caller) == confidence, callee

    def _edges(self, symbol, direction, relation):
        options = {"direction": direction, "relation": relation, "minConfidence": "possible", "limit": 5000}
        return self.ask("call_graph", symbol, **options)["edges"]
