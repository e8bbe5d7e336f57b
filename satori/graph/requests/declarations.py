"""Reads the request that an annotation declares, on a method of an interface that a library makes a client of."""

import re
from typing import NamedTuple

from satori.extract.expressions import last_name
from satori.graph.files import Site, Vertex
from satori.graph.requests.code import Arguments, Call, Code
from satori.graph.requests.methods import method_among
from satori.graph.requests.rules import VERB
from satori.graph.requests.texts import joined, text_of
from satori.graph.requests.urls import hole, is_absolute
from satori.graph.requests.values import Values

_REQUEST_LINE = re.compile(rf"{VERB} ")


class Declared(NamedTuple):
    method: str
    text: str  # Of its URL.
    service: str  # The names that may tell who serves it.


def declared_request(values: Values, code: Code, site: Site, call: Call | None) -> Declared | None:
    member = Vertex(site.source, site.owner)
    holder = Vertex(site.source, site.source.parent_of(site.owner)) if member.kind == "method" else None
    if holder is None or holder.kind != "interface":
        return None
    arguments = call.inside.arguments() if call else Arguments([], {})
    path = _text(values, arguments, "value", "path", "url", takes_first=True)
    annotation = re.fullmatch(code.rules.annotations, last_name(site.expression))
    method = (annotation and annotation["verb"]) or method_among(values, arguments) or "GET"
    if line := _REQUEST_LINE.match(path):
        method, path = line["verb"], path[line.end() :]
    base, service = hole(""), holder.name
    prefixes: list[str] = []
    for found in code.matches(code.rules.declared_base):
        outer = code.call_at(found.end() - 1)
        if outer and site.source.symbol_around(site.source.line_at(found.start())[0]) == holder.symbol:
            given = outer.inside.arguments()
            if found["service"]:
                url = _text(values, given, "url")
                base = url if is_absolute(url) else hole(url)
                service += " " + _text(values, given, "name", "value", takes_first=True)
                prefixes.insert(0, _text(values, given, "path"))
            else:
                prefixes.append(_text(values, given, "value", "path", "url", takes_first=True))
    return Declared(method.upper(), joined([base, *prefixes, path]), service)


def _text(values: Values, arguments: Arguments, *names: str, takes_first: bool = False) -> str:
    """Spell the first of some named arguments. Of a list, that is its first entry."""
    given = [arguments.named[name] for name in names if name in arguments.named]
    given += arguments.positional[:1] if takes_first else []
    if given and given[0].flat[:1] in "[{":
        given = given[0].inside.split(",")
    return text_of(values, given[0]) if given else ""
