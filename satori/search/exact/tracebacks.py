"""Reads the frames of a pasted traceback or compiler error. It knows their common shapes, not each runtime."""

import re

from msgspec import Struct

_MAX_LINE_CHARS = 2000

_PYTHON = re.compile(r'File "([^"]++)", line (\d{1,9})')
_PLACE = re.compile(
    r"(?<![\w@.+~/\\$\[\]-])((?:node:|[A-Za-z]:(?=[\\/]))?"
    r"(?:[\w@.+~/\\-]*+![\w!./-]{1,200}+(?=@v\d))?"  # Go's module cache spells a capital as `!a`.
    r"[\w@.+~/\\$\[\]-]*\.[A-Za-z]\w*+)"
    r"(?::(?:line )?|: ?[(\[]|[(\[]| on line |, line | (?=\d+:\d))(?!0x)(\d{1,9})(?:[:,]\d+)?"
)
_JVM = re.compile(r"\bat (?:\S*/)?((?:\w++\.)*)[\w$]++\.[^\s.(]++\($")
_NO_FILE = re.compile(r"\s*+at (?:[\w.@]*+/)*+(\w++\.[^\s(]++)\(")
_AFTER = re.compile(r"(?:, in |: ?in |: (?=(?:anonymous fn/\d in )?[A-Z][\w.]*+[?!]?/\d))(.*)")
_BEFORE = re.compile(r"\s*(?:at |#\d+ |\d+: )(?:\s*0x\w+ (?:in|-) )?(.*)")
_ARGUMENTS = re.compile(r"\((?!\*?\w+(?:\[[^\]]*\])?\)\.).*| \[as .*|(?<=\w)<[^<>]*>|\[[^\]]*\]|::h[0-9a-f]{16}")
_WORD = re.compile(r"[^\W\d]\w*+[?!]?")
_NO_NAME = re.compile(
    r"func\d+|[a-z]__\d\w*|at|in|async|new|block|levels|rescue|ensure|anonymous|lambda|closure|module|top|required|file"
    r"|(?:list|dict|set)comp|genexpr|MoveNext|c?ctor|(?:cl)?init|invoke(?:Suspend)?|fn|class|Object"
)
_OUTERMOST_FIRST = re.compile(r'most recent call last|File "[^"\n]+", line \d|\.py:\d+: in ')


class Frame(Struct):
    path: str  # Empty if it gives none.
    line: int
    names: list[str]  # Of its function and what holds that, innermost first.
    package: str | None = None  # On the JVM, where a frame has no folders.
    is_anonymous: bool = False  # Its `names` are only those of a receiver, as in `Server.<anonymous>`.


class Traceback(Struct):
    frames: list[Frame]  # Innermost first.
    rest: list[str]  # What the other lines say.


def read_traceback(text: str) -> Traceback:
    causes: list[list[Frame]] = [[]]
    includers: list[Frame] = []
    rest: list[str] = []
    above = ""
    for line in (line[:_MAX_LINE_CHARS] for line in text.split("\n")):
        if line.startswith("Caused by"):
            causes.append([])
        places = list(_PYTHON.finditer(line)) or list(_PLACE.finditer(line))
        for place in places:
            before, after = line[: place.start()], line[place.end() :]
            function = _function(before, after, above) if len(places) == 1 or place.re is _PYTHON else ""
            jvm = _JVM.search(before) if "/" not in place[1] else None
            frame = Frame(place[1], int(place[2]), _names(function), jvm[1].rstrip(".") if jvm else None)
            frame.is_anonymous = ".<anonymous>" in function or ".<computed>" in function
            (includers if "included from" in before else causes[-1]).append(frame)
            if not function and len(places) == 1:
                rest.append(f"{before} {after}".strip(" \t:()"))
            elif function == above and rest:
                rest.pop()
        if not places and (bare := _NO_FILE.match(line)):
            causes[-1].append(Frame("", 0, _names(bare[1])))
        elif not places:
            rest.append(line.strip())
        above = "" if places else line
    frames = [frame for cause in reversed(causes) for frame in cause]
    if _OUTERMOST_FIRST.search(text):
        frames.reverse()
    return Traceback(frames + includers, [line for line in rest if line])


def _names(function: str) -> list[str]:
    return [word for word in reversed(_WORD.findall(_ARGUMENTS.sub("", function))) if not _NO_NAME.fullmatch(word)]


def _function(before: str, after: str, above: str) -> str:
    """Return the text around a frame that names its function. PHP's frames name what they call, so they have none."""
    if found := _AFTER.match(after):
        return found[1]
    if (found := _BEFORE.match(before)) and found[1].strip():
        return found[1]
    is_go = before == "\t" or after.startswith(" +0x")
    is_rust = before.strip() == "at" and _BEFORE.match(above)
    return above if is_go or is_rust else ""
