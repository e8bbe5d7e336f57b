"""Names the symbols that found commits touched, by the ids that those have today."""

import time
from collections.abc import Callable

from satori.api.actor import Actor
from satori.api.commits import FoundCommit
from satori.api.files import Files
from satori.api.history_access import LACKS_CONTENT, stop_if_cancelled, work_tree_reader
from satori.api.replies import Header, Place
from satori.api.workspace import Workspace
from satori.core.errors import NotReady
from satori.core.ids import SymbolId
from satori.extract.facts import unnumbered
from satori.history.checkout import Checkout
from satori.history.file_filter import FileFilter
from satori.history.today import Today
from satori.history.touched import Touched, edits_in, plan_for, read_ahead, touched_by
from satori.history.versions import Versions
from satori.history.wire import Hit
from satori.search.query.parsing import Query
from satori.store.terms import terms_of

# The limits on the old files that one search compares, to name symbols. They are shared among its commits.
MAX_COMPARED_BYTES = 12_000_000
COMPARING_SECONDS = 5
FOLLOWING_SECONDS = 5  # For finding where symbols are today.
MAX_SYMBOLS = 200  # For each commit.
MAX_SYMBOLS_OF_ONE = 5000  # For a commit that is asked for by its id.
_SYMBOLS_IN_TEXT = 6
# To find those symbols, a large commit's files are compared so many at a time.
_FILES_IN_TEXT = 2
_FILES_OF_THE_BEST_IN_TEXT = 16


def describe_commits(
    workspace: Workspace,
    actor: Actor,
    header: Header,
    checkout: Checkout,
    hits: list[Hit],
    query: Query,
    is_brief: bool,
) -> list[FoundCommit]:
    if not hits:
        return []
    place = header.place
    assert place
    versions = Versions(checkout, workspace.indexer.workers, workspace.histories.outlines)
    files = FileFilter(checkout, query, place.within)
    found = _touched(workspace, actor, versions, hits, files, query, is_brief)
    read_now = work_tree_reader(workspace, actor, place, versions)
    defining = _definers(Files(workspace, actor, place, header), checkout)
    today = Today(versions, read_now, defining, time.monotonic() + FOLLOWING_SECONDS)
    today.prepare(found)
    commits = [_record(hit, touched, today, checkout) for hit, touched in zip(hits, found, strict=True)]

    if any(each.lacks_content for each in found):
        remedy = "So some commits lack their symbols: `git show COMMIT` fetches what one needs."
        header.warn("HISTORY_PARTIAL", LACKS_CONTENT.format(remedy))
    elif len(hits) > 1 and (cut := next((each for each in found if each.unexamined), None)):
        call = place.call("search_codebase", query=cut.commit.id, scope="history", **narrowing(place))
        header.warn("HISTORY_PARTIAL", f"Some commits have files that were not compared. Ask for one: {call}", call)
    if today.has_given_up:
        header.warn("HISTORY_PARTIAL", "Some symbols that seem gone may have moved. Search for one commit's id.")
    return commits


def _touched(
    workspace: Workspace,
    actor: Actor,
    versions: Versions,
    hits: list[Hit],
    files: FileFilter,
    query: Query,
    is_brief: bool,
) -> list[Touched]:
    """Find the symbols that each commit touched, as many as the reply has room for."""
    deadline = time.monotonic() + COMPARING_SECONDS
    all_edits = edits_in(versions, [hit.commit for hit in hits])
    plans = [plan_for(versions, hit.commit, edits, files) for hit, edits in zip(hits, all_edits, strict=True)]
    terms = [{*query.terms, *terms_of(hit.commit.message).split()} for hit in hits]
    for rank, hit in enumerate(hits):
        if is_brief and not hit.is_named:
            step = _FILES_IN_TEXT if rank else _FILES_OF_THE_BEST_IN_TEXT
            plans[rank].settle_for(_SYMBOLS_IN_TEXT, step, files, terms[rank])
    read_ahead(versions, plans)
    usual = _SYMBOLS_IN_TEXT if is_brief else MAX_SYMBOLS
    found = []
    for rank, hit in enumerate(hits):
        stop_if_cancelled(actor)
        share = MAX_COMPARED_BYTES // (len(hits) if rank else min(2, len(hits)))  # The best one may take more.
        max_bytes = share if time.monotonic() < deadline else 0
        touched = touched_by(versions, workspace.histories.comparisons, plans[rank], max_bytes)
        touched.keep_likeliest(files, terms[rank], MAX_SYMBOLS_OF_ONE if hit.is_named else usual)
        found.append(touched)
    return found


def _record(hit: Hit, touched: Touched, today: Today, checkout: Checkout) -> FoundCommit:
    commit = hit.commit
    present: dict[SymbolId, None] = {}
    gone: dict[SymbolId, None] = {}
    for touch in touched.touches:
        if symbol_id := today.id_of(commit, touch):
            present[symbol_id] = None
        else:
            gone[SymbolId(touch.file.path, touch.symbol.qualified if touch.symbol else "")] = None
    gone_ids = [symbol_id for symbol_id in gone if symbol_id not in present]
    return FoundCommit(
        commit.id,
        commit.date,
        commit.author,
        commit.subject,
        [*present, *gone_ids],
        tuple(gone_ids),
        touched.omitted,
        hit.excerpt,
        is_merge=len(commit.parents) > 1,
        is_shallow_boundary=commit.id in checkout.boundary,
        unexamined_file_count=touched.unexamined + touched.passed_over,
        unindexed_file_count=touched.unindexed,
    )


def _definers(files: Files, checkout: Checkout) -> Callable[[str, str], list[str] | None]:
    """Return a function that lists the files with a symbol of some name, those with its qualified name first."""

    def files_defining(name: str, qualified: str) -> list[str] | None:
        try:
            snapshot = files.view().snapshot
        except NotReady:
            return None
        rows = snapshot.symbols_named(name).tolist()
        rows.sort(key=lambda row: unnumbered(snapshot.symbols.string("qualified", row)) != unnumbered(qualified))
        return list(dict.fromkeys(checkout.from_top(snapshot.path(snapshot.symbol_file(row))) for row in rows))

    return files_defining


def narrowing(place: Place) -> dict[str, object]:
    return {"path": f"{place.root}/{place.within}"} if place.within else {}
