"""Renders references: by confidence and then by file, with the call that lists the rest."""

from collections import Counter
from collections.abc import Iterator

from satori.api.occurrences import ListedReference
from satori.api.references import ReferencesReply
from satori.core.wording import count, fitting, size_of
from satori.frontends.render.roots import rooted, rooted_id
from satori.frontends.render.style import LAST_LINE_CHARS, Json, Style

_MAX_TITLE_CHARS = 600
_HEADINGS = {
    "exact": "exact:",
    "likely": "likely:",
    "possible": "possible (by name alone, so read each):",
    "text": "text (the name outside code):",
    "other": "other (the same word, bound to something else):",
}


def references_json(reply: ReferencesReply, _style: Style) -> Json:
    fields: Json = rooted_id(reply.header, "symbolId", "symbolRoot", reply.symbol_id) if reply.symbol_id else {}
    if reply.unresolved_count:
        fields["unresolvedCount"] = reply.unresolved_count
    return fields | {
        "name": reply.name,
        "references": rooted(reply.header, reply.references),
        "counts": reply.counts,
        "otherCount": reply.other_count,
        "omittedCount": reply.count_after(len(reply.references)),
        "unsearched": reply.unsearched,
    }


def references_text(reply: ReferencesReply, style: Style, budget: int) -> list[str]:
    lines = [_title(reply)[:_MAX_TITLE_CHARS], _summary(reply)]
    closing = 2 * (LAST_LINE_CHARS + len(reply.symbol_id or reply.request.symbol))
    room = style.max_listing_chars if style.is_shell else budget - size_of(lines) - closing
    kept = fitting(reference_blocks(reply.references), room)
    return [*lines, *kept, *_what_is_missing(reply, len(kept), style)]


def reference_blocks(references: list[ListedReference]) -> Iterator[str]:
    """Yield one for each reference. It starts with the headings that differ from those of the one before."""
    last = None
    for each in references:
        lines = []
        if last is None or each.confidence != last.confidence:
            lines.append(_HEADINGS[each.confidence])
        if last is None or lines or each.file != last.file:
            lines.append(each.file)
            last = None
        line = f"  {each.line}:{each.column}"
        if each.role != "text":
            line += f" {each.role}"
        if each.alias:
            line += f" as {each.alias}"
        if each.symbol_id.qualified and (last is None or each.symbol_id != last.symbol_id):
            line += (
                f" {'of' if each.role in ('definition', 'override') else 'in'} {each.route or each.symbol_id.qualified}"
            )
        is_repeat = last is not None and (each.line, each.text) == (last.line, last.text)
        yield "\n".join([*lines, line if is_repeat else f"{line}  | {each.text}"])
        last = each


def _title(reply: ReferencesReply) -> str:
    if reply.symbol_id is None:
        return f"No symbol is known as {reply.request.symbol}, so these are all the uses of the word {reply.name}."
    return f"{reply.symbol_id}  ({reply.heading})" if reply.heading else reply.symbol_id


def _summary(reply: ReferencesReply) -> str:
    counts = Counter(reply.counts) - Counter(possible=reply.unresolved_count)
    counts += Counter({"not resolved yet": reply.unresolved_count})
    listed = [
        f"{number:,} {name}" for name, number in counts.items() if name != "other" or reply.request.include_others
    ]
    total = f"{_up_to(reply)}{count(reply.listed_count, 'reference')}"
    summary = f"{total}: {', '.join(listed)}" if listed else "No references"
    if offset := reply.request.offset:
        summary += f"; after the first {offset:,}" if reply.references else f"; there are none past {offset:,}"
    return f"{summary}."


def _what_is_missing(reply: ReferencesReply, shown: int, style: Style) -> Iterator[str]:
    if call := reply.call_for_others():
        yield f"The word is bound to something else in {count(reply.other_count, 'more place')}: {style.spell(call)}"
    if call := reply.call_for_more(shown):
        yield f"{_up_to(reply)}{count(reply.count_after(shown), 'more reference')}: {style.spell(call)}"


def _up_to(reply: ReferencesReply) -> str:
    """What is not resolved yet may turn out to mean something else."""
    return "Up to " if reply.unresolved_count else ""
