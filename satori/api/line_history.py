"""Lists the commits that touched a symbol or some lines."""

import os

from satori.api.actor import Actor
from satori.api.commits import CommitRecord, LineHistory
from satori.api.history_access import LACKS_CONTENT, SHALLOW, git_failure, stop_if_cancelled, work_tree_reader
from satori.api.replies import Header, Place
from satori.api.symbols import Located
from satori.api.workspace import Workspace
from satori.core.errors import SatoriError
from satori.core.ids import Lines
from satori.history import origins, tracing
from satori.history.checkout import Checkout, find_checkout
from satori.history.versions import Version, Versions
from satori.index.wire import Outline
from satori.source.git import GitFailed
from satori.source.reading import SourceFile

_GAPS: dict[tracing.Gap, str] = {
    "missing_content": LACKS_CONTENT.format("Older commits may be missing: `git log -p --follow FILE` fetches them."),
    "withheld": "Older commits may be missing: the file was then one that is not indexed, so it was not read.",
    "time": f"Older commits may be missing: the search ended after {tracing.MAX_SECONDS} s. `git log -L` goes on.",
}


def line_history(
    workspace: Workspace, actor: Actor, header: Header, found: Located, lines: Lines, wanted: int
) -> LineHistory:
    """List the latest commits that touched some lines. Where there is no history, a warning says why."""
    assert header.place
    root = header.place.root
    try:
        checkout = find_checkout(root, os.path.dirname(found.file.path))
        if checkout is None:
            header.warn("NO_HISTORY", f"{found.file.path} is not under git, so it has no commits.")
            return LineHistory(is_whole=False)
        if not checkout.head:
            header.warn("NO_HISTORY", "This branch has no commit yet.")
            return LineHistory(is_uncommitted=True, is_whole=False)
        trace = _trace(workspace, actor, header.place, checkout, found, lines, wanted)
    except (GitFailed, SatoriError) as error:
        header.warn("NO_HISTORY", git_failure(root, error))
        return LineHistory(is_whole=False)
    if checkout.boundary:
        is_cut = "shallow" in trace.gaps
        effect = "older commits that touched this are missing" if is_cut else "it has only the latest commits"
        header.warn("SHALLOW_CLONE", SHALLOW.format(effect))
    for gap in sorted(trace.gaps.intersection(_GAPS)):
        header.warn("HISTORY_PARTIAL", _GAPS[gap])
    commits = [CommitRecord(each.id, each.date, each.author, each.subject) for each in trace.commits]
    return LineHistory(commits, trace.has_more, trace.is_new or trace.is_edited, not trace.gaps)


def _trace(
    workspace: Workspace, actor: Actor, place: Place, checkout: Checkout, found: Located, lines: Lines, wanted: int
) -> tracing.Trace:
    versions = Versions(checkout, workspace.indexer.workers, workspace.histories.outlines)
    file = found.file
    text = "".join(f"{line}\n" for line in file.lines).encode()
    outline = Outline(file.symbols) if found.symbol else None
    version = Version(versions, SourceFile(file.path, file.language), text, outline)
    spot = origins.Spot(checkout.from_top(file.path), lines, found.symbol.name if found.symbol else "")
    tracer = tracing.Tracer(
        versions, work_tree_reader(workspace, actor, place, versions), lambda: stop_if_cancelled(actor)
    )
    return tracer.trace(origins.Located(spot, version), wanted)
