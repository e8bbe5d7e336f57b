"""Renders source and outlines."""

from satori.api.reading import OutlineReply, ReadReply
from satori.core.ids import SymbolId
from satori.core.wording import count, fitting, size_of
from satori.extract.facts import NO_SYMBOL, Symbol
from satori.frontends.render.history import line_history_json, line_history_text
from satori.frontends.render.style import LAST_LINE_CHARS, Json, Style

_OUTLINE_SHARE = 0.25  # Of a text reply that cannot show the whole range.
_LESSER_KINDS = ("field", "constant", "macro")


def read_json(reply: ReadReply, _style: Style) -> Json:
    file = reply.symbol_id.file
    fields: Json = {
        "file": file,
        "startLine": reply.wanted.start,
        "endLine": reply.last_line,
        "text": "\n".join(reply.lines),
        "truncated": reply.is_truncated,
        "totalLines": reply.total_lines,
    }
    if reply.symbol_id.qualified:
        fields["symbolId"] = reply.symbol_id
    if reply.is_truncated:
        fields["symbols"] = [_symbol_json(file, reply.symbols, each) for each in _from(reply, reply.wanted.start)]
    if reply.history:
        fields |= line_history_json(reply.history)
    return fields


def read_text(reply: ReadReply, style: Style, budget: int) -> list[str]:
    """The commits come first, since a reply's last line is its next step."""
    commits = line_history_text(reply.history, style, budget // 2) if reply.history else []
    return commits + _source_text(reply, style, budget - size_of(commits))


def _source_text(reply: ReadReply, style: Style, budget: int) -> list[str]:
    start, end = reply.wanted
    if not reply.total_lines:
        return [f"{reply.symbol_id} is empty."]
    title = f"{reply.symbol_id} ({start}-{end} of {count(reply.total_lines, 'line')})"
    numbered = [f"{number}\t{line}" for number, line in enumerate(reply.lines, start)]
    budget -= len(title) + 1
    shown = fitting(numbered, budget)
    if start + len(shown) > end:
        return [title, *shown]
    budget -= LAST_LINE_CHARS + 2 * len(reply.symbol_id.file)
    return [f"{reply.symbol_id} (the start of {start}-{end})", *_beginning(reply, style, numbered, budget)]


def outline_json(reply: OutlineReply, _style: Style) -> Json:
    symbols = [_symbol_json(reply.file, reply.symbols, symbol) for symbol in reply.in_range]
    return {"file": reply.file, "language": reply.language, "symbols": symbols}


def outline_text(reply: OutlineReply, style: Style, budget: int) -> list[str]:
    title = f"{reply.file} ({reply.language}, {count(reply.total_lines, 'line')})"
    symbols = reply.in_range
    if not symbols:
        why = "No definitions here." if reply.has_outlines else "This language has no outlines."
        return [title, f"{why} Read it with {style.spell(reply.place.call('read_file', file=reply.file))}"]
    budget -= LAST_LINE_CHARS + 2 * len(title)
    lines = _outline(reply.symbols, symbols, budget)
    if len(lines) == len(symbols):
        return [title, *lines]
    if not reply.request.start_line and (overview := _overview(reply, budget)):
        call = style.spell(reply.place.call("file_outline", file=reply.file, startLine=1))
        return [title, *overview, f"{len(symbols) - len(overview)} lesser ones are left out. For all, in parts: {call}"]
    resume = symbols[len(lines)].start_line
    args: Json = {"file": reply.file, "startLine": resume}
    if reply.request.end_line:
        args["endLine"] = reply.request.end_line
    if resume <= (reply.request.start_line or 1):  # One line can hold more definitions than fit.
        args["format"] = "json"
    return [title, *lines, f"{len(symbols) - len(lines)} more: {style.spell(reply.place.call('file_outline', **args))}"]


def _beginning(reply: ReadReply, style: Style, numbered: list[str], budget: int) -> list[str]:
    """Show what fits of the range, the outline of the rest, and the call that goes on."""
    file = reply.symbol_id.file
    start, end = reply.wanted
    outline_budget = int(budget * _OUTLINE_SHARE) if _from(reply, start + 1) else 0
    shown = fitting(numbered, budget - outline_budget)
    if not shown:
        call = style.spell(reply.place.call("read_file", file=file, startLine=start, endLine=start, format="json"))
        after = f" The next line is {start + 1}." if start < end else ""
        return [f"{numbered[0][: budget // 8]}…", f"Line {start} is too long to show.{after} Get it whole with {call}"]
    resume = start + len(shown)
    call = style.spell(reply.place.call("read_file", file=file, startLine=resume, endLine=end))
    return [*shown, *_outline_of_the_rest(reply, resume, outline_budget), f"Lines {resume}-{end} are not shown: {call}"]


def _outline_of_the_rest(reply: ReadReply, start: int, budget: int) -> list[str]:
    symbols = reply.symbols
    rest = _from(reply, start)
    lines = _outline(symbols, rest, budget)
    if len(lines) < len(rest):  # The top level of all of it says more than every level of some.
        top = [each for each in rest if each.parent == NO_SYMBOL or symbols[each.parent].start_line < start]
        lines = _outline(symbols, top, budget)
    part = f" ({len(lines)} of {len(rest)} definitions)" if len(lines) < len(rest) else ""
    return [f"Outline of the rest{part}:", *lines] if lines else []


def _from(reply: ReadReply, line: int) -> list[Symbol]:
    """Return the symbols that start between that line and the end of what was wanted."""
    return [symbol for symbol in reply.symbols if line <= symbol.start_line <= reply.wanted.end]


def _overview(reply: OutlineReply, budget: int) -> list[str]:
    """List only the main definitions, if those fit. A map of the whole file says more than all of its start."""
    main = [symbol for symbol in reply.in_range if symbol.kind not in _LESSER_KINDS and not symbol.prototype]
    for chosen in (main, [symbol for symbol in main if symbol.parent == NO_SYMBOL]):
        lines = _outline(reply.symbols, chosen, budget)
        if len(lines) == len(chosen):
            return lines
    return []


def _outline(all_symbols: list[Symbol], chosen: list[Symbol], budget: int) -> list[str]:
    return fitting((_outline_line(all_symbols, symbol) for symbol in chosen), budget)


def _outline_line(symbols: list[Symbol], symbol: Symbol) -> str:
    """Indent it under the definitions around it, and add its id where the signature does not make that plain."""
    depth = 0
    inner = symbol
    while inner.parent != NO_SYMBOL and _encloses(symbols[inner.parent], inner):
        depth += 1
        inner = symbols[inner.parent]
    around = f"{symbols[symbol.parent].qualified}." if depth else ""
    is_plain = symbol.qualified.startswith(around) and symbol.qualified.removeprefix(around) in symbol.signature
    lines = f"{symbol.start_line}-{symbol.end_line}" if symbol.end_line > symbol.start_line else symbol.start_line
    line = f"{'  ' * depth}{lines} {symbol.signature}"
    return line if is_plain else f"{line}  [{symbol.qualified}]"


def _encloses(outer: Symbol, inner: Symbol) -> bool:
    return outer.start_line <= inner.start_line and inner.end_line <= outer.end_line


def _symbol_json(file: str, symbols: list[Symbol], symbol: Symbol) -> Json:
    return {
        "symbolId": SymbolId(file, symbol.qualified),
        "name": symbol.name,
        "kind": symbol.kind,
        "signature": symbol.signature,
        "startLine": symbol.start_line,
        "endLine": symbol.end_line,
        "parent": None if symbol.parent == NO_SYMBOL else SymbolId(file, symbols[symbol.parent].qualified),
    }
