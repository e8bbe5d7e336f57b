"""Measures whether reranking improves NDCG@10, for the product's reranker and for a cross-encoder.

Each model scores the product's packets of the first stage's best results, and the product fuses the two orders.
A gain is the mean change for a question, with a 95% interval.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from benchmarks.bench import read_table
from benchmarks.cross_encoder import CrossEncoder
from benchmarks.quality import DEPTH, Span, grades, shows, span_of
from benchmarks.ranking.indexes import open_indexes
from benchmarks.rerank import choose_models
from satori import profiles
from satori.graph.graph import graph_of
from satori.languages import load_language
from satori.models.files import model_folder
from satori.models.lateon import LateOn, max_sim
from satori.models.static import Embedder
from satori.search.query.parsing import Options, parse_query
from satori.search.ranking.ranking import Ranked, rank
from satori.search.rerank.fusion import fuse, movable
from satori.search.rerank.packets import packet_of
from satori.search.rerank.reranker import QUERY_CHARS
from satori.search.rerank.stage import is_exact
from satori.search.results import result_of
from satori.search.retrieval.dense import query_vector_of
from satori.store.snapshot import Snapshot

FIRST_STAGE = "first stage"
_MAX_QUERY_CHARS = 20_000

Scorer = Callable[[str, list[str]], list[float]]


class Task(NamedTuple):
    set: str
    tree: str
    text: str
    targets: list[Span]
    wants_functions: bool  # Then a whole class or file around a target does not count.

    def ndcg(self, hits: list[Span]) -> float:
        if self.wants_functions:
            hits = [hit if any(shows(hit, target) for target in self.targets) else ("", 0, 0) for hit in hits]
        return grades(hits, self.targets)[0]


def read_tasks(file: Path) -> Iterator[Task]:
    """Read labelled questions from a table, or issues or commits with their changed functions from JSON lines."""
    if file.suffix == ".tsv":
        for row in read_table(file):
            if row["targets"]:
                yield Task(file.stem, row["repo"], row["query"], list(map(span_of, row["targets"].split(";"))), False)
        return
    for row in map(json.loads, file.read_text().splitlines()):
        targets: list[Span] = [(path, first, last) for path, first, last in row["functions"]]
        yield Task(file.stem, row["tree"].replace("==", "-"), row["text"][:_MAX_QUERY_CHARS], targets, True)


def scorers_of(work: Path, reranker: str) -> dict[str, Scorer]:
    late = LateOn(reranker, threads=1)
    cross = CrossEncoder(work)

    def late_interaction(query: str, packets: list[str]) -> list[float]:
        vectors = late.query(query)
        return [max_sim(vectors, late.document(packet)) for packet in packets]

    def cross_encoder(query: str, packets: list[str]) -> list[float]:
        return [cross.score(query, packet) for packet in packets]

    return {"late interaction": late_interaction, "cross-encoder": cross_encoder}


def orders_of(
    task: Task, snapshot: Snapshot, embedder: Embedder, scorers: dict[str, Scorer], depth: int
) -> Iterator[tuple[str, list[Ranked]]]:
    """Yield the first stage's results, and then for each model the fused order and its own."""
    query = parse_query(task.text)
    ranking = rank(snapshot, query, Options(limit=depth, root_name=task.tree), query_vector_of(embedder, query))
    yield FIRST_STAGE, ranking.results
    places = range(0) if is_exact(query, ranking) else movable(ranking, depth)
    with graph_of(snapshot, task.tree, load_language) as graph:
        packets = [packet_of(graph, snapshot, ranking.results[at]) for at in places]
    for name, scorer in scorers.items():
        scores = dict(zip(places, scorer(query.text[:QUERY_CHARS], packets), strict=True))
        yield f"{name}, fused", fuse(ranking, scores, depth).results if scores else ranking.results
        alone = list(ranking.results)
        for place, was in zip(places, sorted(scores, key=lambda at: -scores[at]), strict=True):
            alone[place] = ranking.results[was]
        yield f"{name}, alone", alone


def _spans(snapshot: Snapshot, order: list[Ranked]) -> list[Span]:
    results = (result_of(snapshot, ranked, [], None) for ranked in order[:DEPTH])
    return [(result.file, result.start_line, result.end_line) for result in results]


def report(ndcgs: dict[str, dict[str, list[float]]]) -> Iterator[str]:
    """Yield the lines of a table, with a column for each set and a row for each order."""
    yield f"| NDCG@10 | {' | '.join(f'{name} ({len(own[FIRST_STAGE])})' for name, own in ndcgs.items())} |"
    yield "|---|" + "--:|" * len(ndcgs)
    yield f"| {FIRST_STAGE} | {' | '.join(f'{fmean(own[FIRST_STAGE]):.3f}' for own in ndcgs.values())} |"
    for order in list(ndcgs["all"])[1:]:
        yield f"| {order} | {' | '.join(_gain(own[FIRST_STAGE], own[order]) for own in ndcgs.values())} |"


def _gain(before: list[float], after: list[float]) -> str:
    changes = [new - old for old, new in zip(before, after, strict=True)]
    return f"{fmean(changes):+.3f} ± {1.96 * stdev(changes) / len(changes) ** 0.5:.3f}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rerank_gain", description=__doc__)
    add = parser.add_argument
    add("work", type=Path, help="a folder that keeps the models, and the indexes in rerank-indexes/")
    add("corpus", type=Path, help="a folder of repositories")
    add("sets", type=Path, nargs="+", help="questions (.tsv, see quality.py), or issues or commits (.jsonl)")
    add("--sample", type=int, default=100, help="how many to ask of each set")
    add("--depth", type=int, default=16, help="how many results to rerank")
    add("--embeddings", type=Path, help="a model's folder, in place of Potion")
    add("--reranker", type=Path, help="a model's folder, in place of LateOn")
    return parser


def main() -> None:
    options = _parser().parse_args()
    work = options.work.resolve()
    tasks = []
    for file in options.sets:
        own = list(read_tasks(file))
        random.Random(0).shuffle(own)
        tasks += own[-options.sample :]  # The depth and the length of a packet were chosen on the first 50.
    variables = choose_models(work, options.embeddings, options.reranker)
    pins = profiles.load("models")
    embeddings = model_folder(variables.get("SATORI_EMBEDDING_MODEL", pins["default"]))
    embedder = Embedder(embeddings, 0)
    scorers = scorers_of(work, variables.get("SATORI_LATEON_MODEL_PATH", pins["reranker"]))
    trees = sorted({task.tree for task in tasks})
    indexes = open_indexes(work / "rerank-indexes", embeddings, [options.corpus / tree for tree in trees])
    snapshots = dict(zip(trees, indexes, strict=True))
    ndcgs: dict[str, dict[str, list[float]]] = {file.stem: defaultdict(list) for file in options.sets}
    ndcgs["all"] = defaultdict(list)
    for task in tasks:
        snapshot = snapshots[task.tree]
        for name, order in orders_of(task, snapshot, embedder, scorers, options.depth):
            ndcg = task.ndcg(_spans(snapshot, order))
            ndcgs[task.set][name].append(ndcg)
            ndcgs["all"][name].append(ndcg)
    print(*report(ndcgs), sep="\n")


if __name__ == "__main__":
    main()
