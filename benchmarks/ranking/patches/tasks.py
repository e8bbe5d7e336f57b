"""Downloads the packages of `packages.tsv`, and writes their unpatched trees and their tasks."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import read_table
from benchmarks.client import Json
from benchmarks.graph.download import private_apt
from benchmarks.ranking.patches.descriptions import describe
from benchmarks.ranking.patches.functions import LANGUAGES
from benchmarks.ranking.patches.series import apply_series

MOST_FUNCTIONS = 3
MOST_TASKS_PER_TREE = 40
_TABLE = Path(__file__).with_name("packages.tsv")
_PACKAGING = shutil.ignore_patterns("debian", ".pc")


class TaskFiles(NamedTuple):
    trees: Path  # Has a folder for each package.
    subjects: Path  # JSON lines with id, tree, language, text, functions and heldOut.
    reports: Path  # The same, for the patches whose description has a body. A patch has one id in both.


def make_tasks(folder: Path) -> TaskFiles:
    """Write the trees and the tasks under `folder`. Packages that are there already are reused."""
    folder = folder.resolve()
    files = TaskFiles(folder / "trees", folder / "subjects.jsonl", folder / "reports.jsonl")
    for name in ("trees", "downloads", "packages"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    tasks: list[Json] = []
    with tempfile.TemporaryDirectory(prefix=".apt-", dir=folder) as scratch:
        apt = cache(lambda suite: private_apt(Path(scratch, suite), "deb-src", suite))
        for row in read_table(_TABLE):
            saved = folder / "packages" / f"{row['package']}.json"
            if not saved.exists():
                control = _download(row, folder / "downloads", apt)
                saved.write_text(
                    json.dumps(_unpack(control, (row["without"] or "").split(), files.trees / row["package"]))
                )
            tasks += _select(row, json.loads(saved.read_text()))
    for form, path in (("subject", files.subjects), ("report", files.reports)):
        lines = [json.dumps(task["fields"] | {"text": task[form]}) + "\n" for task in tasks if task[form]]
        path.write_text("".join(lines))
    return files


def _download(row: dict[str, str], downloads: Path, apt: Callable[[str], list[str]]) -> Path:
    """Download a source package, and return its control file."""
    package = row["package"]
    if not (downloads / package).exists():
        command = [*apt(row["suite"]), "source", "--only-source", "--download-only"]
        with tempfile.TemporaryDirectory(dir=downloads) as scratch:
            work = Path(scratch, package)
            work.mkdir()
            if subprocess.run([*command, f"{package}={row['version']}"], cwd=work, capture_output=True).returncode:
                # A mirror drops a version when a fix replaces it.
                print(f"{package}: {row['version']} is not available; taking what {row['suite']} has", file=sys.stderr)
                subprocess.run([*command, package], cwd=work, stdout=subprocess.DEVNULL, check=True)
            work.rename(downloads / package)
    return next((downloads / package).glob("*.dsc"))


def _unpack(control: Path, without: list[str], tree: Path) -> list[Json]:
    """Write the upstream release to `tree`, less the folders in `without`. Return the patches that modify it."""
    with tempfile.TemporaryDirectory(prefix=".unpack-", dir=tree.parent) as scratch:
        patched = Path(scratch, "patched")
        original = Path(scratch, "original")
        command = ["dpkg-source", "--no-check", "--no-copy", "--skip-patches", "--extract", str(control), str(patched)]
        subprocess.run(command, capture_output=True, check=True)
        # Links are enough, since `patch` replaces a file and does not write to it.
        shutil.copytree(patched, original, symlinks=True, copy_function=os.link, ignore=_PACKAGING)
        patches = [patch for patch in apply_series(patched, original) if patch.functions]
        for large in without:
            shutil.rmtree(original / large)
        shutil.rmtree(tree, ignore_errors=True)
        original.rename(tree)
    return [patch._asdict() for patch in patches if all((tree / file).exists() for file, _, _ in patch.functions)]


def _select(row: dict[str, str], patches: list[Json]) -> list[Json]:
    """Keep the small patches that have a description of their own, and of those a fixed sample."""
    tasks = sorted(_described(row, patches), key=lambda task: task["fields"]["id"])
    titles = Counter(task["subject"] or task["report"] for task in tasks)
    return [task for task in tasks if titles[task["subject"] or task["report"]] == 1][:MOST_TASKS_PER_TREE]


def _described(row: dict[str, str], patches: list[Json]) -> Iterator[Json]:
    for patch in patches:
        description = describe(patch["text"])
        if any(description) and len(patch["functions"]) <= MOST_FUNCTIONS:
            fields = {
                "id": hashlib.sha256(f"{row['package']}/{patch['name']}".encode()).hexdigest()[:12],
                "tree": row["package"],
                "language": LANGUAGES[Path(patch["functions"][0][0]).suffix],
                "functions": patch["functions"],
                "heldOut": row["use"] == "held out",
            }
            yield {"fields": fields, "subject": description.subject, "report": description.report}
