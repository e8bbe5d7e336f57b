"""Scores ranking beside Semble, or learns its weights and scores them on projects that were left out.

See docs/benchmarks.md.
"""

import argparse
import os
from pathlib import Path

from benchmarks import minilm
from benchmarks.ranking.asking import Asked
from benchmarks.ranking.indexes import open_indexes, open_stored
from benchmarks.ranking.learning import FOLDS, as_json, folds_of, learn
from benchmarks.ranking.scoring import score
from benchmarks.ranking.sets import OWNERS, Repository, repositories
from benchmarks.ranking.tables import Grades
from satori.models.loader import Model
from satori.models.static import Embedder
from satori.store.snapshot import Snapshot

_OWNER_QUESTIONS = 25  # Of each repository, for a fit.
# These trees are also indexed with a real model, to learn what its cosines are worth. All would take hours.
_WITH_MINILM = """Django-2.2 Django-3.0 Django-3.1 aiohttp axios bats capacitor-ios ex-doc express fastapi fd flask
fzf gin gson hakyll httpx jekyll jsoup kotlinx-coroutines leveldb libuv luacheck luarocks mobx
monolog nlohmann-json puma pydantic rack redux scala-xml tokio twig warp"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for downloads, copies and indexes")
    parser.add_argument("action", choices=("score", "fit"))
    parser.add_argument("corpus", type=Path, help="a folder of repositories")
    parser.add_argument("labels", type=Path, help="a folder with their queries.tsv, issues.jsonl and commits.jsonl")
    parser.add_argument("--model", type=Path, required=True, help="the embedding model's folder")
    parser.add_argument("--semble", help="the peer's program")
    parser.add_argument("--sets", nargs="+", help="score only these sets")
    parser.add_argument("--write", type=Path, help="for `fit`: the file to write, as satori/search/learned.json")
    arguments = parser.parse_args()
    work, model = arguments.work.resolve(), arguments.model.resolve()
    found = repositories(work, arguments.corpus.resolve(), arguments.labels)
    if arguments.action == "score":
        chosen = [each for each in found if not arguments.sets or each.set in arguments.sets]
        print(*score(chosen, model, arguments.semble), sep="\n")
    else:
        snapshots = open_indexes(work / "indexes", model, [each.root for each in found])
        tasks = _tasks(list(zip(found, snapshots, strict=True)), Embedder(model, 0))
        _fit(tasks, _with_minilm(work / "minilm", found), arguments.write)


def _tasks(indexed: list[tuple[Repository, Snapshot]], model: Model) -> list[Asked]:
    return [
        Asked(repository, snapshot, case, model)
        for repository, snapshot in indexed
        for case in repository.cases[: _OWNER_QUESTIONS if repository.set == OWNERS else None]
    ]


def _with_minilm(work: Path, found: list[Repository]) -> list[Asked]:
    found = [each for each in found if each.set != OWNERS and each.root.name in _WITH_MINILM.split()]
    minilm.index(work, sorted({each.root for each in found} - open_stored(work).keys()))
    snapshots = open_stored(work)
    os.environ["SATORI_HOME"] = str(work / "state")
    with minilm.serving(work) as variables:
        indexed = [(each, snapshots[each.root]) for each in found]
        return _tasks(indexed, minilm.model_at(variables))


def _fit(tasks: list[Asked], repeats: list[Asked], file: Path | None) -> None:
    folds = folds_of([each for each in tasks if not each.repository.held_out])
    models = learn(tasks, repeats, folds)
    if file:
        file.write_text(as_json(models[FOLDS]))
    repeated = {each.repository.root for each in repeats}
    tables = {
        "With the stand-in, each project left out of the fit": tasks,
        "The same, on the trees that MiniLM has indexed": [each for each in tasks if each.repository.root in repeated],
        "With MiniLM": repeats,
    }
    for title, asked in tables.items():
        grades = Grades()
        for each in asked:
            grades.add(each.repository, each.case, *each.answer(models[folds.get(each.repository.project, FOLDS)]))
        print(*grades.lines(title), sep="\n")


if __name__ == "__main__":
    main()
