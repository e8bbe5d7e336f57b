"""The two fixed ways to go about a task. Each yields one step for each call, until its caller has seen enough."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import Client

MAX_OUTPUT_CHARS = 30_000  # An agent's shell cuts a command's output here.
READS_PER_PATTERN = 5
LINES_BEFORE, LINES_AFTER = 20, 80
READS_PER_SEARCH = 8

_RESULT = re.compile(r"^\d+\. (.+) \(\w+, \d+-\d+\)", re.MULTILINE)


class Task(NamedTuple):
    kind: str  # `fix`, `rename` or `callers`.
    text: str  # What is wrong, or the symbol's name.
    patterns: list[str]  # What an agent would give ripgrep, in order.
    needed: set[tuple[str, int]]


class Step(NamedTuple):
    call: str
    reply: str


def with_satori(client: Client, task: Task) -> Iterator[Step]:
    """Search with the task's text and read the results in order, or ask the tool for that job and follow its pages."""
    if task.kind == "fix":
        reply = client.text("search_codebase", query=task.text)
        yield Step(task.text, reply)
        for symbol in _RESULT.findall(reply)[:READS_PER_SEARCH]:
            yield Step(symbol, client.text("read_file", symbol=symbol))
    elif task.kind == "rename":
        yield from _pages(client, "find_references", symbol=task.text)
    else:
        yield from _pages(client, "call_graph", symbol=task.text, direction="callers")


def _pages(client: Client, tool: str, **arguments: object) -> Iterator[Step]:
    offset = 0
    while True:
        reply = client.text(tool, offset=offset, **arguments)
        yield Step(str(arguments), reply)
        further = re.search(r'offset"?[=:] ?(\d+)', reply.rpartition("\n")[2])
        if not further:
            return
        offset = int(further[1])


def with_ripgrep(root: Path, task: Task) -> Iterator[Step]:
    """Run each pattern, and read around the first hit of its best files: source first, then those with most hits."""
    for pattern in task.patterns:
        command = ["rg", "--no-config", "-n", "--sort=path", "--", pattern, "."]
        output = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout[:MAX_OUTPUT_CHARS]
        yield Step(pattern, output)
        hits = defaultdict(list)
        for file, line in re.findall(r"^\./(.+?):(\d+):", output, re.MULTILINE):
            hits[file].append(int(line))
        files = sorted(hits, key=lambda file: (not _is_source(file), -len(hits[file])))
        for file in files[:READS_PER_PATTERN]:
            yield Step(file, _around(root / file, hits[file][0]))


def _is_source(file: str) -> bool:
    return file.endswith(".py") and not file.startswith(("tests/", "docs/"))


def _around(path: Path, line: int) -> str:
    numbered = [f"{number}: {text}" for number, text in enumerate(path.read_text().split("\n"), 1)]
    return "\n".join(numbered[max(0, line - 1 - LINES_BEFORE) : line + LINES_AFTER])
