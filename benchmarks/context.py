"""Measures how often a bundle holds what a query is after, what it costs beside a search, and the size of replies.

A reply holds a target if it has ten of its lines, or every line of a symbol that lies in it. Only source that is
quoted counts, not signatures. Semble's results are cut to the same size, at a line, and are charged for their source
and file names alone. The query file is as `benchmarks.quality` describes it. Its targets are mostly whole files; with
`--owners`, each is one symbol, asked for by the doc comment that it has lost.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.bench import read_table
from benchmarks.client import Client
from benchmarks.contenders import Contender, Satori, Semble
from benchmarks.quality import Span, span_of
from benchmarks.ranking.undocumented import undocument
from benchmarks.report import Row, Target, summarize, table, verdicts
from benchmarks.samples import Columns, Samples, p95

TOKENS, CHARS = 2000, 8000
ENOUGH_LINES = 10
_SEMBLE_RESULTS = 50  # More than ever fit.

ROWS = {
    "holds a target": Row("holds", statistics.mean, digits=3),
    "bundle, median characters": Row("bundle size", statistics.median),
    "bundle, most characters": Row("bundle size", max),
    "default search reply, median characters": Row("search size", statistics.median),
    "search p50, ms": Row("search", statistics.median, 1000, 1),
    "search p95, ms": Row("search", p95, 1000, 1),
    "bundle p50, ms": Row("bundle", statistics.median, 1000, 1),
    "bundle p95, ms": Row("bundle", p95, 1000, 1),
    "repeated search p50, ms": Row("search again", statistics.median, 1000, 1),
    "repeated bundle p50, ms": Row("bundle again", statistics.median, 1000, 1),
    "first map, median ms": Row("map", statistics.median, 1000),
    "first map, most ms": Row("map", max, 1000),
    "repeated map, median ms": Row("map again", statistics.median, 1000, 1),
}

Shown = dict[str, set[int]]  # By file, its lines.


def holds(shown: Shown, target: Span, symbols: list[tuple[int, int]]) -> bool:
    file, first, last = target
    lines = {line for line in shown.get(file, ()) if first <= line <= last}
    whole = (start <= last and end >= first and shown[file].issuperset(range(start, end + 1)) for start, end in symbols)
    return len(lines) >= ENOUGH_LINES or (bool(lines) and any(whole))


def symbols_of(client: Client, file: str) -> list[tuple[int, int]]:
    if not client.satori("manage_index", action="status", file=file)["indexed"]:
        return []
    symbols = client.satori("file_outline", file=file)["symbols"]
    return [(each["startLine"], each["endLine"]) for each in symbols if each["kind"] != "field"]


def quoted_by_satori(client: Client, root: Path, query: str) -> Shown:
    """Return what the bundle for a query quotes. A line counts only if it is as the file has it."""
    shown: Shown = defaultdict(set)
    for item in client.satori("get_context", query=query, maxTokens=TOKENS)["items"]:
        lines = (root / item["file"]).read_bytes().decode("utf-8-sig", "replace").split("\n")
        for number, line in () if item.get("abridged") else enumerate(item["text"].split("\n"), item["startLine"]):
            if line == lines[number - 1].removesuffix("\r"):
                shown[item["file"]].add(number)
    return shown


def quoted_by_semble(client: Client, root: Path, query: str) -> Shown:
    reply = client.text("search", query=query, repo=str(root), top_k=_SEMBLE_RESULTS, max_snippet_lines=None)
    shown: Shown = defaultdict(set)
    room = CHARS
    for result in json.loads(reply).get("results", ()):
        room -= len(result["file_path"]) + 1
        for number, line in enumerate(result["content"].removesuffix("\n").split("\n"), result["start_line"]):
            if (room := room - len(line) - 1) < 0:
                return shown
            shown[result["file_path"]].add(number)
    return shown


def time_calls(client: Client, queries: list[str], samples: Samples) -> None:
    """Time both tools, which take turns to go first. In the first round every query is new to the host."""

    def timed(name: str, tool: str, **arguments: object) -> None:
        start = time.perf_counter()
        text = client.text(tool, **arguments)
        samples.note(name, time.perf_counter() - start)
        samples.note(f"{name} size", len(text))

    for again in ("", " again"):
        for at, query in enumerate(queries):
            for name, tool in [("search", "search_codebase"), ("bundle", "get_context")][:: -1 if at % 2 else 1]:
                timed(name + again, tool, query=query)
    for again in ("", " again"):
        timed("map" + again, "get_context")


def measure(satori: Contender, semble: Contender | None, rows: list[dict[str, str]], columns: Columns) -> None:
    """Score and time one repository's queries.

    Rows without `targets` are only timed. Satori's outlines say what a whole symbol is, for both programs.
    """
    queries = [row.get("query") or row["question"] for row in rows]
    targets = [[span_of(each) for each in row.get("targets", "").split(";") if each] for row in rows]
    satori.index()
    with satori.connect() as client:
        client.satori("search_codebase", query="warm up")
        time_calls(client, queries, columns[satori.name])
        symbols = {file: symbols_of(client, file) for each in targets for file, _, _ in each}
        answers = {satori.name: [quoted_by_satori(client, satori.root, query) for query in queries]}
    satori.sandbox.stop()
    if semble:
        with semble.connect() as client:
            for query in queries:
                reply = client.text("search", query=query, repo=str(semble.root))
                columns[semble.name].note("search size", len(reply))
            answers[semble.name] = [quoted_by_semble(client, semble.root, query) for query in queries]
    for name, shown in answers.items():
        for query, own, wanted in zip(queries, shown, targets, strict=True):
            if wanted:
                columns[name].note("holds", held := any(holds(own, each, symbols[each[0]]) for each in wanted))
                if not held and name == satori.name:
                    print(f"  missed in {satori.root.name}: {query}", file=sys.stderr)


def owner_rows(source: Path, copy: Path, count: int) -> list[dict[str, str]]:
    questions = undocument(source, copy, count, seed=0)
    return [{"query": each.text, "targets": f"{each.file}:{each.first}-{each.last}"} for each in questions]


def report(columns: Columns, owners: bool) -> str:
    figures = summarize(ROWS, columns)

    def figure(row: str, name: str = Satori.name) -> float | None:
        return figures.get(row, {}).get(name)

    def ratio(row: str, other: str) -> float:
        return figures[row][Satori.name] / figures[other][Satori.name]

    held = figure("holds a target")
    peers = figure("holds a target", Semble.name)
    targets = [
        Target("holds a target", held, 0.96, at_least=True),
        Target("the same, less Semble's", None if held is None or peers is None else held - peers, 0, at_least=True),
        Target("the largest bundle, characters", figure("bundle, most characters"), CHARS),
        Target("default search reply, median characters", figure("default search reply, median characters"), 2500),
        Target("bundle / search, p50", ratio("bundle p50, ms", "search p50, ms"), 3),
        Target("the same, repeated", ratio("repeated bundle p50, ms", "repeated search p50, ms"), 3),
    ]
    if owners:  # The floor is for labelled queries.
        del targets[0]
    return f"{table(ROWS, figures, list(columns))}\n\n{verdicts(targets)}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.context", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of repositories; or one, if the queries name none")
    parser.add_argument("queries", type=Path, help="labelled queries; or questions, as in benchmarks/django.tsv")
    parser.add_argument("--model", type=Path, required=True, help="a Model2Vec folder, for both programs")
    parser.add_argument("--satori", default=str(Path(sys.executable).with_name("satori")))
    parser.add_argument("--semble", help="its program; without it, only Satori is measured")
    parser.add_argument("--owners", type=int, metavar="N", help="ask N doc comments of each repository instead")
    options = parser.parse_args()
    by_repository = defaultdict(list)
    for row in read_table(options.queries):
        by_repository[row.get("repo", "")].append(row)
    columns: Columns = defaultdict(Samples)
    for repository, rows in by_repository.items():
        source = (options.corpus / repository).resolve()
        model = options.model.resolve()
        with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
            if options.owners:
                copy = Path(ours, "undocumented", source.name)
                source, rows = copy, owner_rows(source, copy, options.owners)
            satori = Satori(options.satori, Path(ours), source, model)
            semble = Semble(options.semble, Path(theirs), source, model) if options.semble else None
            try:
                measure(satori, semble, rows, columns)
            finally:
                for contender in filter(None, (satori, semble)):
                    contender.sandbox.stop()
    print(report(columns, bool(options.owners)))


if __name__ == "__main__":
    main()
