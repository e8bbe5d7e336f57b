"""Measures how often an exact query puts its source first, on a seeded sample from each repository in a folder."""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from benchmarks.client import Client
from benchmarks.exact import must
from benchmarks.exact.case import Case, Repository
from benchmarks.exact.keys import config_keys
from benchmarks.exact.messages import messages
from benchmarks.exact.names import identifiers, paths, qualified_names
from benchmarks.exact.tags import read_tags
from benchmarks.exact.tracebacks import tracebacks
from benchmarks.quality import DEPTH, Span, ask_semble
from benchmarks.samples import Samples
from benchmarks.sandbox import Sandbox

MUST = "`must:` agrees with ripgrep"
ALL_FRAMES = f"traceback, all frames in the first {DEPTH}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exact", description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, help="a folder of repositories")
    add("names", nargs="*", metavar="repository", help="without any, all run")
    add("--model", type=Path, required=True, help="a Model2Vec folder")
    add("--typescript", type=Path, required=True, metavar="FOLDER", help="the npm package of that name")
    add("--satori", default=str(Path(sys.executable).with_name("satori")), metavar="PROGRAM")
    add("--semble", metavar="PROGRAM")
    add("--seed", type=int, default=1)
    add("--count", type=int, default=40, help="queries of each kind from each repository")
    add("--misses", action="store_true", help="list Satori's")
    return parser


def draw(repository: Repository, typescript: Path, seed: int, count: int) -> list[tuple[str, Case]]:
    tags = read_tags(repository, typescript)
    random = Random(f"{seed} {repository.root.name}")
    kinds = {
        "identifier": identifiers(repository, tags, random),
        "qualified name": qualified_names(repository, tags, random),
        "path": paths(repository, random),
        "config key": config_keys(repository, random),
        "error message": messages(repository, random),
        "traceback": tracebacks(repository, tags, random),
    }
    return [(kind, case) for kind, cases in kinds.items() for case in islice(_distinct(cases), count)]


def _distinct(cases: Iterator[Case]) -> Iterator[Case]:
    seen = set()
    for case in cases:
        if case.query not in seen:
            seen.add(case.query)
            yield case


def overlaps(hits: Sequence[Span], places: list[Span]) -> bool:
    return any(hit[0] == file and hit[1] <= last and hit[2] >= first for hit in hits for file, first, last in places)


def _note(samples: Samples, kind: str, case: Case, hits: list[Span]) -> bool:
    samples.note(kind, first := overlaps(hits[:1], case.right))
    if case.then:
        samples.note(ALL_FRAMES, all(overlaps(hits, [frame]) for frame in (*case.right, *case.then)))
    return first


def _measure(
    client: Client, root: Path, options: argparse.Namespace, columns: dict[str, Samples]
) -> list[tuple[str, Case]]:
    client.satori("manage_index", action="create")
    repository = Repository(root, lambda file: client.satori("manage_index", action="status", file=file)["indexed"])
    cases = draw(repository, options.typescript.resolve(), options.seed, options.count)
    for kind, case in cases:
        results = client.satori("search_codebase", query=case.query, limit=DEPTH, disclosureLimit=DEPTH)["results"]
        hits = [(result["file"], result["startLine"], result["endLine"]) for result in results]
        shown = [(first["file"], line, line) for first in results[:1] for line in must.shown_lines(first["preview"])]
        if kind != "path":
            columns["and its preview has the line"].note(kind, overlaps(shown, case.right))
        if not _note(columns["Satori"], kind, case, hits) and options.misses:
            print(f"{root.name}: {kind} {case.query!r}: {hits[:1]}, not {case.right[:3]}", file=sys.stderr)
    for literal in islice(must.literals(repository, Random(f"{options.seed} {root.name}")), options.count):
        columns["Satori"].note(MUST, not (fault := must.fault(client, repository, literal)))
        if fault and options.misses:
            print(f"{root.name}: must {literal!r}: {fault}", file=sys.stderr)
    return cases


def main() -> None:
    options = _parser().parse_intermixed_args()
    corpus = options.corpus.resolve()
    model = str(options.model.resolve())
    settings = {"SATORI_EMBEDDING_MODEL": model, "SEMBLE_MODEL_NAME": model, "HF_HUB_OFFLINE": "1"}
    columns = {name: Samples() for name in ("Satori", "and its preview has the line", "Semble")}
    for root in [corpus / name for name in options.names] or sorted(filter(Path.is_dir, corpus.iterdir())):
        with tempfile.TemporaryDirectory() as folder:
            sandbox = Sandbox(Path(folder, "home"), **settings)
            try:
                with Client([options.satori, "mcp"], root, sandbox.env) as client:
                    cases = _measure(client, root, options, columns)
                if options.semble:
                    queries = [case.query for _, case in cases]
                    answers = ask_semble(options.semble, sandbox, root, queries, ("code", "docs", "config"))
                    for (kind, case), hits in zip(cases, answers, strict=True):
                        _note(columns["Semble"], kind, case, hits)
            finally:
                sandbox.stop()
    print(f"| | queries | {' | '.join(columns)} |\n|---|{'--:|' * 4}")
    for kind, values in sorted(columns["Satori"].items()):
        cells = (f"{sum(own[kind]) / len(values):.1%}" if own.get(kind) else "" for own in columns.values())
        print(f"| {kind} | {len(values):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
