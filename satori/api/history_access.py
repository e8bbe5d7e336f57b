"""Reads the work tree for both operations on git's history, and words what git could not give them."""

import functools
from collections.abc import Callable

from satori.api.actor import Actor, Cancelled
from satori.api.replies import Place
from satori.api.workspace import Workspace
from satori.core.errors import SatoriError
from satori.history.versions import Version, Versions
from satori.index.wire import Outline
from satori.source.reading import SourceFile, read

SHALLOW = "This clone is shallow, so {}. Run `git fetch --unshallow` to get the rest."
LACKS_CONTENT = "This clone is partial or damaged: it lacks old files, and Satori never fetches. {}"


def work_tree_reader(
    workspace: Workspace, actor: Actor, place: Place, versions: Versions
) -> Callable[[str], Version | None]:
    """Return a function that reads a file as it is now, by its path from the top level. The index spares parsing it."""
    snapshot = workspace.repository(actor, place).snapshot

    @functools.cache
    def read_now(path: str) -> Version | None:
        from_root = versions.checkout.from_root(path)
        file = versions.admission.explain(from_root) if from_root else None
        if not isinstance(file, SourceFile):
            return None
        content = read(place.root, file)
        if content.skip:
            return None
        version = Version(versions, file, content.text)
        row = snapshot.live_row(file.path) if snapshot else None
        if snapshot and row is not None and snapshot.files.item("digest", row) == content.digest:
            version.parsed = Outline(snapshot.symbols_of(row), snapshot.files.string("problem", row))
        return version

    return read_now


def stop_if_cancelled(actor: Actor) -> None:
    if actor.cancelled.is_set():
        raise Cancelled


def git_failure(root: str, error: Exception) -> str:
    cause = str(error) if isinstance(error, SatoriError) else f"git failed ({error}). Make `git log` work in {root}."
    return f"The history cannot be read: {cause}"
