"""Reads the request that a call makes, be it a call of a library's client or of the project's own wrapper."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from satori.extract.expressions import last_name
from satori.extract.routes.facts import FACTS_KEY
from satori.extract.uses import Use
from satori.graph.edges import Confidence
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.graph import Graph
from satori.graph.requests import methods
from satori.graph.requests.clients import CLIENT_WORDS, Evidence, base_of, evidence_for, is_mock
from satori.graph.requests.code import Arguments, Call, Code, Span
from satori.graph.requests.declarations import declared_request
from satori.graph.requests.rules import ClientRules
from satori.graph.requests.texts import ends_with, joined, text_of
from satori.graph.requests.urls import HOLE, Url, hole, is_absolute, literal_part, parse_url, without_query
from satori.graph.requests.values import Values

_MAX_WRAPPERS = 4  # Each around the next.
_LOOK_BACK = 80
_URL_OPTIONS = ("url", "uri", "path", "endpoint", "requesturi")

_FUNCTIONS = ("function", "method")
_VERBS = {"DEL": "DELETE"}
_TAKES_PATH = re.compile(r"(?i:path|ur[li]|endpoint|route|resource|suffix)\w*+")
_CLIENT_BEHIND = re.compile(rf"(?i:{CLIENT_WORDS}|axios|ky|got)\w*+\W*+\w*+\Z".encode())
_PATH_AHEAD = re.compile(
    rb"""[\w$]*+(?:\.new)?(?:<[^()\n]{0,200}>)?[( ][^;)]{0,200}?"""
    rb"""(?:["'`][^\s"'`]{0,200}/|(?i:ur[li]|path|endpoint|route)|[A-Z]{4})"""
)
_OWN_SENDER = re.compile(r"(?i:request|fetch|api|http|ajax)|\A_*+(?i:send|call|do|exec(?:ute)?|stream|invoke|open)\Z")
_CONTEXT = re.compile(r"(?i:[\w.]*(?:ctx|context)(?:\.\w+)?(?:\( *\))?)")
_URL_BASE = re.compile(r"(?i:ur[li]|host|endpoint|api|server|origin)")


class Request(NamedTuple):
    method: str  # It is empty if it is chosen at run time.
    url: Url
    written: str  # The part of the URL that the call's own argument gives.


class _Sent(NamedTuple):
    """What a call sends, before its URL is parsed."""

    method: str
    text: str
    written: str
    client: str


class _Wrapper(NamedTuple):
    """A function that sends a request whose path ends in one of its parameters."""

    method: str
    base: str
    parameter: str
    position: int
    takes_method: bool  # Its caller's options may replace the method.
    client: str


class RequestReader:
    """What it finds is kept with the graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._texts: dict[ParsedFile, bytes] = {}

    @property
    def _values(self) -> Values:
        if Values not in self._graph.found:
            self._graph.found[Values] = Values(self._graph.files)
        values: Values = self._graph.found[Values]
        return values

    def requests(self, sites: Iterable[Site]) -> Iterator[tuple[Site, Request]]:
        found = self._graph.found
        for site in filter(self._may_send, sites):
            if (Request, site) not in found:
                self._graph.check_deadline()
                sent = self._sent(site, 0)
                url = sent and parse_url(sent.text, sent.client)
                found[Request, site] = sent and url and Request(sent.method, url, sent.written)
            if request := found[Request, site]:
                yield site, request

    def _may_send(self, site: Site) -> bool:
        """Rule out most calls at a glance, so that their files need not be masked."""
        source = site.source
        if site.kind not in (Use.CALL, Use.NEW) or not source.spec.clients:
            return False
        if source not in self._texts:
            has_routes = len(self._graph.files.uses_named(FACTS_KEY, Use.ROUTES)[0])
            self._texts[source] = source.text if has_routes else b""
        text = self._texts[source]
        if not text:
            return False
        if _PATH_AHEAD.match(text, site.at):
            return True
        name, rules = last_name(site.expression), source.spec.clients()
        if ends_with(rules.verbs, name):
            is_on_client = _CLIENT_BEHIND.search(text, max(0, site.at - _LOOK_BACK), site.at)
            return name.lower() != "get" or bool(is_on_client) or _sets_base(source, rules)
        return bool(
            _OWN_SENDER.search(name) or ends_with(f"{rules.senders}|{rules.builders}", name) or _declares(rules, name)
        )

    def _sent(self, site: Site, depth: int) -> _Sent | None:
        code = self._values.code_of(site.source)
        if code is None:
            return None
        call = code.call_at(site.at)
        if _declares(code.rules, last_name(site.expression)) and code.matches(code.rules.declaring):
            declared = declared_request(self._values, code, site, call)
            return declared and _Sent(declared.method, declared.text, declared.text, declared.service)
        if call is None or is_mock(call):
            return None
        arguments = methods.with_options(self._values, call)
        if _is_decorator(call) or self._serves(site, call, arguments):
            return None
        return self._through_wrapper(site, call, arguments, depth) or self._direct(site, call, arguments)

    def _serves(self, site: Site, call: Call, arguments: Arguments) -> bool:
        """Tell whether a call registers a handler, in a framework whose routes are read or in any other."""
        code, source = call.inside.code, site.source
        lines = range(source.line_at(call.chain.start)[0], source.line_at(site.at)[0] + 1)
        if any(line in self._route_lines(source) for line in lines) and not self._is_in_handler(site, call):
            return True
        if not code.rules.needs_brackets and code.masked.startswith((" do", " {"), call.chain.end):
            return not call.receiver.text
        last = arguments.positional[-1] if len(arguments.positional) > 1 else None
        if last is None or not (last.is_function or self._is_function(site, last)):
            return False
        is_library = re.fullmatch(code.rules.libraries, call.names[0]) or ends_with(code.rules.senders, call.callee)
        return not is_library or bool(code.matches(code.rules.mocks))

    def _route_lines(self, source: ParsedFile) -> set[int]:
        key = self._route_lines.__name__, source
        if key not in self._graph.found:
            routes = (symbol for symbol in range(source.symbol_count) if source.kind_of(symbol) == "route")
            self._graph.found[key] = set(map(source.name_line_of, routes))
        lines: set[int] = self._graph.found[key]
        return lines

    @staticmethod
    def _is_in_handler(site: Site, call: Call) -> bool:
        """Tell whether a call is in a function that starts on its own line, as a short handler does."""
        return site.where.scope.start > call.inside.code.text.rfind("\n", 0, call.chain.start) + 1

    def _is_function(self, site: Site, argument: Span) -> bool:
        passed = site.source.sites(Use.PASS, owners=[site.owner]) if re.fullmatch(r"[\w.]++", argument.flat) else []
        named = (each for each in passed if argument.start <= each.at < argument.end)
        targets = (target for each in named for target in self._graph.resolve(each).targets)
        return any(each.confidence >= Confidence.LIKELY and each.vertex.kind in _FUNCTIONS for each in targets)

    def _direct(self, site: Site, call: Call, arguments: Arguments) -> _Sent | None:
        """Read a call by its name and its shape."""
        rules, values = call.inside.code.rules, self._values
        verb = ends_with(rules.verbs, call.callee)
        is_sender = bool(ends_with(rules.senders, call.callee))
        is_builder = bool(ends_with(rules.builders, call.callee))
        is_own = bool(_OWN_SENDER.search(call.names[-1]))
        address = _address(arguments) if verb or is_sender or is_builder or is_own else None
        if address is None:
            return None
        holder = Vertex(site.source, site.owner).qualified.rpartition(".")[0]
        evidence = evidence_for(values, call, holder)
        if verb:
            method: str | None = _VERBS.get(verb["verb"].upper(), verb["verb"].upper())
            if evidence is Evidence.NONE and (method in ("POST", "PATCH") or Vertex(site.source, site.owner).is_test):
                evidence = Evidence.NAME if method == "POST" or len(call.names) < 3 else evidence
        else:
            method = methods.method_in_chain(call) if is_builder else methods.method_among(values, arguments)
            if (is_sender and (not call.receiver.text or evidence > Evidence.NONE)) or method:
                evidence = evidence and Evidence.SURE
            elif not is_builder and method is None and not is_sender:
                return None
        written = text_of(values, address)
        base = "" if is_absolute(written) else base_of(values, call, evidence)
        if not _is_convincing(evidence, written, base):
            return None
        if method is None:
            method = "POST" if re.search(rules.implies_post, f"{call.callee}({call.inside.flat})") else "GET"
        is_on_instance = bool(call.receiver.text) and not re.fullmatch(rules.libraries, call.names[-2])
        if not base and (is_on_instance or (is_own and not is_sender)) and not Vertex(site.source).is_test:
            base = hole("")
        text = written if HOLE.match(written) and not HOLE.fullmatch(written) else joined([base, written])
        return _Sent(method, text, written, " ".join(call.names[:-1]))

    def _through_wrapper(self, site: Site, call: Call, arguments: Arguments, depth: int) -> _Sent | None:
        if depth >= _MAX_WRAPPERS or not (arguments.positional or arguments.named):
            return None
        targets = [each.vertex for each in self._graph.resolve(site).targets if each.confidence >= Confidence.LIKELY]
        wrapper = self._wrapper(targets[0], depth) if len(targets) == 1 else None
        if wrapper is None:
            return None
        positional = call.inside.arguments().positional
        address = arguments.named.get(wrapper.parameter.lower()) or next(iter(positional[wrapper.position :]), None)
        if address is None:
            return None
        written = text_of(self._values, address)
        method = methods.method_among(self._values, arguments) if wrapper.takes_method else None
        text = written if is_absolute(written) else joined([wrapper.base, written])
        client = " ".join([wrapper.client, *call.names[:-1]])
        return _Sent(wrapper.method if method is None else method, text, written, client)

    def _wrapper(self, function: Vertex, depth: int) -> _Wrapper | None:
        key = _Wrapper, function, depth
        if key not in self._graph.found:
            is_possible = function.kind in _FUNCTIONS and _TAKES_PATH.search(function.facts.signature)
            self._graph.found[key] = next(self._wrappings(function, depth), None) if is_possible else None
        wrapper: _Wrapper | None = self._graph.found[key]
        return wrapper

    def _wrappings(self, function: Vertex, depth: int) -> Iterator[_Wrapper]:
        source = function.source
        for site in filter(self._may_send, source.sites(Use.CALL, Use.NEW, owners=[function.symbol])):
            sent = self._sent(site, depth + 1)
            text = without_query(sent.text) if sent else ""
            last = next((each for each in HOLE.finditer(text) if each.end() == len(text)), None)
            code = self._values.code_of(source)
            name = last and re.search(rf"(?<![\w.])\w*?{_TAKES_PATH.pattern}", last[1])
            if not (sent and last and name and code):
                continue
            parameters, whole = _declaration(code, function)
            for position, parameter in enumerate(parameters):
                if re.search(rf"\b{name[0]}\b", re.split("[:=]", parameter.flat)[0]):
                    is_fixed = bool(ends_with(code.rules.verbs, last_name(site.expression)))
                    method = sent.method or methods.default_method(whole)
                    yield _Wrapper(method, text[: last.start()], name[0], position, not is_fixed, sent.client)


def _sets_base(source: ParsedFile, rules: ClientRules) -> bool:
    if _sets_base not in source.lasting:
        source.lasting[_sets_base] = bool(re.search(rules.base.encode(), source.text))
    return bool(source.lasting[_sets_base])


def _declares(rules: ClientRules, name: str) -> bool:
    return bool(re.fullmatch(rules.annotations, name))


def _is_decorator(call: Call) -> bool:
    return call.names[0].startswith("@") and call.inside.code.rules.needs_brackets


def _address(arguments: Arguments) -> Span | None:
    """Return the argument that is the URL: the first that is neither the method nor a context."""
    named = (arguments.named[name] for name in _URL_OPTIONS if name in arguments.named)
    plain = (each for each in arguments.positional if not methods.is_method(each) and not _CONTEXT.fullmatch(each.flat))
    first = next(plain, None)
    return first if first and '"' in first.flat else next(named, first)


def _is_convincing(evidence: Evidence, text: str, base: str) -> bool:
    """The less is known of the receiver, the more the argument must look like a URL."""
    if evidence is Evidence.AGAINST:
        return False
    if evidence is Evidence.SURE or is_absolute(text) or base:
        return True
    if evidence is Evidence.NAME:
        return "/" in literal_part(text) or not literal_part(text)
    start = HOLE.match(text)
    return bool(start and _URL_BASE.search(start[0]))


def _declaration(code: Code, function: Vertex) -> tuple[list[Span], Span]:
    """Return the parameters that a function's callers give, and the function from there on."""
    scope = function.definition.scope if function.definition else None
    line_start = sum(len(line) + 1 for line in code.text.split("\n", function.line)[: function.line - 1])
    head = re.compile(rf"{re.escape(function.name)}\b[^(\n]*+\(").search(code.masked, line_start)
    if head is None or scope is None:
        return [], code.span(0, 0)
    parameters = code.span(head.end(), code.partners.get(head.end() - 1, 0)).split(",")
    given = [each for each in parameters if not re.fullmatch(r"(?:&(?:mut )?)?self|cls|[*/]", each.text)]
    return given, code.span(head.end(), scope.end)
