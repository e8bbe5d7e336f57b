"""Renders a bundle or a map. The API has worded the items already, so this adds the line on what was left out."""

import math

from msgspec.structs import replace

from satori.api.context import CHARS_PER_TOKEN, BundleReply, MapReply
from satori.api.replies import warning_lines
from satori.core.printable import printable
from satori.core.wording import count, size_of
from satori.frontends.render.roots import rooted
from satori.frontends.render.search import frames_json
from satori.frontends.render.style import Json, Style


def context_json(reply: BundleReply | MapReply, style: Style) -> Json:
    warnings_size = size_of(warning_lines(reply.header.warnings, reply.max_chars))
    size = warnings_size + size_of(context_text(reply, style, reply.max_chars - warnings_size))
    fields: Json = {"items": rooted(reply.header, reply.items), "tokens": math.ceil(size / CHARS_PER_TOKEN)}
    if isinstance(reply, MapReply):
        folders = [replace(each, purpose_file=reply.header.split(each.purpose_file)[1]) for each in reply.folders]
        return fields | {"folders": folders, "omittedCount": sum(reply.omitted.values())}
    return fields | {"omittedCount": reply.omitted_count} | frames_json(reply.frames)


def context_text(reply: BundleReply | MapReply, style: Style, budget: int) -> list[str]:
    """End with the fullest wording of what was left out that still fits."""
    more = f"Raise {style.argument('maxTokens')}"
    endings = _map_endings(reply, more) if isinstance(reply, MapReply) else _bundle_endings(reply, style, more)
    lines = reply.lines
    if isinstance(reply, BundleReply) and reply.frames and reply.frame_chars:
        lines = [*reply.frames.lines(style.spell, reply.frame_chars), *lines]
    room = budget - size_of(lines)
    fitting_endings = [ending for ending in map(printable, endings) if len(ending) < room]
    return lines + fitting_endings[:1]


def _bundle_endings(reply: BundleReply, style: Style, more: str) -> list[str]:
    if not reply.has_matches:
        return ["No matches." if reply.is_whole else "No matches in indexed files."]
    parts = []
    if reply.cut_count:
        parts.append(f"the rest of {count(reply.cut_count, 'excerpt')}")
    if reply.omitted_count:
        results = count(reply.omitted_count, "weaker result")
        parts.append(f"at least {results}" if reply.may_omit_more else results)
    if reply.related_omitted_count:
        parts.append(count(reply.related_omitted_count, "related item"))
    if not parts:
        return []
    missing = f"Not shown: {', '.join(parts)}. {more}"
    endings = [f"{missing}.", f"Cut. {more}."]
    call = reply.header.next_call
    return [f"{missing}, or {style.spell(call)}", *endings] if call else endings


def _map_endings(reply: MapReply, more: str) -> list[str]:
    parts = [count(number, noun) for noun, number in reply.omitted.items() if number]
    if not parts:
        return []
    return [f"Not shown: {', '.join(parts)}. {more}, or map one folder with `path`.", f"Cut. {more}."]
