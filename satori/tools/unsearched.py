"""Words what a search found, and did not look at, outside the index."""

from collections import Counter
from collections.abc import Collection

from satori.search.query import Query
from satori.search.ranking import Options
from satori.search.unindexed import Match, Unindexed, left_out_for_content, unindexed
from satori.source.reasons import Skip
from satori.store.snapshot import Snapshot
from satori.tools.call import Call
from satori.tools.text import count, fitting
from satori.tools.tool import Fields

_NAMED, _CONSIDERED = 3, 50
_MAX_PATH_CHARS = 100
_FOR_GOOD = ("secret", "notes", "symlink", "too_large")  # No setting brings these into the index.


def look_outside(call: Call, snapshot: Snapshot, query: Query, options: Options) -> Unindexed:
    """Search or count what is not indexed, and warn of what was not searched."""
    view = call.opened.writer.view() if call.opened else None
    if view is None:  # The reply is STALE too.
        call.warn("NOT_SEARCHED", "Only indexed files were searched. Repeat the call to learn of the others.")
        return Unindexed()
    left_out = {**view.listing.left_out, **snapshot.derived(left_out_for_content)}
    found = unindexed(call.root, left_out, query, options)
    if not query.must and call.within in left_out:  # NO_FILES says why.
        return found
    sentences = [_about_unread(found, query)] if found.unread else []
    if found.withheld:
        sentences.append(_about_withheld(call, found))
    if sentences and (named := _named_by(query, found)):
        sentences = [f"{named[0]} is not indexed: {Skip(named[1]).explain()}."]
    if sentences:
        call.warn("NOT_SEARCHED", " ".join(sentences))
    return found


def _named_by(query: Query, found: Unindexed) -> tuple[str, str] | None:
    """Find the left-out entry that the query is the path of, with its reason."""
    wanted = f"/{query.text.removeprefix('./').rstrip('/')}"
    if query.must or wanted == "/":
        return None
    for path, reason in (found.unread | found.withheld).items():
        if f"{wanted}/".startswith(f"/{path}") if path[-1] == "/" else f"/{path}".endswith(wanted):
            return path, reason
    return None


def _about_unread(found: Unindexed, query: Query) -> str:
    if not query.must:
        way = 'For an exact text in them, search must:"TEXT" files:all.'
    elif not query.all_files:
        way = "Add files:all to the query to search them."
    else:
        way = "They are past the limit of one search: narrow it with path:."
    return f"Not indexed: {_some(found.unread, {})}. {way}"


def _about_withheld(call: Call, found: Unindexed) -> str:
    sentence = f"Never searched: {_some(found.withheld, found.withheld)}."
    liftable = [path for path, reason in found.withheld.items() if reason not in _FOR_GOOD]
    if not liftable:
        return sentence
    step = call.spell("manage_index", action="status", file=_plainest(liftable, 1)[0], **call.place)
    return f"{sentence} For the rule and how to lift it: {step}"


def _some(paths: Collection[str], reasons: dict[str, str]) -> str:
    folders = [path for path in paths if path[-1] == "/"]
    files = [path for path in paths if path[-1] != "/"]
    named_folders = _plainest(folders, _NAMED)
    named_files = _plainest(files, _NAMED - len(named_folders))
    names = []
    for path in named_folders + named_files:
        short = path if len(path) <= _MAX_PATH_CHARS else f"…{path[-_MAX_PATH_CHARS:]}"
        names.append(f"{short} ({reasons[path]})" if path in reasons else short)
    rest = {"folder": len(folders) - len(named_folders), "file": len(files) - len(named_files)}
    more = " and ".join(count(number, f"more {noun}") for noun, number in rest.items() if number)
    return ", ".join(names) + (f", {more}" if more else "")


def _plainest(paths: list[str], number: int) -> list[str]:
    """Choose short paths, and hidden ones last."""
    shortest = sorted(paths, key=len)[:_CONSIDERED]
    return sorted(shortest, key=lambda path: path[0] == ".")[:number]


def is_whole(found: Unindexed | None) -> bool:
    """Tell whether the index's answer is all that there is to say."""
    return found is None or not (found.matches or found.unread or found.withheld)


def outside_fields(found: Unindexed | None, limit: int) -> Fields:
    if found is None:
        return {}
    not_searched = Counter((*found.unread.values(), *found.withheld.values()))
    fields = {"matches": found.matches[:limit], "matchCount": len(found.matches), "notSearched": dict(not_searched)}
    return {"unindexed": fields}


def match_lines(call: Call, found: Unindexed | None, limit: int, budget: int) -> list[str]:
    """List the matching files that are not indexed."""
    if found is None or not found.matches:
        return []
    head = f"In {count(len(found.matches), 'file')} not indexed (read_file does not serve these):"
    option = "--disclosure-limit" if call.session.command_line else "`disclosureLimit`"
    lines = fitting(map(_match_line, found.matches[:limit]), budget)
    if rest := len(found.matches) - len(lines):
        remedy = f"raise {option}, or narrow" if len(lines) == limit else "narrow"
        lines.append(f"{rest} more: {remedy} the query with path:.")
    return [head, *lines]


def warn_of_matches(call: Call, found: Unindexed | None) -> None:
    """Name the matching files that are not indexed, in a reply that has no place to list them."""
    if found and found.matches:
        files = _some([match.file for match in found.matches], {})
        call.warn("UNINDEXED_MATCH", f"The text is in files that are not indexed: {files}. A search lists the lines.")


def _match_line(match: Match) -> str:
    more = match.line_count - len(match.lines)
    return f"{match.file}:{','.join(map(str, match.lines))}{f' and {more} more' if more else ''} ({match.reason})"
