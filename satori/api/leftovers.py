"""Reports what a diff's renames and deletions have left behind of the old names."""

import time

from msgspec import Struct
from msgspec.structs import astuple

from satori.api.occurrences import ListedReference, Outside, describe
from satori.api.replies import Header
from satori.api.view import RepoView
from satori.core.ids import SymbolId
from satori.core.wording import count
from satori.graph.graph import Graph
from satori.graph.impact.changes import Change, Comparison
from satori.graph.impact.leftovers import leftovers_of, lost_names

SECONDS = 3  # Past this, no further name is looked for, and the reply says so.


class Leftover(ListedReference, kw_only=True):
    name: str
    old_symbol_id: SymbolId


class LeftBehind(Struct):
    places: list[Leftover] = []  # At most the request's limit.
    count: int = 0
    by_name_alone: dict[str, int] = {}  # The other occurrences of old names that are common words, by name.


def left_behind(
    repo: RepoView,
    header: Header,
    graphs: tuple[Graph, Graph],
    comparison: Comparison,
    changes: list[Change],
    limit: int,
) -> LeftBehind:
    """`graphs` are the one from before the diff, and the present one."""
    before, now = graphs
    deadline = before.deadline = now.deadline = time.monotonic() + SECONDS
    report = LeftBehind()
    lost = lost_names(changes, comparison)
    while lost and time.monotonic() < deadline:
        gone, name, references, is_own_word, unlisted, tops = leftovers_of(lost[0], before, now, comparison)
        if time.monotonic() > deadline:  # Some of its places were not resolved.
            break
        del lost[0]
        room = max(0, limit - len(report.places))
        places = [describe(each, name) for each in references[:room]]
        report.count += len(references)
        if is_own_word:
            outside = Outside(repo, name, Header())
            if repo.snapshot.tops:
                related = [each for each in outside.listed(0, outside.count) if now.files.top_of(each.file) in tops]
                places += related[: room - len(places)]
                report.count += len(related)
            else:
                places += outside.listed(0, room - len(places))
                report.count += outside.count
        elif unlisted:
            report.by_name_alone[name] = unlisted
        report.places += (Leftover(*astuple(place), name=name, old_symbol_id=gone.id) for place in places)
    if lost:
        call = repo.place.call("find_references", symbol=lost[0].before.name if lost[0].before else "")
        message = f"{count(len(lost), 'old name')} went unchecked for leftovers after {SECONDS} s. For one: {call}"
        header.warn("GRAPH_PARTIAL", message, call)
    return report
