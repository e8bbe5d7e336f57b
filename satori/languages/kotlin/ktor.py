"""Reads Ktor's routing blocks, and the extensions of `Route` that they call."""

import re
from typing import NamedTuple

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, METHODS, NO_PREFIX, Name, Parameter, Path, Router, unknown
from satori.extract.routes.nodes import field, part, parts
from satori.extract.routes.reader import RouteReader
from satori.languages.kotlin.misread import top_level

_VERBS = {method.lower(): method for method in METHODS} | {"webSocket": "WS", "webSocketRaw": "WS", "sse": "GET"}
_RECEIVERS = ("Route", "Routing")
_DOTTED = re.compile(r"\w+(?:\.\w+)*")
_METHOD = re.compile(r"HttpMethod\.(\w+)")
_APART = ("function_declaration", "class_declaration", "object_literal")  # The block's receiver does not serve these.


class Call(NamedTuple):
    name: Node
    is_bare: bool
    arguments: list[Node]
    resource: str  # Its first type argument.
    block: Node | None


class Block(NamedTuple):
    """What a lambda or a function adds its routes to."""

    router: Router
    method: str = ANY_METHOD  # That of a `handle` within it.


class KtorRoutes(RouteReader):
    hints = (b"io.ktor.server.routing", b"io.ktor.routing")

    def read(self) -> None:
        pending: list[tuple[Node, Block | None]] = [(node, None) for node in reversed(top_level(self.file))]
        while pending:
            node, block = pending.pop()
            if node.type in _APART:
                block = self._extended(node)
            call = _call(node)
            inner = self._read_call(call, node, block) if call else [(child, block) for child in parts(node)]
            pending += reversed(inner)

    def _extended(self, declaration: Node) -> Block | None:
        is_extension = self.text(field(declaration, "receiver")) in _RECEIVERS
        own = self.own_name(part(declaration, "simple_identifier")) if is_extension else None
        return Block(Parameter(own, 0)) if own else None

    def _read_call(self, call: Call, node: Node, block: Block | None) -> list[tuple[Node, Block | None]]:
        """Record what a call adds, and return the nodes to look at next. A handler's body is not among them."""
        name = self.text(call.name)
        is_installed = name == "install" and [self.text(each) for each in call.arguments] == ["Routing"]
        if call.block and (name == "routing" or is_installed):
            return [(call.block, Block(self.new_router(is_application=True)))]
        if block is None or not call.is_bare:
            return [(child, block) for child in parts(node)]
        if call.block and (name in _VERBS or name == "handle"):
            path = self._own_path(call)
            self.add_route([_VERBS.get(name, block.method)], path, block.router, node, is_inline=True)
            return []
        if call.block and name in ("route", "method"):
            written = (found[1].upper() for each in call.arguments if (found := _METHOD.fullmatch(self.text(each))))
            router = self.group(block.router, self._own_path(call)) if name == "route" else block.router
            return [(call.block, Block(router, next(written, block.method)))]
        self.mount(block.router, Parameter(Name(name, call.name.end_byte - 1), 0), NO_PREFIX)
        return [(call.block, block)] if call.block else []

    def _own_path(self, call: Call) -> Path:
        """Return the first argument. Without one, a type argument is a resource that has the path."""
        if call.arguments:
            return self._path(call.arguments[0])
        return (unknown(call.resource),) if call.resource and b"server.resources" in self.file.source else ()

    def _path(self, node: Node) -> Path:
        written = self.text(node)
        if node.type == "string_content":
            return (written,)
        if node.type in ("string_literal", "additive_expression", "interpolated_expression"):
            return tuple(piece for child in parts(node) for piece in self._path(child))
        return (Name(written, node.end_byte - 1),) if _DOTTED.fullmatch(written) else (unknown(written),)


def _call(node: Node) -> Call | None:
    """Read a call. The grammar may take `f(a) {}` for a call of `f(a)`."""
    callee = part(node) if node.type == "call_expression" else None
    suffixes = parts(part(node, "call_suffix")) if callee else []
    if callee and callee.type == "call_expression":
        suffixes += parts(part(callee, "call_suffix"))
        callee = part(callee)
    is_bare = callee is not None and callee.type == "simple_identifier"
    name = callee if is_bare else part(part(callee, "navigation_suffix"))
    if name is None:
        return None
    by_type = {each.type: each for each in suffixes}
    arguments = [parts(each)[-1] for each in parts(by_type.get("value_arguments")) if parts(each)]
    resource = part(by_type.get("type_arguments"))
    written = (resource.text or b"").decode(errors="replace") if resource else ""
    return Call(name, is_bare, arguments, written, part(by_type.get("annotated_lambda"), "lambda_literal"))
