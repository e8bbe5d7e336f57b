"""Times the history's tools on a long made-up history, or compares them with `git log -L` on a real one."""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.client import Client, Json
from benchmarks.history.repository import FILES, FUNCTIONS, make_repository, path_of, vocabulary
from benchmarks.samples import Samples, p95
from benchmarks.sandbox import Sandbox

_ROUNDS = 15
_SHOWN = 8
_COMMITS_OF_A_SYMBOL = 5
_PLAIN_SEARCHES = 100
_PAUSE_SECONDS = 0.02


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="keeps the made-up repository")
    parser.add_argument("--satori", default="satori")
    parser.add_argument("--commits", type=int, default=50_000)
    parser.add_argument("--real", type=Path, help="a clone with its history, to compare on instead")
    parser.add_argument("--symbols", type=int, default=100, help="how many to draw from that")
    options = parser.parse_args()
    root = (options.real or options.work / f"commits-{options.commits}").resolve()
    if not options.real and not (root / path_of(0)).exists():
        make_repository(root, options.commits)
    samples = Samples()
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch, "home"), SATORI_EMBEDDING_PROVIDER="none")
        try:
            with Client([options.satori, "mcp"], root, sandbox.env) as client:
                if options.real:
                    _compare(client, root, options.symbols, samples)
                else:
                    with Client([options.satori, "mcp"], root, sandbox.env) as reader:
                        _while_reading(client, reader, sandbox, samples)
                    _beside_git(client, root, samples)
        finally:
            sandbox.stop()
    print("| | runs | median, ms | p95, ms |\n|---|---|---|---|")
    for name, values in samples.items():
        print(f"| {name} | {len(values)} | {1000 * statistics.median(values):,.1f} | {1000 * p95(values):,.1f} |")


@contextmanager
def _timed(samples: Samples, name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    samples.note(name, time.perf_counter() - start)


def _while_reading(client: Client, reader: Client, sandbox: Sandbox, samples: Samples) -> None:
    """Time plain searches before the history is read, and from a second session while it is."""
    with _timed(samples, "first plain search, with the cold index"):
        client.satori("search_codebase", query="load order")
    client.satori("manage_index", action="sync")
    for number in range(_PLAIN_SEARCHES):
        with _timed(samples, "plain search"):
            client.satori("search_codebase", query=f"add items step {number}")
    for number in range(_PLAIN_SEARCHES):
        with _timed(samples, "plain search, with pauses"):
            client.satori("search_codebase", query=f"add items step {number}")
        time.sleep(_PAUSE_SECONDS)
    before = sandbox.megabytes()

    def read_all() -> None:
        with _timed(samples, "until the history is complete"):
            with _timed(samples, "first history search"):
                reply = _search(reader, vocabulary()[500])
            print(f"The first history search saw {reply['searchedCommitCount']:,} commits.")
            while any(warning["code"] == "HISTORY_PARTIAL" for warning in reply["warnings"]):
                reply = _search(reader, "absent")

    with ThreadPoolExecutor(1) as threads:
        reading = threads.submit(read_all)
        number = 0
        while not reading.done():
            with _timed(samples, "plain search, with pauses, while the history is read"):
                client.satori("search_codebase", query=f"add items step {number % _PLAIN_SEARCHES}")
            number += 1
            time.sleep(_PAUSE_SECONDS)
        reading.result()
    print(f"All processes took {before:.0f} MB before that, and {sandbox.megabytes():.0f} MB after.")


def _beside_git(client: Client, root: Path, samples: Samples) -> None:
    chance = random.Random(2)
    words = vocabulary()
    for _ in range(_ROUNDS):
        word = chance.choice(words[100:])
        with _timed(samples, "history search, with symbols"):
            _search(client, word)
        with _timed(samples, f"`git log --grep -{_SHOWN}`"):
            _git(root, "log", f"-{_SHOWN}", f"--grep={word}", "--oneline")
        with _timed(samples, "`git log --grep`"):
            _git(root, "log", f"--grep={word}", "--oneline")
        file = chance.randrange(FILES)
        with _timed(samples, "history search with `path:`"):
            _search(client, f"{chance.choice(words[:1000])} path:{path_of(file)}")
        ours, gits = _both_histories(
            client, root, f"{path_of(file)}::step_{file}_{chance.randrange(FUNCTIONS)}", samples
        )
        if ours != gits:
            raise RuntimeError(f"{path_of(file)}: {ours} is not {gits}")


def _compare(client: Client, root: Path, symbols: int, samples: Samples) -> None:
    """Git follows lines and Satori follows symbols, so a difference is for a reader to judge."""
    client.satori("manage_index", action="sync")
    chance = random.Random(3)
    files = _git(root, "ls-files", "-z").split("\0")[:-1]
    chance.shuffle(files)
    outcomes: Counter[str] = Counter()
    for file in files:
        try:
            outline = client.reply("file_outline", file=file).get("symbols", [])
        except RuntimeError:  # It is not indexed.
            continue
        functions = [each["symbolId"] for each in outline if each["kind"] in ("function", "method")]
        if not functions:
            continue
        symbol = chance.choice(functions)
        ours, gits = _both_histories(client, root, symbol, samples)
        if ours == gits:
            outcomes["the same"] += 1
        else:
            outcomes["Satori goes further" if ours[: len(gits)] == gits else "different"] += 1
            print(symbol, *(" ".join(id[:7] for id in ids) for ids in (ours, gits)), sep=" | ")
        if outcomes.total() == symbols:
            break
    print(dict(outcomes))
    for subject in chance.choices(_git(root, "log", "--format=%s").splitlines(), k=_ROUNDS):
        with _timed(samples, "history search, with symbols"):
            _search(client, subject)


def _both_histories(client: Client, root: Path, symbol: str, samples: Samples) -> tuple[list[str], list[str]]:
    with _timed(samples, "symbol history"):
        reply = client.satori("read_file", symbol=symbol, history=_COMMITS_OF_A_SYMBOL)
    lines = f"-L{reply['startLine']},{reply['endLine']}:{reply['file']}"
    with _timed(samples, "`git log -L`"):
        gits = _git(root, "log", f"-{_COMMITS_OF_A_SYMBOL}", "--no-patch", "--format=%H", lines).split()
    return [commit["id"] for commit in reply["commits"]], gits


def _search(client: Client, query: str) -> Json:
    return client.satori("search_codebase", query=query, scope="history", limit=_SHOWN)


def _git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


if __name__ == "__main__":
    main()
