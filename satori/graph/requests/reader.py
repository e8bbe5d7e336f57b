"""Reads the request that a call makes, be it a call of a library's client or of the project's own wrapper."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from satori.extract.expressions import last_name
from satori.extract.uses import Use
from satori.graph.edges import Confidence
from satori.graph.files import Site, Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.requests import methods
from satori.graph.requests.clients import (
    Evidence,
    base_among,
    base_of,
    evidence_for,
    is_mock,
    is_test_client,
    may_be_mock,
)
from satori.graph.requests.code import Arguments, Call, Code, Span
from satori.graph.requests.declarations import declared_request
from satori.graph.requests.glance import OWN_SENDER, Glance, declares
from satori.graph.requests.registrations import FUNCTION_KINDS, registers_handler
from satori.graph.requests.services import third_party_of
from satori.graph.requests.texts import ends_with, joined, text_of
from satori.graph.requests.urls import HOLE, Url, hole, is_absolute, literal_part, parse_url, without_query
from satori.graph.requests.values import Values
from satori.graph.resolving.resolver import failure

_MAX_WRAPPERS = 4  # Each around the next.
_URL_OPTIONS = ("url", "uri", "path", "endpoint", "requesturi")

_GLOBALS = ("", "window", "globalThis", "global")  # The receivers of a plain function.
_VERBS = {"DEL": "DELETE"}
_PATH_NAME = re.compile(r"(?i)(?<![\w.])\w*?(?:path(?:name)?|ur[li](?:str(?:ing)?)?|endpoint|route|resource|suffix)\b")
_CONTEXT = re.compile(r"(?i:[\w.]*(?:ctx|context)(?:\.\w+)?(?:\( *\))?)")
_WHOLE_BASE = re.compile(r"(?i:ur[li]|host|origin|base)")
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
    """A function that sends a request for the path that one of its parameters gives."""

    method: str
    base: str
    ending: str  # What it puts after the path, such as an id. That has no word.
    parameter: str
    position: int
    takes_method: bool  # Its caller's options may replace the method.
    client: str


class RequestReader:
    """What it finds is kept with the graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._glance = Glance(graph.files)

    @property
    def _values(self) -> Values:
        if Values not in self._graph.found:
            self._graph.found[Values] = Values(self._graph.files)
        values: Values = self._graph.found[Values]
        return values

    def requests(self, sites: Iterable[Site]) -> Iterator[tuple[Site, Request]]:
        graph = self._graph
        for site in filter(self._glance.may_send, sites):
            key = Request, site
            if key not in graph.found:
                graph.check_deadline()
                with graph.losses.recording(key):
                    graph.found[key] = self._request(site)
            graph.losses.replay(key)
            if request := graph.found[key]:
                yield site, request

    def _request(self, site: Site) -> Request | None:
        try:
            sent = self._sent(site, 0)
        except OutOfTime:
            raise
        except Exception as error:  # One odd expression must not cost the whole answer.
            self._graph.losses.note([failure(error, site.source, site.at)])
            return None
        url = sent and parse_url(sent.text, sent.client)
        return Request(sent.method, url, sent.written) if sent and url else None

    def _sent(self, site: Site, depth: int) -> _Sent | None:
        if self._glance.needs_wrapper(site) and not self._wrapper_called(site, depth):
            return None
        code = self._values.code_of(site.source)
        if code is None:
            return None
        call = code.call_at(site.at)
        if declares(code.rules, last_name(site.expression)) and code.matches(code.rules.declaring):
            declared = declared_request(self._values, code, site, call)
            return declared and _Sent(declared.method, declared.text, declared.text, declared.service)
        if call is None or is_mock(call):
            return None
        arguments = methods.with_options(self._values, call)
        if registers_handler(self._graph, site, call, arguments):
            return None
        return self._through_wrapper(site, call, arguments, depth) or self._direct(site, call, arguments)

    def _direct(self, site: Site, call: Call, arguments: Arguments) -> _Sent | None:
        """Read a call by its name and its shape."""
        rules, values = call.inside.code.rules, self._values
        verb = ends_with(rules.verbs, call.callee)
        is_sender = bool(ends_with(rules.senders, call.callee))
        is_builder = bool(ends_with(rules.builders, call.callee))
        address = _address(arguments, is_first=bool(verb))
        if address is None or not (verb or is_sender or is_builder or OWN_SENDER.search(call.names[-1])):
            return None
        caller = Vertex(site.source, site.owner)
        holder = caller.qualified.rpartition(".")[0]
        evidence = evidence_for(values, call, holder)
        if evidence is Evidence.NONE and may_be_mock(call):
            return None
        method: str | None
        if verb:
            method = _VERBS.get(verb["verb"].upper(), verb["verb"].upper())
            if evidence is Evidence.NONE and (method == "POST" or (caller.is_test and is_test_client(call))):
                evidence = Evidence.NAME  # Little but a client has a method `post`.
        else:
            method = methods.method_in_chain(call) if is_builder else methods.method_among(values, arguments)
            if method is None and not (is_sender or is_builder):
                return None
            is_library = is_sender and (evidence > Evidence.NONE or call.receiver.text in _GLOBALS)
            if evidence is not Evidence.AGAINST and (method or is_library):
                evidence = Evidence.SURE
        written = text_of(values, address)
        base = "" if is_absolute(written) else base_among(values, call, arguments) or base_of(values, call, evidence)
        if not _is_convincing(evidence, written, base):
            return None
        if method is None:
            method = "POST" if re.search(rules.implies_post, f"{call.callee}({call.inside.flat})") else "GET"
        is_on_instance = call.receiver.text not in _GLOBALS and not re.fullmatch(rules.libraries, call.names[-2])
        if not base and (is_on_instance or not is_sender) and not caller.is_test:
            base = hole("")  # It may be set where the client is made.
        return _Sent(method, _on_base(base, written), written, " ".join([*call.names[:-1], third_party_of(holder)]))

    def _through_wrapper(self, site: Site, call: Call, arguments: Arguments, depth: int) -> _Sent | None:
        wrapper = self._wrapper_called(site, depth) if arguments.positional or arguments.named else None
        if wrapper is None:
            return None
        positional = call.inside.arguments().positional
        address = arguments.named.get(wrapper.parameter.lower()) or next(iter(positional[wrapper.position :]), None)
        if address is None:
            return None
        written = text_of(self._values, address)
        method = methods.method_among(self._values, arguments) if wrapper.takes_method else None
        text = _on_base(wrapper.base, written) + wrapper.ending
        client = " ".join([wrapper.client, *call.names[:-1]])
        return _Sent(wrapper.method if method is None else method, text, written, client)

    def _wrapper_called(self, site: Site, depth: int) -> _Wrapper | None:
        if depth >= _MAX_WRAPPERS:
            return None
        targets = [each.vertex for each in self._graph.resolve(site).targets if each.confidence >= Confidence.LIKELY]
        return self._wrapper(targets[0], depth) if len(targets) == 1 else None

    def _wrapper(self, function: Vertex, depth: int) -> _Wrapper | None:
        key = _Wrapper, function, depth
        if key not in self._graph.found:
            is_possible = function.kind in FUNCTION_KINDS and _PATH_NAME.search(function.facts.signature)
            self._graph.found[key] = next(self._wrappings(function, depth), None) if is_possible else None
        wrapper: _Wrapper | None = self._graph.found[key]
        return wrapper

    def _wrappings(self, function: Vertex, depth: int) -> Iterator[_Wrapper]:
        source = function.source
        for site in filter(self._glance.may_send, source.sites(Use.CALL, Use.NEW, owners=[function.symbol])):
            sent = self._sent(site, depth + 1)
            code = self._values.code_of(source)
            if sent is None or code is None:
                continue
            text = without_query(sent.text)
            parameters, whole = _declaration(code, function)
            for part in reversed(list(HOLE.finditer(text))):
                ending = text[part.end() :]
                name = _PATH_NAME.search(part[1])
                position = _position_of(name[0], parameters) if name else None
                if name and position is not None and not literal_part(ending).strip("/"):
                    is_fixed = ends_with(code.rules.verbs, last_name(site.expression))
                    takes_method = not is_fixed or _position_of("method", parameters) is not None
                    method = sent.method or methods.default_method(whole)
                    yield _Wrapper(method, text[: part.start()], ending, name[0], position, takes_method, sent.client)


