from satori.extract.facts import NO_SYMBOL, Symbol
from satori.languages import load_language
from satori.tools.call import Call
from satori.tools.files import OpenFile, check_range, open_file, outline_line
from satori.tools.text import LAST_LINE_CHARS, count, fitting
from satori.tools.tool import MAX_LINE, EndLine, FileArgument, PathArgument, Reply, Request, Shown, StartLine, Tool


class Outline(Request):
    file: FileArgument = ""
    start_line: StartLine | None = None
    end_line: EndLine | None = None
    path: PathArgument = "."


def handle(call: Call, request: Outline) -> Reply:
    check_range(request.start_line, request.end_line)
    call.locate(request.path)
    file = open_file(call, request.file)
    start, end = request.start_line or 1, request.end_line or MAX_LINE
    symbols = [symbol for symbol in file.symbols if symbol.end_line >= start and symbol.start_line <= end]
    fields = {"file": file.path, "language": file.language, "symbols": [file.describe(symbol) for symbol in symbols]}

    def text(budget: int) -> list[str]:
        head = f"{file.path} ({file.language}, {count(len(file.lines), 'line')})"
        if not symbols:
            why = (
                "No definitions here."
                if load_language(file.language).has_outlines
                else "This language has no outlines."
            )
            return [head, f"{why} Read it with {call.recommend('read_file', file=file.path)}"]
        budget -= LAST_LINE_CHARS + 2 * len(head)
        lines = fitting((outline_line(file, symbol) for symbol in symbols), budget)
        if len(lines) < len(symbols) and not request.start_line and (overview := _overview(file, symbols, budget)):
            step = call.recommend("file_outline", file=file.path, startLine=1)
            return [
                head,
                *overview,
                f"{len(symbols) - len(overview)} lesser ones are left out. For all, in parts: {step}",
            ]
        if len(lines) < len(symbols):
            last = {"endLine": request.end_line} if request.end_line else {}
            resume = symbols[len(lines)].start_line
            # One line can hold more definitions than fit; only JSON gets past that.
            more = {"startLine": resume} | last | ({"format": "json"} if resume <= start else {})
            lines.append(f"{len(symbols) - len(lines)} more: {call.recommend('file_outline', file=file.path, **more)}")
        return [head, *lines]

    return Reply(fields, text, shown=[Shown(file.path, start, end, file.path)])


def _overview(file: OpenFile, symbols: list[Symbol], budget: int) -> list[str]:
    """The main definitions of a file that has too many, if those fit: a map of all of it beats all of its start."""
    main = [symbol for symbol in symbols if symbol.kind not in ("field", "constant", "macro") and not symbol.prototype]
    for chosen in (main, [symbol for symbol in main if symbol.parent == NO_SYMBOL]):
        if len(lines := fitting((outline_line(file, symbol) for symbol in chosen), budget)) == len(chosen):
            return lines
    return []


TOOL = Tool(
    "file_outline",
    "Outline a file",
    "List a file's classes, functions and sections, nested, with signatures and line ranges. Much shorter than the "
    "file: use it to choose what to read.",
    Outline,
    handle,
)
