"""Checks `regex:` against ripgrep line for line, and times both as their callers see them.

A time is the median of rounds in which the two take turns. Satori's is one warm call over MCP with the default
arguments, which counts every line and shows the first page. ripgrep's is one run of `rg -n` into a pipe.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.client import Client
from benchmarks.sandbox import Sandbox

PATTERNS = (
    "csrf|session|cookie",
    "get_queryset|get_object|get_context_data",
    "TODO|FIXME|XXX",
    "timeout|retry|deadline|cancel",
    "id|pk",
    r"(?i)password|secret|token",
    r"def \w+_view",
    "(?i)todo",
    "^class .*Error",
    r"\breverse\(",
    r"\bname\b",
    r"^\s*(import|from) ",
    r"self\.\w+ = ",
    "get_.*_url",
    r"\w+\d{4}",
    r"[A-Z]{3,}_[A-Z]{3,}",
    r"\s+$",
    r"^.{200,}$",
)
PAGE = 5000

Line = tuple[str, int]


def _ripgrep(root: Path, pattern: str, *options: str) -> bytes:
    run = subprocess.run(["rg", "--no-config", "-n", *options, "-e", pattern, "."], cwd=root, capture_output=True)
    if run.returncode > 1:
        raise RuntimeError(run.stderr.decode())
    return run.stdout


def _lines_of_ripgrep(root: Path, pattern: str) -> set[Line]:
    """Satori also searches hidden files, and does not take a carriage return for part of a line."""
    output = _ripgrep(root, pattern, "--null", "--hidden", "--crlf", "--glob", "!.git")
    rows = (row.partition(b"\0") for row in output.split(b"\n"))
    return {(file.decode().removeprefix("./"), int(rest.partition(b":")[0])) for file, null, rest in rows if null}


def _lines_of_satori(client: Client, query: str) -> set[Line]:
    lines: set[Line] = set()
    arguments = {"query": query, "groupBy": "line", "limit": PAGE}
    while True:
        reply = client.satori("search_codebase", **arguments)
        lines.update((match["file"], match["line"]) for match in reply["matches"])
        if "recommendedNextAction" not in reply:
            break
        arguments = reply["recommendedNextAction"]["args"]
    if len(lines) != reply["matchCount"]:
        raise RuntimeError(f"{query}: the pages have {len(lines)} lines, and matchCount is {reply['matchCount']}")
    return lines


def _check(client: Client, root: Path) -> None:
    """Print how many of ripgrep's lines were listed, and the files in which the two differ."""
    total = 0
    missed: list[Line] = []
    extra: list[Line] = []
    for pattern in PATTERNS:
        expected = _lines_of_ripgrep(root, pattern)
        found = _lines_of_satori(client, f'regex:"{pattern}" files:all')
        total += len(expected)
        missed += expected - found
        extra += found - expected
    print(f"{root.name}: ripgrep has {total:,} lines; {len(missed):,} are not listed; {len(extra):,} more are listed")
    for file in sorted({file for file, _ in missed}):
        status = client.satori("manage_index", action="status", file=file)
        print(f"  not listed: {sum(own == file for own, _ in missed):,} in {file}: {status.get('detail', 'indexed')}")
    for file in sorted({file for file, _ in extra}):
        print(f"  more: {sum(own == file for own, _ in extra):,} in {file}")


def _time(client: Client, root: Path, rounds: int) -> None:
    print("| pattern | lines | Satori, ms | ripgrep, ms | ratio |\n|---|--:|--:|--:|--:|")
    for pattern in PATTERNS:
        query = f'regex:"{pattern}"'
        count = client.satori("search_codebase", query=query, groupBy="line")["matchCount"]
        own, peer = [], []
        for _ in range(rounds):
            start = time.perf_counter()
            client.text("search_codebase", query=query, groupBy="line")
            middle = time.perf_counter()
            _ripgrep(root, pattern)
            own.append(1000 * (middle - start))
            peer.append(1000 * (time.perf_counter() - middle))
        own_ms, peer_ms = statistics.median(own), statistics.median(peer)
        cell = pattern.replace("|", r"\|")
        print(f"| `{cell}` | {count:,} | {own_ms:.0f} | {peer_ms:.0f} | {own_ms / peer_ms:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("lines", "speed"))
    parser.add_argument("roots", nargs="+", type=Path, help="the repositories")
    parser.add_argument("--satori", default="satori", help="the program")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    for root in map(Path.resolve, options.roots):
        with tempfile.TemporaryDirectory() as folder:
            sandbox = Sandbox(Path(folder, "home"), SATORI_EMBEDDING_PROVIDER="none")
            try:
                with Client([options.satori, "mcp"], root, sandbox.env) as client:
                    client.satori("manage_index", action="create")
                    if options.part == "lines":
                        _check(client, root)
                    else:
                        _time(client, root, options.rounds)
            finally:
                sandbox.stop()


if __name__ == "__main__":
    main()
