"""Runs one part, with the model and then with none. The indexes are kept under WORK for the next run."""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.bench import read_table
from benchmarks.client import Client
from benchmarks.ranking.indexes import SATORI
from benchmarks.repos import order, times
from benchmarks.sandbox import Sandbox


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("part", choices=("order", "times"))
    parser.add_argument("corpus", type=Path, help="a folder of repositories")
    parser.add_argument("labels", type=Path, help="the labelled queries")
    parser.add_argument("--model", type=Path, required=True, help="the embedding model's folder")
    arguments = parser.parse_args()
    work, corpus, labels = arguments.work.resolve(), arguments.corpus.resolve(), arguments.labels
    if arguments.part == "order":
        roots = sorted({corpus / row["repo"] for row in read_table(labels)})
    else:
        roots = [work / "copies" / name for name in times.ten_of(labels)]
        for root in roots:
            shutil.copytree(corpus / root.name, root, dirs_exist_ok=True)
    models = {
        "With the model": {"SATORI_EMBEDDING_MODEL": str(arguments.model.resolve())},
        "With no model": {"SATORI_EMBEDDING_PROVIDER": "none"},
    }
    for title, env in models.items():
        with _indexed(work, roots, env) as client:
            is_order = arguments.part == "order"
            table = order.score(client, corpus, labels) if is_order else times.measure(client, roots, labels)
            print(f"{title}:", "", *table, "", sep="\n", flush=True)


@contextmanager
def _indexed(work: Path, roots: list[Path], env: dict[str, str]) -> Iterator[Client]:
    """Start a session that has all of the roots open."""
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch, "home"), SATORI_HOME=str(work / "state"), **env)
        try:
            with Client([SATORI, "mcp"], roots[0].parent, sandbox.env) as client:
                for root in roots:
                    client.satori("manage_index", action="create", path=str(root))
                yield client
        finally:
            sandbox.stop()


if __name__ == "__main__":
    main()
