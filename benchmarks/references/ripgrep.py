"""Checks that references are a superset of `rg -w` on Django, and times them beside it.

The symbols are a seeded sample of what the `django` package defines, by Python's parser, each with a name of its own.

Speed is measured first. After a warm-up on other symbols, each gets a default call and then `rg -n -w NAME` on the same
files. A second round repeats the calls. A symbol that Satori does not know is counted, and its times are left out.

Then each of ripgrep's occurrences must be listed, by file, line and column, on the pages with `includeOthers`. One in a
file that is not indexed may instead be counted in `unsearched`. The default reply must also list or count as many.
"""

import json
import subprocess
import time
from base64 import b64decode
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.client import Client
from benchmarks.references.answers import everything, indexed, is_known, symbol_id
from benchmarks.references.python_symbols import candidates, read_modules
from benchmarks.references.truth import SEED, Place, Symbol
from benchmarks.report import Target, verdicts
from benchmarks.samples import Samples, p95

_WARM_UP = 10
_SLOWEST_SHOWN = 10
_ROUNDS = ("first call", "repeat")


def compare(program: str, django: Path, size: int, show_misses: bool) -> None:
    symbols = candidates(read_modules(django, "django"))
    Random(SEED).shuffle(symbols)
    first: dict[str, Symbol] = {}
    for symbol in symbols:
        first.setdefault(_word(symbol), symbol)
    drawn = list(first.values())
    warm_up, sample = drawn[:_WARM_UP], drawn[_WARM_UP : _WARM_UP + size]
    with indexed(program, django) as (client, root):
        _time(client, root, warm_up)
        rounds = {title: _time(client, root, sample) for title in _ROUNDS}
        known = [symbol for symbol in sample if is_known(client, symbol_id(symbol))]
        counts = sum((_check(client, root, symbol, show_misses) for symbol in known), Counter[str]())
    if not known:
        raise SystemExit("Satori found none of the symbols.")
    print(f"{len(sample)} symbols, of which Satori did not find {len(sample) - len(known)}.")
    print(f"Of ripgrep's {counts['all']:,} occurrences, {counts['listed']:,} are listed", end=" ")
    print(f"and {counts['unsearched']:,} are in files counted as unsearched.\n")
    targets = [
        Target("occurrences neither listed nor counted", counts["missing"], 0),
        Target("default replies that count too few", counts["short"], 0),
    ]
    print("| | p50, ms | p95, ms | ripgrep p50 | ripgrep p95 |\n|---|--:|--:|--:|--:|")
    for title, times in rounds.items():
        own, peer = ([times[symbol_id(symbol)][side] for symbol in known] for side in (0, 1))
        cells = (f"{1000 * seconds:.1f}" for seconds in (median(own), p95(own), median(peer), p95(peer)))
        print(f"| {title} | {' | '.join(cells)} |")
        targets.append(Target(f"{title}: p50 over ripgrep's p50", median(own) / median(peer), 0.5))
        targets.append(Target(f"{title}: p95 over ripgrep's p50", p95(own) / median(peer), 0.5))
    print(f"\n{verdicts(targets)}")
    if show_misses:
        for spelt, (seconds, _) in sorted(rounds["first call"].items(), key=lambda item: item[1])[-_SLOWEST_SHOWN:]:
            print(f"slow {1000 * seconds:.0f} ms {spelt}")
        print(*(f"not found {symbol.kind} {symbol_id(symbol)}" for symbol in sample if symbol not in known), sep="\n")


def _word(symbol: Symbol) -> str:
    return symbol.name.rpartition(".")[2]


def _ripgrep(root: Path, word: str, option: str) -> bytes:
    command = ["rg", "--no-config", option, "-w", "--", word, "."]
    return subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=True).stdout


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _time(client: Client, root: Path, symbols: list[Symbol]) -> Samples:
    """Return the seconds that Satori and then ripgrep take, by symbol id."""
    times = Samples()
    for symbol in symbols:
        spelt = symbol_id(symbol)
        times.note(spelt, _seconds(partial(client.text, "find_references", symbol=spelt)))
        times.note(spelt, _seconds(partial(_ripgrep, root, _word(symbol), "-n")))
    return times


def _occurrences(root: Path, word: str) -> set[Place]:
    places = set()
    for row in map(json.loads, _ripgrep(root, word, "--json").splitlines()):
        if row["type"] == "match":
            data = row["data"]
            line = data["lines"]["text"].encode() if "text" in data["lines"] else b64decode(data["lines"]["bytes"])
            for match in data["submatches"]:
                column = len(line[: match["start"]].decode(errors="replace")) + 1
                places.add(Place(data["path"]["text"].removeprefix("./"), data["line_number"], column))
    return places


def _check(client: Client, root: Path, symbol: Symbol, show_misses: bool) -> Counter[str]:
    """Count what became of ripgrep's occurrences of one symbol's name."""
    spelt = symbol_id(symbol)
    expected = _occurrences(root, _word(symbol))
    listed = expected & everything(client, spelt).keys()
    reply = client.satori("find_references", symbol=spelt)
    files = {at.file for at in expected - listed}
    skipped = {file for file in files if not client.satori("manage_index", action="status", file=file)["indexed"]}
    is_counted = len(skipped) <= sum(reply["unsearched"].values())
    unsearched = {at for at in expected - listed if is_counted and at.file in skipped}
    missing = expected - listed - unsearched
    is_short = len(reply["references"]) + reply["omittedCount"] + reply["otherCount"] < len(listed)
    if show_misses and missing:
        print(f"missing {spelt} ({len(missing)}), such as {':'.join(map(str, min(missing)))}")
    if show_misses and is_short:
        print(f"too few counted {spelt}")
    return Counter(
        all=len(expected), listed=len(listed), unsearched=len(unsearched), missing=len(missing), short=int(is_short)
    )
