"""Takes the diff of each git work tree in a view: that of one repository, or of several repositories and clones."""

import os
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from satori.api.replies import Header
from satori.api.view import RepoView
from satori.core.errors import SatoriError
from satori.index.past import Diff, WorkTree, diff_since
from satori.source.revisions import Base, find_base, is_under_git

_THREADS = 4  # They mostly wait for git.


class Compared(Struct):
    """What one work tree was compared with."""

    tree: WorkTree
    base: Base | None = None  # None if it was not compared.
    problem: SatoriError | None = None  # Why it was not, or why with HEAD and not with the request's `base`.
    has_changes: bool = False

    @property
    def is_loose(self) -> bool:
        """Say whether these are the files of a plain folder that lie beside its clones."""
        return bool(self.tree.inner) and self.base is None and not os.path.lexists(f"{self.tree.folder}/.git")


def diff_of(repo: RepoView, header: Header, revision: str, own_folder: str) -> tuple[Diff, list[Compared]]:
    """Join the diffs, with the paths of the view. The call fails only if no work tree has the revision."""
    trees = [(part, tree) for part in repo.repositories for tree in _work_trees(repo, part, header, own_folder)]
    if len(trees) == 1:
        results = [_compare(part, tree, revision) for part, tree in trees]
    else:
        with ThreadPoolExecutor(_THREADS) as pool:
            results = list(pool.map(lambda pair: _compare(pair[0], pair[1], revision), trees))
    compared = [each for each, _ in results]
    if compared and all(each.problem for each in compared):
        first = min(compared, key=lambda each: each.base is None)
        assert first.problem
        raise first.problem
    whole = Diff()
    for (part, _), (each, diff) in zip(trees, results, strict=True):
        whole.extend(diff, repo.prefix_of(part))
        _warn(each, header, is_alone=len(trees) == 1)
    return whole, compared


def _work_trees(repo: RepoView, part: RepoView, header: Header, own_folder: str) -> list[WorkTree]:
    """List those of one root that hold something of the folder that was asked about."""
    prefix = repo.prefix_of(part)
    within = own_folder if part.place == header.place else part.place.within
    wanted = f"{within}/" if within else ""
    tops = [top[len(prefix) :] for top in repo.snapshot.tops if top.startswith(prefix)]
    other_roots = [repo.prefix_of(other) for other in repo.parts]
    inner_roots = tuple(each for each in other_roots if each != prefix and each.startswith(prefix))
    trees = []
    for top in ("", *part.snapshot.tops):
        inner = tuple(each for each in tops if each != top and each.startswith(top))
        is_wanted = top.startswith(wanted) or (wanted.startswith(top) and not wanted.startswith(inner))
        if is_wanted and not (prefix + top).startswith(inner_roots):
            trees.append(WorkTree(part.place.root, top, within, inner))
    return [tree for tree in trees if tree.top or not _only_holds_clones(part, tree)]


def _only_holds_clones(part: RepoView, tree: WorkTree) -> bool:
    if not tree.inner or is_under_git(tree.folder):
        return False
    return all(path.startswith(tree.inner) for path in part.snapshot.paths(part.snapshot.live_files))


def _compare(part: RepoView, tree: WorkTree, revision: str) -> tuple[Compared, Diff]:
    """Where the revision is missing, what is not committed still counts."""
    problem = None
    try:
        try:
            base = find_base(tree.folder, revision)
        except SatoriError as error:
            problem = error
            base = find_base(tree.folder, "HEAD")
        diff = diff_since(tree, part.snapshot, base.commit)
    except SatoriError as error:
        return Compared(tree, None, problem or error), Diff()
    return Compared(tree, base, problem, bool(diff.code or diff.others or diff.unexamined)), diff


def _warn(compared: Compared, header: Header, is_alone: bool) -> None:
    folder = compared.tree.folder
    if compared.base and compared.base.caution:
        header.warn("BASE_DIVERGED", compared.base.caution if is_alone else f"{folder}: {compared.base.caution}")
    elif compared.base is None and not compared.is_loose:
        header.warn("NOT_COMPARED", f"Changes in {folder} are not in this answer. {compared.problem}")
