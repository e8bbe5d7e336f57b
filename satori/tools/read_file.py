from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from satori.core.errors import Invalid
from satori.extract.facts import NO_SYMBOL, Symbol
from satori.source.secrets import MASK
from satori.tools.call import Call
from satori.tools.files import OpenFile, check_range, open_file, outline_line
from satori.tools.symbols import find_span, find_symbol
from satori.tools.text import LAST_LINE_CHARS, count, fitting
from satori.tools.tool import EndLine, Fields, FileArgument, PathArgument, Reply, Request, Shown, StartLine, Tool

MAX_JSON_CHARS = 50_000  # Of source in one JSON reply, which always holds at least one whole line.
_OUTLINE_SHARE = 0.25  # Of a text reply that cannot show the whole range.

_SYMBOL = "An id from a result (shop/cart.py::Cart.total), a name (Cart.total), or a place (shop/cart.py:41)."


class Read(Request):
    symbol: Annotated[str, Meta(max_length=12_000, description=_SYMBOL)] = ""
    file: FileArgument = ""
    start_line: StartLine | None = None
    end_line: EndLine | None = None
    path: PathArgument = "."


def handle(call: Call, request: Read) -> Reply:
    call.locate(request.path)
    if span := find_span(call, request.symbol or request.file):
        request = replace(request, symbol="", file=span[0], start_line=span[1], end_line=span[2])
    check_range(request.start_line, request.end_line)
    if request.symbol and (request.start_line or request.end_line):
        raise Invalid("`symbol` has its own lines. Drop `startLine` and `endLine`, or give `file` instead.")
    symbol = None
    if request.symbol:
        file, symbol = find_symbol(call, request.symbol, request.file)
    else:
        file = open_file(call, request.file)
    if symbol:  # It was found, so other gaps in the outline do not matter.
        call.warnings = [warning for warning in call.warnings if warning["code"] != "PARSE_INCOMPLETE"]
    lines = file.lines
    start, end = (symbol.start_line, symbol.end_line) if symbol else (request.start_line or 1, request.end_line)
    if start > max(1, len(lines)):
        raise Invalid(f"{file.path} has {count(len(lines), 'line')}. Give a `startLine` within it.")
    end = min(end or len(lines), len(lines))
    title = f"{file.path}::{symbol.qualified}" if symbol else file.path
    wanted = lines[start - 1 : end]

    kept = _within(wanted, MAX_JSON_CHARS)
    last = start + len(kept) - 1
    if any(MASK in line for line in kept):
        call.warn("SECRET_MASKED", f"Each {MASK}… stands for a key or token. Never write it back into the file.")
    fields: Fields = {"file": file.path, "startLine": start, "endLine": last, "text": "\n".join(kept)}
    fields |= {"truncated": last < end, "totalLines": len(lines)} | ({"symbolId": title} if symbol else {})
    if last < end and request.format == "json":
        fields["symbols"] = [file.describe(inner) for inner in _inside(file, start, end)]
        call.recommend("read_file", file=file.path, startLine=last + 1, endLine=end, format="json")

    def text(budget: int) -> list[str]:
        head = f"{title} ({start}-{end} of {count(len(lines), 'line')})" if lines else f"{title} is empty."
        numbered = [f"{number}\t{line}" for number, line in enumerate(kept, start)]
        budget -= len(head) + 1
        if len(shown := fitting(numbered, budget)) == len(wanted):
            return [head, *shown]
        head = f"{title} (the start of {start}-{end})"
        return [head, *_beginning(call, file, numbered, start, end, budget - LAST_LINE_CHARS - 2 * len(file.path))]

    return Reply(fields, text, shown=[Shown(file.path, start, max(start, end), title)])


def _within(lines: list[str], budget: int) -> list[str]:
    for at, line in enumerate(lines):
        if (budget := budget - len(line) - 1) < 0:
            return lines[: max(1, at)]
    return lines


def _inside(file: OpenFile, start: int, end: int) -> list[Symbol]:
    return [symbol for symbol in file.symbols if start <= symbol.start_line <= end]


def _beginning(call: Call, file: OpenFile, numbered: list[str], start: int, end: int, budget: int) -> list[str]:
    """What fits of the range, the outline of the rest, and the call that goes on."""
    outline_budget = int(budget * _OUTLINE_SHARE) if _inside(file, start + 1, end) else 0
    shown = fitting(numbered, budget - outline_budget)
    if not shown:
        step = call.recommend("read_file", file=file.path, startLine=start, endLine=start, format="json")
        after = f" The next line is {start + 1}." if start < end else ""
        return [f"{numbered[0][: budget // 8]}…", f"Line {start} is too long to show.{after} Get it whole with {step}"]
    resume = start + len(shown)
    rest = _inside(file, resume, end)
    outline = fitting((outline_line(file, symbol) for symbol in rest), outline_budget)
    if len(outline) < len(rest):  # Better the top level of all of it than every level of some.
        top = [s for s in rest if s.parent == NO_SYMBOL or file.symbols[s.parent].start_line < resume]
        outline = fitting((outline_line(file, symbol) for symbol in top), outline_budget)
    if outline:
        part = f" ({len(outline)} of {len(rest)} definitions)" if len(outline) < len(rest) else ""
        outline.insert(0, f"Outline of the rest{part}:")
    step = call.recommend("read_file", file=file.path, startLine=resume, endLine=end)
    return [*shown, *outline, f"Lines {resume}-{end} are not shown: {step}"]


TOOL = Tool(
    "read_file",
    "Read a symbol or lines",
    "Read exactly one function or class (`symbol`), or lines of a `file`, numbered and as they are now. Cheaper than "
    "opening the whole file. A range too long to show comes with its outline.",
    Read,
    handle,
)
