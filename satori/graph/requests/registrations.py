"""Tells the calls that register a handler from those that send a request. Both may read `api.get("/users", …)`."""

import re

from satori.extract.uses import Use
from satori.graph.edges import Confidence
from satori.graph.files import ParsedFile, Site
from satori.graph.graph import Graph
from satori.graph.requests.code import Arguments, Call, Span
from satori.graph.requests.texts import ends_with

FUNCTION_KINDS = ("function", "method")


def registers_handler(graph: Graph, site: Site, call: Call, arguments: Arguments) -> bool:
    """It holds for frameworks whose routes are not read, and for mock servers, too."""
    code = call.inside.code
    rules = code.rules
    if _is_route(graph, site, call) or "handler" in arguments.named:
        return True
    if not rules.needs_brackets:
        return not call.receiver.text and code.masked.startswith((" do", " {"), call.chain.end)
    if call.names[0].startswith("@"):
        return True
    last = arguments.positional[-1] if len(arguments.positional) > 1 else None
    if last is None or not (last.is_function or _names_function(graph, site, last)):
        return False
    takes_callback = re.fullmatch(rules.libraries, call.names[0]) or ends_with(rules.senders, call.callee)
    return not takes_callback or bool(code.matches(rules.mocks))


def _is_route(graph: Graph, site: Site, call: Call) -> bool:
    """Tell whether a route is declared on a call's lines, unless the call is in a handler that starts there."""
    source = site.source
    lines = range(source.line_at(call.chain.start)[0], source.line_at(site.at)[0] + 1)
    is_in_handler = site.where.scope.start > call.inside.code.text.rfind("\n", 0, call.chain.start) + 1
    return not is_in_handler and not _route_lines(graph, source).isdisjoint(lines)


def _route_lines(graph: Graph, source: ParsedFile) -> set[int]:
    key = _route_lines, source
    if key not in graph.found:
        routes = (symbol for symbol in range(source.symbol_count) if source.kind_of(symbol) == "route")
        graph.found[key] = set(map(source.name_line_of, routes))
    lines: set[int] = graph.found[key]
    return lines


def _names_function(graph: Graph, site: Site, argument: Span) -> bool:
    passed = site.source.sites(Use.PASS, owners=[site.owner]) if re.fullmatch(r"[\w.]++", argument.flat) else []
    named = (each for each in passed if argument.start <= each.at < argument.end)
    targets = (target for each in named for target in graph.resolve(each).targets)
    return any(each.confidence >= Confidence.LIKELY and each.vertex.kind in FUNCTION_KINDS for each in targets)
