"""Finds the folders of a repository that may have dependencies of their own, without its index."""

from collections import deque

from satori.packages.manifests import Reads, remembered
from satori.packages.paths import ancestors
from satori.source.admission import Admission, Folder

MAX_DEPTH = 4  # As in `clone/services/billing/api`. A request's own folder counts at any depth.
MAX_FOLDERS_LISTED = 2000

MANIFESTS = frozenset(
    """
    pyproject.toml setup.py setup.cfg requirements.txt Pipfile environment.yml environment.yaml package.json
    composer.json go.mod go.work Cargo.toml pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts
    """.split()  # noqa: SIM905
)
_NOT_PROJECTS = frozenset(("fixtures", "__fixtures__", "testdata"))  # Their manifests are the input of tests.


def folders_from(root: str, start: str) -> tuple[str, ...]:
    """Return a folder and those above it, then those with a manifest: the ones below it first, and the upper first."""
    others = sorted(_with_manifests(root), key=lambda folder: not folder.startswith(f"{start}/"))
    return tuple(dict.fromkeys([*ancestors(start, root), *others]))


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
            may_be_project = not name.startswith(".") and name not in _NOT_PROJECTS
            if listed < MAX_FOLDERS_LISTED and may_be_project and entry.is_dir(follow_symlinks=False):
                listed += 1
                if isinstance(inner := admission.judge(folder, entry), Folder):
                    waiting.append((inner, depth + 1))
    reads.stamps |= admission.read_set.stamps
    return found
