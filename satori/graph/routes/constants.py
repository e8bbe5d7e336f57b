"""Spells a path whose parts are constants.

A constant's value is read from its text when it is asked for, so files that only define one cost the index nothing.
"""

import re

from msgspec.structs import replace

from satori.extract.routes.facts import Name, Path, unknown
from satori.graph.files import ParsedFile
from satori.graph.routes.origins import Origins

_MAX_DEPTH = 8
_MAX_LENGTH = 1000
_DOTTED = r"[A-Za-z_]\w*+(?:(?:\.|::)\w++)*+"
_TERM = re.compile(rf"""\s*+(?:(?P<flag>[fr$@]?)(?P<quote>["'`])(?P<text>.*?)(?P=quote)|(?P<name>{_DOTTED}))""")
_KEY_END = r"""(?=["']?\s*[:=])"""
_BEFORE_VALUE = re.compile(r"""["']?(?:\s*:(?=\s*["'`])|[^=\n"'(]*+=>?)""")
_OPERATOR = re.compile(r"\s*+(?:\+|\.(?=[\s\"']))")
_END = re.compile(r"(?:\.freeze| as const)?[ \t\r]*+(?:$|[\n;,}#]|//)")
# Some languages read a constant into an ordinary string. Where there is no such constant, the text stays.
_EMBEDDED = re.compile(r"(\$[A-Z]\w*+|\$\{[A-Z][\w.]*+\})")
_PLACEHOLDERS = {
    "f": re.compile(r"(?<!\{)\{([^{}]++)\}"),
    "$": re.compile(r"(?<!\{)\{([^{}]++)\}"),
    "`": re.compile(r"\$\{([^{}]++)\}"),
}


def spelt(origins: Origins, path: Path, source: ParsedFile, depth: int = 0) -> str:
    """Return a path's text. A constant whose value cannot be known is marked."""
    return "".join(part if isinstance(part, str) else _value(origins, part, source, depth) for part in path)


def _value(origins: Origins, name: Name, source: ParsedFile, depth: int) -> str:
    place = place_of(origins, name, source) if depth < _MAX_DEPTH else None
    path = None if place is None else _assigned(*place)
    if place is None or path is None:
        return name.otherwise or unknown(name.dotted)
    return spelt(origins, path, place[0], depth + 1)[:_MAX_LENGTH]


def place_of(origins: Origins, name: Name, source: ParsedFile) -> tuple[ParsedFile, int] | None:
    """Return the file in which a constant is given its value, and the offset of the end of its name there.

    The entries of an object or an enum may be no symbols. They are looked for in the text of what holds them.
    """
    words = name.dotted.split(".")
    for count in range(len(words), 0, -1):
        symbol = origins.symbol(replace(name, dotted=".".join(words[:count])), source)
        if symbol is None:
            continue
        if count < len(words) and (name.otherwise or symbol.kind not in ("constant", "type")):
            return None
        text = symbol.source.text
        lines = text.split(b"\n", symbol.facts.end_line)[: symbol.facts.end_line]
        at, end = (sum(map(len, part)) + len(part) for part in (lines[: symbol.line - 1], lines))
        patterns = [rf"\b{re.escape(symbol.name)}\b", *(rf"\b{re.escape(key)}{_KEY_END}" for key in words[count:])]
        for pattern in patterns:
            found = re.compile(pattern.encode()).search(text, at, end)
            if found is None:
                return None
            at = found.end()
        return symbol.source, at
    return None


def _assigned(source: ParsedFile, start: int) -> Path | None:
    """Read the value after a constant's name, if it is made only of strings and other constants."""
    text = source.text[start : start + _MAX_LENGTH].decode(errors="replace")
    head = _BEFORE_VALUE.match(text)
    if head is None:
        return None
    at = start + len(head[0].encode())
    parts: list[str | Name] = []
    position = head.end()
    while term := _TERM.match(text, position):
        parts += _parts(term, at)
        operator = _OPERATOR.match(text, term.end())
        if operator is None:
            return tuple(parts) if _END.match(text, term.end()) else None
        position = operator.end()
    return None


def _parts(term: re.Match[str], at: int) -> list[str | Name]:
    if term["name"]:
        return [Name(term["name"].replace("::", "."), at)]
    placeholder = _PLACEHOLDERS.get(term["flag"] or term["quote"])
    if placeholder is None and (term["flag"] or term["quote"] == "'"):
        return [term["text"]]
    if placeholder is None:
        plain = enumerate(_EMBEDDED.split(term["text"].replace("\\\\", "\\")))
        return [Name(piece.strip("${}"), at, otherwise=piece) if odd % 2 else piece for odd, piece in plain]
    pieces = enumerate(placeholder.split(term["text"]))
    return [Name(piece, at) if odd % 2 else piece.replace("{{", "{").replace("}}", "}") for odd, piece in pieces]
