"""Reads a symbol or some lines, and outlines a file. Both see the file as it is now, whatever the index has."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from satori.api.actor import Actor, Permission
from satori.api.commits import LineHistory
from satori.api.files import Files, files_of
from satori.api.leads import Leads
from satori.api.mentions import Shown, mention_notes
from satori.api.replies import Reply
from satori.api.repos import locate_with
from satori.api.requests import MAX_LINE, EndLine, FileArgument, PackageArgument, PathArgument, Request, StartLine
from satori.api.routes import full_symbols
from satori.api.symbols import Located, find_symbol
from satori.api.targets import parse_range
from satori.api.workspace import Workspace
from satori.core.errors import Invalid
from satori.core.ids import Lines, SymbolId
from satori.core.wording import count
from satori.extract.facts import Symbol
from satori.languages import load_language
from satori.source.secrets import MASK

MAX_SOURCE_CHARS = 50_000  # In one reply, which always holds at least one whole line.
MAX_COMMITS = 200
_UNCUT_TEXT_CHARS = 7000  # A text reply has room for this much beside its warnings.
_LINE_NUMBER_CHARS = 6

_SYMBOL = "An id from a result (shop/cart.py::Cart.total), a name (Cart.total), or a place (shop/cart.py:41)."


class ReadRequest(Request):
    symbol: Annotated[str, Meta(max_length=12_000, description=_SYMBOL)] = ""
    file: FileArgument = ""
    start_line: StartLine | None = None
    end_line: EndLine | None = None
    history: Annotated[int, Meta(ge=0, le=MAX_COMMITS, description="List this many commits that touched it.")] = 0
    path: PathArgument = "."
    package: PackageArgument = ""


class ReadReply(Reply):
    symbol_id: SymbolId  # A file's own, if lines were asked for.
    wanted: Lines
    lines: list[str]  # From the start of `wanted`, as far as the limit allows.
    total_lines: int
    symbols: list[Symbol]  # All of the file's, if so much was wanted that a reply may have to outline the rest.
    history: LineHistory | None = None

    @property
    def last_line(self) -> int:
        return self.wanted.start + len(self.lines) - 1

    @property
    def is_truncated(self) -> bool:
        return self.last_line < self.wanted.end


class OutlineRequest(Request):
    file: FileArgument = ""
    start_line: StartLine | None = None
    end_line: EndLine | None = None
    path: PathArgument = "."
    package: PackageArgument = ""


class OutlineReply(Reply):
    request: OutlineRequest
    file: str
    language: str
    has_outlines: bool  # Of its language.
    total_lines: int
    symbols: list[Symbol]  # All of the file's, since each names its parent by position.
    in_range: list[Symbol]


def read_file(workspace: Workspace, actor: Actor, request: ReadRequest) -> ReadReply:
    actor.require(Permission.READ)
    field = "file" if request.file else "symbol"

    def ask(package: str, written: str) -> ReadReply:
        return _read(workspace, actor, replace(request, package=package, **{field: written}))

    leads = Leads(workspace, actor, request.path, request.package, request.file or request.symbol)
    return leads.answer(ask, lambda reply: reply.symbol_id, by_name=not request.file)


def _read(workspace: Workspace, actor: Actor, request: ReadRequest) -> ReadReply:
    with locate_with(actor, request.path, (), request.file or request.symbol, request.package) as header:
        place = header.place
        assert place
        if request.history and place.installed:
            raise Invalid("An installed package has no commits. Drop `history`.")
        files = files_of(workspace, actor, place, header)
        if span := parse_range(request.symbol or request.file, files.is_file):
            request = replace(request, symbol="", file=span.file, start_line=span.start, end_line=span.end)
        found = _find(files, request)
        if found.symbol:  # Other gaps in the outline do not matter.
            header.withdraw("PARSE_INCOMPLETE")

        all_lines = found.file.lines
        wanted = _wanted(found, request, len(all_lines))
        symbols = found.file.symbols if _may_be_cut(all_lines[wanted.start - 1 : wanted.end], request) else []
        kept = _within_limit(all_lines[wanted.start - 1 : wanted.end])
        if any(MASK in line for line in kept):
            header.warn("SECRET_MASKED", f"Each {MASK}… stands for a key or token. Never write it back into the file.")
        reply = ReadReply(header, found.id, wanted, kept, len(all_lines), symbols)
        if reply.is_truncated:
            rest = {"startLine": reply.last_line + 1, "endLine": wanted.end}
            header.next_call = place.call("read_file", file=found.file.path, **rest, format="json")

        if request.history:
            from satori.api.line_history import line_history

            reply.history = line_history(workspace, actor, header, found, wanted, request.history)

        header.warn_of_guesses(files.guessed_encodings)
        shown = Shown(found.file.path, Lines(wanted.start, max(wanted)), found.id)
        mention_notes(workspace, actor, request, header, [shown], files.last_view)
        return reply


def file_outline(workspace: Workspace, actor: Actor, request: OutlineRequest) -> OutlineReply:
    actor.require(Permission.READ)
    _check_range(request.start_line, request.end_line)

    def ask(package: str, file: str) -> OutlineReply:
        return _outline(workspace, actor, replace(request, package=package, file=file))

    return Leads(workspace, actor, request.path, request.package, request.file).answer(ask, None, by_name=False)


def _outline(workspace: Workspace, actor: Actor, request: OutlineRequest) -> OutlineReply:
    with locate_with(actor, request.path, (), request.file, request.package) as header:
        assert header.place
        files = files_of(workspace, actor, header.place, header)
        file = files.open(request.file)
        wanted = Lines(request.start_line or 1, request.end_line or MAX_LINE)
        in_range = [each for each in file.symbols if each.end_line >= wanted.start and each.start_line <= wanted.end]
        if any(each.kind == "route" for each in in_range):  # Other files give them their prefixes.
            in_range = full_symbols(files, header, file.path, in_range)
        header.warn_of_guesses(files.guessed_encodings)
        mention_notes(workspace, actor, request, header, [Shown(file.path, wanted, file.path)], None)
        has_outlines = load_language(file.language).has_outlines
        return OutlineReply(
            header, request, file.path, file.language, has_outlines, len(file.lines), file.symbols, in_range
        )


def _find(files: Files, request: ReadRequest) -> Located:
    _check_range(request.start_line, request.end_line)
    if not request.symbol:
        return Located(files.open(request.file), None)
    if request.start_line or request.end_line:
        raise Invalid("`symbol` has its own lines. Drop `startLine` and `endLine`, or give `file` instead.")
    return find_symbol(files, request.symbol, request.file)


def _check_range(start: int | None, end: int | None) -> None:
    if start and end and end < start:
        raise Invalid(f"`endLine` {end} is before `startLine` {start}. Swap them.")


def _wanted(found: Located, request: ReadRequest, total: int) -> Lines:
    start = found.symbol.start_line if found.symbol else request.start_line or 1
    end = found.symbol.end_line if found.symbol else request.end_line or total
    if start > max(1, total):
        raise Invalid(f"{found.file.path} has {count(total, 'line')}. Give a `startLine` within it.")
    return Lines(start, min(end, total))


def _may_be_cut(lines: list[str], request: ReadRequest) -> bool:
    """Say whether the reply may need an outline. A short one does not, and then the file need not be parsed."""
    size = sum(len(line) + 1 for line in lines)
    if request.is_for_reading:
        room = _UNCUT_TEXT_CHARS // 2 if request.history else _UNCUT_TEXT_CHARS
        return size + _LINE_NUMBER_CHARS * len(lines) > room
    return size > MAX_SOURCE_CHARS


def _within_limit(lines: list[str]) -> list[str]:
    size = 0
    for position, line in enumerate(lines):
        size += len(line) + 1
        if size > MAX_SOURCE_CHARS:
            return lines[: max(1, position)]
    return lines
