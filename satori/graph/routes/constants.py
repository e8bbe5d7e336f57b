"""Spells a path whose parts are constants.

A constant's value is read from its text when it is asked for, so files that only define one cost the index nothing.
"""

import re

from satori.extract.routes.facts import Name, Path, unknown
from satori.graph.files import ParsedFile, Vertex
from satori.graph.routes.origins import Origins

_MAX_DEPTH = 8
_MAX_LENGTH = 1000
_DOTTED = r"[A-Za-z_]\w*+(?:(?:\.|::)\w++)*+"
_TERM = re.compile(rf"""\s*+(?:(?P<flag>[fr$@]?)(?P<quote>["'`])(?P<text>.*?)(?P=quote)|(?P<name>{_DOTTED}))""")
_OPERATOR = re.compile(r"\s*+(?:\+|\.(?=[\s\"']))")
_END = re.compile(r"(?:\.freeze| as const)?[ \t\r]*+(?:$|[\n;,}#]|//)")
_PLACEHOLDERS = {
    "f": re.compile(r"(?<!\{)\{([^{}]++)\}"),
    "$": re.compile(r"(?<!\{)\{([^{}]++)\}"),
    "`": re.compile(r"\$\{([^{}]++)\}"),
}


def spelt(origins: Origins, path: Path, source: ParsedFile, depth: int = 0) -> str:
    """Return a path's text. A constant whose value cannot be known is marked."""
    return "".join(part if isinstance(part, str) else _value(origins, part, source, depth) for part in path)


def _value(origins: Origins, name: Name, source: ParsedFile, depth: int) -> str:
    constant = origins.constant(name, source) if depth < _MAX_DEPTH else None
    path = None if constant is None else _assigned(constant)
    if constant is None or path is None:
        return name.otherwise or unknown(name.dotted)
    return spelt(origins, path, constant.source, depth + 1)[:_MAX_LENGTH]


def _assigned(constant: Vertex) -> Path | None:
    """Read a constant's value, if it is made only of strings and other constants."""
    whole = constant.source.text
    start = len(whole) - len(whole.split(b"\n", constant.line - 1)[-1])
    text = whole[start : start + _MAX_LENGTH].decode(errors="replace")
    name = re.escape(constant.name)
    head = re.match(rf"""[^\n]*?(?<!\w){name}\b["']?(?:\s*:(?=\s*["'`])|[^=\n"'(]*+=>?)""", text)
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
    if placeholder is None:
        return [term["text"]]
    pieces = enumerate(placeholder.split(term["text"]))
    return [Name(piece, at) if odd % 2 else piece.replace("{{", "{").replace("}}", "}") for odd, piece in pieces]
