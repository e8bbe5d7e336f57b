"""Times the first answer from an installed dependency, the first of a later host, and warm ones."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.client import Client
from benchmarks.sandbox import Sandbox

_WARM_CALLS = 20
_NPM = ("zod@4", "zod3@npm:zod@3.23.8", "typescript@5")
_PYPI = ("httpx", "numpy")
_GIN_VERSION = ("dpkg-query", "--show", "--showformat=${source:Upstream-Version}", "golang-github-gin-gonic-gin-dev")
_GIN = "github.com/gin-gonic/gin"


class _Subject(NamedTuple):
    package: str
    query: str


_SUBJECTS = {
    "httpx": _Subject("httpx", "follow redirects"),
    "zod3": _Subject("zod3", "check that a string is an email address"),
    "zod": _Subject("zod", "check that a string is an email address"),
    "gin": _Subject(_GIN, "bind a JSON body"),
    "numpy": _Subject("numpy", "pad an array"),
    "typescript": _Subject("typescript", "create a program"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("packages", nargs="*", help=f"of {', '.join(_SUBJECTS)}; default: all")
    parser.add_argument("--model", type=Path, required=True, help="the embedding model's folder")
    parser.add_argument("--satori", required=True, help="the program")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    project = _installed(arguments.work.resolve() / "project")
    print("| package | first (s) | its CPU (s) | later host's first (s) | warm search (ms) | warm read (ms) |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in arguments.packages or _SUBJECTS:
        rounds = [
            _measure(arguments.satori, project, arguments.model, _SUBJECTS[name]) for _ in range(arguments.rounds)
        ]
        first, cpu, later, search, read = map(median, zip(*(figures for _, figures in rounds), strict=True))
        cells = f"{first:.2f} | {cpu:.2f} | {later:.2f} | {1000 * search:.1f} | {1000 * read:.1f}"
        print(f"| {rounds[0][0]} | {cells} |", flush=True)


def _installed(project: Path) -> Path:
    if not (project / ".git").exists():
        project.mkdir(parents=True, exist_ok=True)
        (project / "package.json").write_text("{}")
        gin = subprocess.check_output(_GIN_VERSION, text=True)
        (project / "go.mod").write_text(f"module example.com/shop\n\nrequire {_GIN} v{gin}\n")
        (project / "requirements.txt").write_text("\n".join(_PYPI))
        for command in (
            ["npm", "install", "--silent", "--ignore-scripts", *_NPM],
            [sys.executable, "-m", "venv", ".venv"],
            [".venv/bin/pip", "install", "--quiet", *_PYPI],
            ["git", "init", "--quiet"],
        ):
            subprocess.run(command, cwd=project, check=True)
    return project


def _measure(satori: str, project: Path, model: Path, subject: _Subject) -> tuple[str, list[float]]:
    """Each round has an empty state root. A session's handshake is over before its first call is timed."""
    search = {"query": subject.query, "package": subject.package}
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch, "home"), SATORI_EMBEDDING_MODEL=str(model.resolve()))
        try:
            with Client([satori, "mcp"], project, sandbox.env) as client:
                first = _seconds(client, "search_codebase", search)
                cpu = sum(map(_cpu_seconds, sandbox.processes()))
                reply = client.satori("search_codebase", **search)
                read = {"symbol": reply["results"][0]["symbolId"], "package": subject.package}
                client.satori("call_graph", **read)  # The index is whole and stored once its references are read.
                warm = [
                    median(_seconds(client, tool, call) for _ in range(_WARM_CALLS))
                    for tool, call in (("search_codebase", search), ("read_file", read))
                ]
            sandbox.stop()
            with Client([satori, "mcp"], project, sandbox.env) as client:
                later = _seconds(client, "search_codebase", search)
        finally:
            sandbox.stop()
    return "{name} {version}".format_map(reply["package"]), [first, cpu, later, *warm]


def _seconds(client: Client, tool: str, arguments: dict[str, str]) -> float:
    start = time.perf_counter()
    client.satori(tool, **arguments)
    return time.perf_counter() - start


def _cpu_seconds(process: psutil.Process) -> float:
    """Count its own, and those of the children that it has waited for."""
    return float(sum(process.cpu_times()[:4]))


if __name__ == "__main__":
    main()
