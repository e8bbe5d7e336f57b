"""Renders search results."""

import json
from collections import Counter
from typing import TYPE_CHECKING

import msgspec

from satori.api.commits import HistoryReply
from satori.api.line_replies import LinesReply
from satori.api.pages import Hit, Page
from satori.api.search import SearchReply
from satori.core.wording import count, fitting, size_of
from satori.frontends.render.history import history_json, history_text
from satori.frontends.render.lines import lines_json, lines_text
from satori.frontends.render.roots import rooted
from satori.frontends.render.style import LAST_LINE_CHARS, MAX_REPLY_CHARS, Json, Style
from satori.search.unindexed import UnindexedMatch

if TYPE_CHECKING:
    from satori.api.lead_records import PackageFrames

_DEBUG_CHARS = 1500


def search_json(reply: SearchReply | HistoryReply | LinesReply, style: Style) -> Json:
    if isinstance(reply, HistoryReply):
        return history_json(reply)
    if isinstance(reply, LinesReply):
        return lines_json(reply)
    fields = page_json(reply.page, style)
    if outside := reply.outside:
        fields["unindexed"] = {
            "matches": rooted(reply.header, outside.matches[: reply.request.limit]),
            "matchCount": len(outside.matches),
            "notSearched": dict(Counter([*outside.unread.values(), *outside.withheld.values()])),
        }
    fields |= frames_json(reply.frames)
    if reply.request.include_result_index:
        index = ({"rank": rank, "symbolId": id} for rank, id in enumerate(reply.all_ids, 1))
        fields["resultIndex"] = rooted(reply.header, index)
    if reply.debug:
        fields["debug"] = reply.debug
    return fields


def frames_json(found: "PackageFrames | None") -> Json:
    return {"packageFrames": found.frames, "omittedPackageFrameCount": found.omitted_count} if found else {}


def page_json(page: Page, _style: Style) -> Json:
    return {
        "results": rooted(page.header, map(_hit_json, page.hits)),
        "continuation": {"handle": page.handle, "offset": page.end, "complete": page.end == page.total},
        "omittedBeyondLimitGroupCount": page.omitted,
    }


def search_text(reply: SearchReply | HistoryReply | LinesReply, style: Style, budget: int) -> list[str]:
    if isinstance(reply, HistoryReply):
        return history_text(reply, style, budget)
    if isinstance(reply, LinesReply):
        head = _narrowing_lines(reply) if reply.place.repos else []
        return head + lines_text(reply, style, budget - size_of(head))
    head = _narrowing_lines(reply)
    if reply.frames:
        head += [*reply.frames.lines(style.spell, budget // 4), "Results:"]
    if reply.debug:
        head.append(f"debug: {json.dumps(msgspec.to_builtins(reply.debug), ensure_ascii=False)}"[:_DEBUG_CHARS])
    if reply.all_ids:
        ids = fitting((f"{rank}. {id}" for rank, id in enumerate(reply.all_ids, 1)), budget // 2)
        head += [f"Index, {len(ids)} of {len(reply.all_ids)}:", *ids, ""]
    unindexed = _unindexed_lines(reply, style, budget // 3)
    indexed = page_text(reply.page, style, budget - size_of(head + unindexed))
    if unindexed and reply.page.total:  # A reply's last line is its next step.
        return [*head, *unindexed, "In indexed files:", *indexed]
    return head + indexed + unindexed


def search_chars(reply: SearchReply | HistoryReply | LinesReply, style: Style) -> int:
    return style.max_listing_chars if isinstance(reply, LinesReply) else MAX_REPLY_CHARS


def page_text(page: Page, style: Style, budget: int) -> list[str]:
    blocks = (_hit_text(rank, hit) for rank, hit in enumerate(page.hits, page.offset + 1))
    wider = style.spell(page.wider_call) if page.wider_call else ""
    if len(wider) > budget // 4:  # A very long query must not crowd out the results.
        wider = "raise it, or narrow the query."
    lines = fitting(blocks, budget - LAST_LINE_CHARS - len(wider))
    end = page.offset + len(lines)
    if end < page.total:
        lines.append(f"{page.total - end} more: {style.spell(page.call_from(end))}")
    elif page.omitted:
        lines.append(f"At least {page.omitted} more are past `limit`: {wider or 'narrow the query to see them.'}")
    where = "" if page.is_whole else " in indexed files"
    return lines or [f"No more results{where}." if page.total else f"No matches{where}."]


def _narrowing_lines(reply: SearchReply | LinesReply) -> list[str]:
    """Name the folders that stood for their repositories."""
    header = reply.header
    places = [place for place in (reply.place, *header.others) if not header.others or place.root in header.generations]
    folders = [f"{place.within} of {place.root}" for place in places if place.within]
    if 0 < len(folders) < len(places):
        folders.append("all of the others")
    return [f"In {', '.join(folders)}:"] if folders else []


def _hit_json(hit: Hit) -> Json:
    fields: Json = {
        "file": hit.file,
        "startLine": hit.locator.start,
        "endLine": hit.locator.end,
        "symbolId": hit.symbol_id,
        "name": hit.name,
        "kind": hit.kind,
        "language": hit.language,
        "score": hit.score,
        "preview": hit.preview,
    }
    if hit.source:
        fields["source"] = hit.source
    if hit.is_stale:
        fields["stale"] = True
    if hit.signals is not None:
        fields["signals"] = hit.signals
    return fields


def _hit_text(rank: int, hit: Hit) -> str:
    is_renamed = hit.kind == "route" and hit.name != hit.symbol_id.qualified  # Its id lacks other files' prefixes.
    kind = f"route {hit.name}" if is_renamed else hit.kind
    title = f"{rank}. {hit.symbol_id} ({kind}, {hit.locator.start}-{hit.locator.end})"
    if hit.is_stale:
        title += " [stale: the file has changed]"
    if hit.source:
        numbered = enumerate(hit.source.split("\n"), hit.locator.start)
        lines = [f"{title}, in full:", *(f"{number}: {line}".rstrip() for number, line in numbered)]
    else:
        lines = [title, *filter(None, hit.preview.split("\n"))]
    if hit.signals is not None:
        signals = ", ".join(f"{name} {value}" for name, value in hit.signals.items() if value)
        lines.append(f"score {hit.score}: {signals}")
    return "\n   ".join(lines)


def _unindexed_lines(reply: SearchReply, style: Style, budget: int) -> list[str]:
    """List the matching files that are not indexed."""
    matches = reply.outside.matches if reply.outside else []
    if not matches:
        return []
    limit = reply.request.disclosure_limit
    lines = fitting(map(_match_text, matches[:limit]), budget)
    if rest := len(matches) - len(lines):
        option = "--disclosure-limit" if style.is_shell else "`disclosureLimit`"
        remedy = f"raise {option}, or narrow" if len(lines) == limit else "narrow"
        lines.append(f"{rest} more: {remedy} the query with path:.")
    unserved = "" if reply.place.installed else " (read_file does not serve these)"
    return [f"In {count(len(matches), 'file')} not indexed{unserved}:", *lines]


def _match_text(match: UnindexedMatch) -> str:
    lines = ",".join(map(str, match.lines))
    if more := match.line_count - len(match.lines):
        lines += f" and {more} more"
    return f"{match.file}:{lines} ({match.reason})"