def _on_base(base: str, written: str) -> str:
    """Put a base before a path, unless the path starts with what may be a base of its own."""
    start = None if HOLE.fullmatch(written) else HOLE.match(written)
    url = parse_url(f"{base}/path", "") if start else None
    replaces_base = start and url and not url.is_public and _WHOLE_BASE.search(start[0])
    has_own_base = replaces_base or (start and not literal_part(base).strip("/"))
    return written if has_own_base else joined([base, written])


def _position_of(name: str, parameters: list[Span]) -> int | None:
    declared = (re.findall(r"\w++", re.split("[:=]", parameter.flat)[0]) for parameter in parameters)
    return next((position for position, words in enumerate(declared) if name in words), None)


def _address(arguments: Arguments, is_first: bool) -> Span | None:
    """Return the argument that is the URL: the first that is neither the method nor a context.

    After a URL that `is_first`, an object is the body, whatever its keys are.
    """
    named = (arguments.named[name] for name in _URL_OPTIONS if name in arguments.named)
    plain = (each for each in arguments.positional if not methods.is_method(each) and not _CONTEXT.fullmatch(each.flat))
    first = next(plain, None)
    option = next(named, None)
    if first is None or option is None:
        return first or option
    leads = is_first and first.start < option.start
    return first if leads or '"' in first.flat else option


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
