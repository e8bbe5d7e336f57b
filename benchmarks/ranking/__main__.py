"""Scores ranking beside Semble, or fits its weights and shows what each signal is worth.

See docs/benchmarks.md.
"""

import argparse
from pathlib import Path

from benchmarks.ranking.scoring import score
from benchmarks.ranking.sets import repositories
from benchmarks.ranking.tuning import Outcome, Tuner


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for downloads, copies and indexes")
    parser.add_argument("action", choices=("score", "tune"))
    parser.add_argument("corpus", type=Path, help="a folder of repositories")
    parser.add_argument("queries", type=Path, help="their labels: columns repo, category, query, targets")
    parser.add_argument("--model", type=Path, required=True, help="the embedding model's folder")
    parser.add_argument("--semble", help="the peer's program")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    model = arguments.model.resolve()
    found = repositories(work, arguments.corpus, arguments.queries)
    if arguments.action == "score":
        print(*score(found, model, arguments.semble), sep="\n")
        return
    tuner = Tuner(work, model, found)
    print("Fitted:", ", ".join(f"{name} {weight}" for name, weight in tuner.fitted().items()))
    current = tuner.as_set()
    print(f"\n{'NDCG@10, top-1, top-5':<26}", *(f"{name:<20}" for name in current.grades), "surprise")
    _show("weights.py", current)
    _show("each repository left out", tuner.left_out())
    for name in tuner.names:
        _show(f"  and without {name}", tuner.left_out(name))


def _show(title: str, outcome: Outcome) -> None:
    cells = (" ".join(f"{grade:.3f}" for grade in grades) for grades in outcome.grades.values())
    print(f"{title:<26}", *(f"{cell:<20}" for cell in cells), f"{outcome.surprise:.3f}", flush=True)


main()
