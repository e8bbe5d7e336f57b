"""Renders the matching lines of a search, under the ids of their symbols."""

from collections import Counter
from collections.abc import Iterator

from satori.api.line_replies import LinesReply
from satori.core.wording import count, fitting
from satori.frontends.render.roots import rooted
from satori.frontends.render.style import Json, Style

_LAST_LINE_CHARS = 40  # Besides its call.


def lines_json(reply: LinesReply) -> Json:
    reasons = Counter([*reply.outside.unread.values(), *reply.outside.withheld.values()])
    return {
        "matches": rooted(reply.header, reply.matches),
        "matchCount": reply.match_count,
        "fileCount": reply.file_count,
        "unsearched": dict(reasons),
    }


def lines_text(reply: LinesReply, style: Style, budget: int) -> list[str]:
    if not reply.match_count:
        return ["No matches." if reply.is_whole else "No matches in the files that were searched."]
    offset = reply.page.offset
    where = f" of {reply.place.within}" if reply.place.within and not reply.place.repos else ""
    title = f"{count(reply.match_count, 'line')} in {count(reply.file_count, 'file')}{where}"
    title += f", after the first {offset:,}:" if offset else ":"
    # A query can be as long as a reply, and some lines must still be shown.
    kept_free = min(len(style.spell(reply.call_from(reply.match_count))) + _LAST_LINE_CHARS, budget // 2)
    blocks = fitting(_blocks(reply), budget - len(title) - kept_free)
    end = offset + len(blocks)
    if end == reply.match_count:
        return [title, *blocks]
    call = style.spell(reply.call_from(end))
    if len(call) + _LAST_LINE_CHARS > kept_free:
        call = f"repeat the call with {style.argument('offset')} {end}."
    return [title, *blocks, f"{reply.match_count - end:,} more: {call}"]


def _blocks(reply: LinesReply) -> Iterator[str]:
    """Yield a block for each line, which starts with its symbol's id if the line before had another."""
    previous = ""
    for match in reply.matches:
        line = f"  {match.line}: {match.text.strip()}".rstrip()
        if match.symbol_id == previous:
            yield line
        elif match.not_indexed:
            yield f"{match.file} (not indexed: {match.not_indexed})\n{line}"
        else:
            yield f"{match.symbol_id}\n{line}"
        previous = match.symbol_id
