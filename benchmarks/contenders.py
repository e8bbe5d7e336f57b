"""How each program is started, told to index, and asked."""

import shutil
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path

from benchmarks.client import Client
from benchmarks.sandbox import Sandbox


class Contender(ABC):
    """Each has a new home and its own copy of the repository, as a git work tree."""

    serve: tuple[str, ...] = ()

    def __init__(self, program: str, folder: Path, source: Path, model: Path) -> None:
        self.program = program
        self.sandbox = Sandbox(folder / "home", **self.environment(model))
        self.root = folder / source.name
        shutil.copytree(source, self.root, symlinks=True)
        for arguments in (["init", "-q"], ["add", "-A"]):
            subprocess.run(["git", *arguments], cwd=self.root, env=self.sandbox.env, check=True)

    def connect(self) -> Client:
        return Client([self.program, *self.serve], self.root, self.sandbox.env)

    @abstractmethod
    def environment(self, model: Path) -> dict[str, str]: ...

    @abstractmethod
    def index(self) -> float:
        """From nothing running and nothing stored. Returns the moment, by `perf_counter`, when it was complete."""

    @abstractmethod
    def ask(self, client: Client, question: str) -> float:
        """Returns the seconds that it reports for its freshness check, if it does."""


class Satori(Contender):
    serve = ("mcp",)

    def environment(self, model: Path) -> dict[str, str]:
        return {"SATORI_EMBEDDING_MODEL": str(model)}

    def index(self) -> float:
        with self.connect() as client:
            reply = client.satori("manage_index", action="create")
            done = time.perf_counter()
        if reply["warnings"] or reply["vectors"]["embedded"] != reply["chunks"]:
            raise RuntimeError(f"the index is not complete: {reply}")
        return done

    def ask(self, client: Client, question: str) -> float:
        reply = client.satori("search_codebase", query=question, debug=True)
        if any(warning["code"] != "WEAK_MATCH" for warning in reply["warnings"]):
            raise RuntimeError(f"a degraded answer: {reply['warnings']}")
        return float(reply["debug"]["freshnessMs"]) / 1000


class Semble(Contender):
    def environment(self, model: Path) -> dict[str, str]:
        return {"SEMBLE_MODEL_NAME": str(model), "HF_HUB_OFFLINE": "1"}

    def index(self) -> float:
        with self.connect() as client:
            self.ask(client, "main entry point")  # It indexes on the first question.
            return time.perf_counter()

    def ask(self, client: Client, question: str) -> float:
        client.text("search", query=question, repo=str(self.root))
        return 0


class Codegraph(Contender):
    serve = ("serve", "--mcp")

    def environment(self, model: Path) -> dict[str, str]:
        quiet = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_UPDATE_CHECK": "1"}
        return quiet | {"CODEGRAPH_NO_DOWNLOAD": "1", "CODEGRAPH_MCP_TOOLS": "explore,search,callers,callees"}

    def index(self) -> float:
        command, null = [self.program, "init", "."], subprocess.DEVNULL
        subprocess.run(command, cwd=self.root, env=self.sandbox.env, stdin=null, capture_output=True, check=True)
        return time.perf_counter()

    def ask(self, client: Client, question: str) -> float:
        client.text("codegraph_explore", query=question)
        return 0


def time_ripgrep(program: str, root: Path, pattern: str) -> float:
    start = time.perf_counter()
    run = subprocess.run([program, "--no-config", "-n", "-F", "--", pattern, "."], cwd=root, capture_output=True)
    if run.returncode > 1:
        raise RuntimeError(run.stderr.decode())
    return time.perf_counter() - start
