"""Finds the folders of a repository that may have dependencies of their own."""

import os
from collections import deque

from satori.graph.file_index import FileIndex
from satori.languages import load_language
from satori.packages.manifests import Reads, remembered
from satori.packages.paths import ancestors, below
from satori.packages.records import Project
from satori.source.admission import Admission, Folder
from satori.store.snapshot import Snapshot

MAX_DEPTH = 4  # As in `clone/services/billing/api`. A request's own folder counts at any depth.
MAX_FOLDERS_LISTED = 2000

MANIFESTS = frozenset(
    """
    pyproject.toml setup.py setup.cfg requirements.txt Pipfile environment.yml environment.yaml package.json
    composer.json go.mod go.work Cargo.toml pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts
    """.split()  # noqa: SIM905
)
_NOT_PROJECTS = frozenset(("fixtures", "__fixtures__", "testdata"))  # Their manifests are the input of tests.
_NOT_OWN_CODE = _NOT_PROJECTS | {"node_modules", "vendor", "target"}
_MAX_FOLDERS_SAMPLED = 100


def folders_from(root: str, start: str, snapshot: Snapshot | None = None) -> tuple[str, ...]:
    """Return a folder and those above it, then those with a manifest: the ones below it first, and the upper first.

    A current `snapshot` of the root saves a walk.
    """
    if snapshot is None:
        found = _with_manifests(root)
    else:
        found = [os.path.join(root, *names) for names in snapshot.derived(_indexed_with_manifests)]
    others = sorted(found, key=lambda folder: not folder.startswith(f"{start}/"))
    return tuple(dict.fromkeys([*ancestors(start, root), *others]))


def _indexed_with_manifests(snapshot: Snapshot) -> list[tuple[str, ...]]:
    """Return each folder as the names that lead to it, in the order of a walk."""
    files = FileIndex(snapshot, "", load_language)
    folders = {tuple(path.split("/")[:-1]) for name in MANIFESTS for path in files.paths_called(name)}
    near = (names for names in folders if len(names) <= MAX_DEPTH and all(map(_may_be_project, names)))
    return sorted(near, key=lambda names: (len(names), names))


def _may_be_project(name: str) -> bool:
    return not name.startswith(".") and name not in _NOT_PROJECTS


def has_files(project: Project, *suffixes: str) -> bool:
    """Tell whether a project with no manifest has code in some language. It looks into the upper folders only."""
    return not _suffixes_below((*project.folders[:1], project.root)).isdisjoint(suffixes)


@remembered
def _suffixes_below(reads: Reads, tops: tuple[str, ...]) -> set[str]:
    folders = list(dict.fromkeys(tops))
    found = set()
    for folder in folders:  # It grows by those within each.
        for name in reads.names(folder):
            found.add(os.path.splitext(name)[1])
            may_enter = "." not in name and name not in _NOT_OWN_CODE and len(folders) < _MAX_FOLDERS_SAMPLED
            if may_enter and (inner := below(folder, name)) and os.path.isdir(inner):
                folders.append(inner)
    return found


@remembered
def _with_manifests(reads: Reads, root: str) -> list[str]:
    """Walk breadth first, through only the folders that the root's rules admit."""

    def record(folder: str) -> None:
        reads.record(folder)

    admission = Admission(root, record)
    waiting = deque([(admission.top(), 0)])
    found = []
    listed = 0
    while waiting:
        folder, depth = waiting.popleft()
        if not MANIFESTS.isdisjoint(folder.entries):
            found.append(folder.path[:-1])
        for name in {".gitignore", ".satoriignore"}.intersection(folder.entries):
            reads.record(folder.path + name)
        for name, entry in sorted(folder.entries.items()) if depth < MAX_DEPTH else ():
            if listed < MAX_FOLDERS_LISTED and _may_be_project(name) and entry.is_dir(follow_symlinks=False):
                listed += 1
                if isinstance(inner := admission.judge(folder, entry), Folder):
                    waiting.append((inner, depth + 1))
    reads.stamps |= admission.read_set.stamps
    return found
