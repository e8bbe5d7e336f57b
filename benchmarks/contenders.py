"""Knows how to start each measured program, tell it to index, and ask it a question."""

import json
import os
import re
import shutil
import subprocess
import time
from abc import ABC, abstractmethod
from functools import partial
from pathlib import Path

from benchmarks.client import Client, Json
from benchmarks.edits import Edit
from benchmarks.sandbox import Sandbox

# A commit needs an author, and must not start packing objects in the background of a measurement.
GIT = ("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0")
_POLL_SECONDS = 0.05
_PENDING_FILE = re.compile(r"^  - .* \(edited .*", re.MULTILINE)  # How codegraph lists a file it has yet to sync.


class Contender(ABC):
    """A program that is measured. It gets a new home folder and its own copy of the repository, as a git work tree."""

    name: str
    serve: tuple[str, ...] = ()
    cooldown = 0  # After an update it does not look at the files for this many times as long as the update took.

    def __init__(self, program: str, folder: Path, source: Path, model: Path) -> None:
        self.program = program
        self.sandbox = Sandbox(folder / "home", **self.environment(model))
        self.root = folder / source.name
        shutil.copytree(source, self.root, symlinks=True)
        self.git("init", "-q")
        self.git("add", "-A")
        os.sync()  # Or its first fsync would pay for the copy.

    def git(self, *arguments: str) -> None:
        subprocess.run([*GIT, *arguments], cwd=self.root, env=self.sandbox.env, check=True)

    def connect(self, folder: Path | None = None) -> Client:
        return Client([self.program, *self.serve], folder or self.root, self.sandbox.env)

    @abstractmethod
    def environment(self, model: Path) -> dict[str, str]: ...

    @abstractmethod
    def index(self) -> float:
        """Build the index with nothing running or stored. Return the `perf_counter` moment when it was complete."""

    def first_search(self, question: str) -> float:
        """Search with nothing running or stored. Return the `perf_counter` moment of the first full answer."""
        with self.connect() as client:
            self.ask(client, question)
            return time.perf_counter()

    @abstractmethod
    def ask(self, client: Client, question: str) -> float | None:
        """Search once. Return the seconds that the program reports for its freshness check, if it reports them."""

    @abstractmethod
    def shows(self, client: Client, edit: Edit) -> bool:
        """Ask once, and say whether the answer has the edit."""


class Satori(Contender):
    name = "Satori"
    serve = ("mcp",)

    def environment(self, model: Path) -> dict[str, str]:
        return {"SATORI_EMBEDDING_MODEL": str(model)}

    def index(self, folder: Path | None = None) -> float:
        with self.connect(folder) as client:
            reply = client.satori("manage_index", action="create")
            done = time.perf_counter()
        require_complete(reply)
        return done

    def first_search(self, question: str) -> float:
        with self.connect() as client:
            search = partial(client.satori, "search_codebase", query=question, debug=True)
            while degradations(reply := search()) == {"DENSE_PARTIAL"}:
                time.sleep(_POLL_SECONDS)
            done = time.perf_counter()
        if degradations(reply) or reply["debug"]["dense"] == "none":
            raise RuntimeError(f"the first search is not a full one: {reply['warnings']}, {reply['debug']}")
        return done

    def ask(self, client: Client, question: str) -> float | None:
        reply = client.satori("search_codebase", query=question, debug=True)
        if degradations(reply):
            raise RuntimeError(f"a degraded answer: {reply['warnings']}")
        return float(reply["debug"]["freshnessMs"]) / 1000

    def shows(self, client: Client, edit: Edit) -> bool:
        reply = client.reply("search_codebase", query=edit.query)
        return reply["status"] == "ok" and "STALE" not in degradations(reply) and edit.is_in_results(reply)

    def admits(self, client: Client, file: Path) -> bool:
        return bool(client.satori("manage_index", action="status", file=str(file))["indexed"])

    def time_command(self, question: str) -> float:
        command = [self.program, "search", "--", question]
        start = time.perf_counter()
        subprocess.run(command, cwd=self.root, env=self.sandbox.env, capture_output=True, check=True)
        return time.perf_counter() - start


class Release(Satori):
    """The last release of Satori."""

    name = "Release"


def degradations(reply: Json) -> set[str]:
    """Return the codes of a reply's warnings, except WEAK_MATCH, which any search for an absent name gets."""
    return {warning["code"] for warning in reply["warnings"]} - {"WEAK_MATCH"}


def require_complete(reply: Json) -> None:
    """Raise unless a reply to `create` shows a complete index. A file without an outline still counts as indexed."""
    if (
        reply["status"] != "ok"
        or degradations(reply) - {"PARSE_INCOMPLETE"}
        or reply["vectors"]["embedded"] != reply["chunks"]
    ):
        raise RuntimeError(f"the index is not complete: {reply}")


class Semble(Contender):
    name = "Semble"
    cooldown = 3

    def environment(self, model: Path) -> dict[str, str]:
        return {"SEMBLE_MODEL_NAME": str(model), "HF_HUB_OFFLINE": "1"}

    def index(self) -> float:
        with self.connect() as client:
            self.ask(client, "main entry point")  # It indexes on the first question.
            return time.perf_counter()

    def ask(self, client: Client, question: str) -> float | None:
        client.text("search", query=question, repo=str(self.root))
        return None

    def shows(self, client: Client, edit: Edit) -> bool:
        # It ranks a test file low, and an edit that it has but does not put first must not count as late.
        whole_chunks = client.text("search", query=edit.query, repo=str(self.root), max_snippet_lines=None, top_k=100)
        return edit.is_in_results(json.loads(whole_chunks))


class Codegraph(Contender):
    name = "codegraph"
    serve = ("serve", "--mcp")

    def environment(self, model: Path) -> dict[str, str]:
        quiet = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_UPDATE_CHECK": "1"}
        return quiet | {"CODEGRAPH_NO_DOWNLOAD": "1", "CODEGRAPH_MCP_TOOLS": "explore,search,callers,callees"}

    def index(self) -> float:
        command = [self.program, "init", "."]
        null = subprocess.DEVNULL
        subprocess.run(command, cwd=self.root, env=self.sandbox.env, stdin=null, capture_output=True, check=True)
        return time.perf_counter()

    def ask(self, client: Client, question: str) -> float | None:
        client.text("codegraph_explore", query=question)
        return None

    def shows(self, client: Client, edit: Edit) -> bool:
        answer = client.text("codegraph_search", query=edit.query)  # Much the quicker of its tools, but has no bodies.
        # `explore` withholds a file for seconds once it has found it changed, so it is asked only after the sync.
        if edit.needs_body and not _PENDING_FILE.search(answer):
            answer = client.text("codegraph_explore", query=edit.query)
        # Neither a warning that names the file nor the quoted query of "no results" is an answer.
        return edit.is_in(_PENDING_FILE.sub("", answer).replace(f'"{edit.query}"', ""))


def time_ripgrep(program: str, root: Path, pattern: str) -> float:
    start = time.perf_counter()
    run = subprocess.run([program, "--no-config", "-n", "-F", "--", pattern, "."], cwd=root, capture_output=True)
    if run.returncode > 1:
        raise RuntimeError(run.stderr.decode())
    return time.perf_counter() - start
