"""Reads axum's routers. They are values, so a function's result holds the routers that the function was given."""

import re

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, METHODS, Name, Path, Router, unknown
from satori.extract.routes.flow import FlowReader
from satori.extract.routes.nodes import enclosing, field, part, parts

_VERBS = {**{method.lower(): method for method in METHODS}, "any": ANY_METHOD}
_ADDING = ("route", "route_service", "route_with_tsr", "api_route", "nest", "nest_service", "merge")
_MAKER = re.compile(r"(?:\w+::)*(?:Api|OpenApi)?Router(?:::<.*>)?::(?:new|default)", re.DOTALL)
_PATH = re.compile(r"(\w+(?:(?:::|\.)\w+)*)(?:::<.*>)?", re.DOTALL)
_PLACEHOLDER = re.compile(r"(\{\{|\}\}|\{\w*\})")
_WRAPPERS = ("reference_expression", "await_expression", "try_expression", "parenthesized_expression")
# These methods leave a router, a handler or a string what it is, as far as routes are concerned.
_KEEPING_ROUTES = ("layer", "route_layer", "with_state", "fallback", "fallback_service")
_KEEPING = frozenset((*_KEEPING_ROUTES, "clone", "unwrap", "expect", "as_str", "into"))


class AxumRoutes(FlowReader):
    hints = (b".route(", b".nest(", b".merge(", b"_service(", b"serve(", b"-> Router")

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return (b"axum" in source or b"Router::new" in source) and super().wants(source, path)

    def read(self) -> None:
        for node in self.nodes("let_declaration", "parameter", "assignment_expression"):
            self._bind(node)
        for call in self.calls("call_expression"):
            self.router(call)
            self._note_serving(call)
        for function in self.nodes("function_item"):
            self._note_result(function, field(function, "body"))
        for node in self.nodes("return_expression"):
            self._note_result(enclosing(node, "function_item", "closure_expression"), part(node))

    def _bind(self, node: Node) -> None:
        name = self.text(field(node, "pattern") or field(node, "left"))
        if node.type == "assignment_expression":
            scope, value = enclosing(node, "function_item"), field(node, "right")
        else:
            scope, value = enclosing(node, "block", "function_item", "closure_expression"), field(node, "value")
        self.variables.bind(name, value or node, scope, node.end_byte)

    def _callee(self, call: Node) -> tuple[Node | None, Node | None, str]:
        """Return a call's receiver, and the node and the text of the called name."""
        function = field(call, "function")
        function = field(function, "function") if function and function.type == "generic_function" else function
        name = field(function, "field") or field(function, "name") or function
        return field(function, "value"), name, self.text(name)

    def _name(self, node: Node | None) -> Name | None:
        written = _PATH.fullmatch(self.text(node))
        if node is None or written is None:
            return None
        at = node.start_byte + len(written[1].encode()) - 1
        return Name(written[1].replace("::", "."), at, is_scoped="::" in written[1])

    def evaluate(self, node: Node) -> Router | None:
        if node.type in _WRAPPERS:
            return self.router(parts(node)[-1])
        if node.type == "parameter":
            return self.new_router() if "Router" in self.text(field(node, "type")) else None
        if node.type != "call_expression":
            return self.router(self.held(node))
        receiver, name, called = self._callee(node)
        arguments = parts(field(node, "arguments"))
        if receiver is None:
            if _MAKER.fullmatch(self.text(field(node, "function"))):
                return self.new_router()
            return self._holding(node) if called != "serve" and any(map(self.router, arguments)) else None
        if name is not None and called in _ADDING and self._adds(receiver, called, arguments):
            router = self._required(receiver)
            self._add(router, name, node, called, arguments)
            return router
        return self.router(receiver)

    def _adds(self, receiver: Node, called: str, arguments: list[Node]) -> bool:
        """Tell whether a call adds to a router. Other types have a `merge` and a `route` too."""
        if called == "merge":
            written = self.text(self.held(receiver) or receiver).partition("(")[0].lower()
            return len(arguments) == 1 and (self.router(receiver) is not None or "route" in written)
        if len(arguments) != 2:
            return False
        return called != "route" or self.router(receiver) is not None or bool(self._methods(arguments[1]))

    def _required(self, node: Node) -> Router:
        """Return the router that an expression must be, by the way in which it is used."""
        return self.router(node) or self.assume(node, self._holding(node))

    def _holding(self, node: Node) -> Router:
        """Make a router for an expression that is not known to be one. It holds whatever that may yield."""
        if held := self.held(node):
            return self._required(held)
        if node.type in _WRAPPERS:
            return self._required(parts(node)[-1])
        receiver, _, called = self._callee(node)
        if receiver is not None and called in _KEEPING:
            return self._required(receiver)
        router = self.new_router()
        for branch in self._branches(node):
            self.mount(router, self._required(branch))
        if function := self._function(node):
            self.mount(router, function)
        for given in filter(None, map(self.router, parts(field(node, "arguments")))):
            self.mount(router, given)
        return router

    def _function(self, call: Node) -> Name | None:
        receiver, name, called = self._callee(call)
        if name is not None and receiver is not None and receiver.type == "call_expression":
            return Name(called, name.end_byte - 1, call=receiver.end_byte)
        return self._name(field(call, "function"))

    def _branches(self, node: Node) -> list[Node]:
        if node.type in ("block", "else_clause"):
            return parts(node)[-1:]
        if node.type == "expression_statement" and not self.text(node).endswith(";"):
            return parts(node)
        arms = [field(arm, "value") for arm in parts(field(node, "body"), "match_arm")]
        return [each for each in (field(node, "consequence"), field(node, "alternative"), *arms) if each]

    def _note_result(self, function: Node | None, value: Node | None) -> None:
        if value and "Router" in self.text(field(function, "return_type")) and (name := self.defined(function)):
            self.mount(name, self._required(value))

    def _note_serving(self, call: Node) -> None:
        receiver, _, called = self._callee(call)
        arguments = parts(field(call, "arguments"))
        if receiver is not None and called.startswith("into_make_service"):
            self.file.facts.applications.append(self._required(receiver))
        elif receiver is None and called == "serve" and len(arguments) == 2:
            self.file.facts.applications.append(self._required(arguments[1]))

    def _add(self, router: Router, name: Node, call: Node, called: str, arguments: list[Node]) -> None:
        path = () if called == "merge" else self._path(arguments[0])
        path = () if path == ("/",) else path  # Nested, it is served at the bare prefix.
        target = arguments[-1]
        if called in ("merge", "nest") or (called == "nest_service" and self.router(target)):
            self.mount(router, self._required(target), path)
            return
        methods = self._methods(target)
        if not methods:
            served_by = self._function(target) or self._name(target)
            self.add_route([ANY_METHOD], path, router, name, [served_by] if served_by else [], last=call)
        for number, (verbs, first, last) in enumerate(methods):
            if first.start_byte < call.start_byte:  # It is in a variable.
                first = self._callee(last)[1] or first
            elif number == 0:
                first = name
            handler = self._handler(parts(field(last, "arguments"))[-1])
            served_by = self._function(handler) or self._name(handler)
            is_inline = handler.type == "closure_expression"
            self.add_route(verbs, path, router, first, [served_by] if served_by else [], last=last, is_inline=is_inline)

    def _methods(self, node: Node | None) -> list[tuple[list[str], Node, Node]]:
        """Read a chain such as `get(a).post(b)`. Return each link's methods, its name and its call."""
        found = []
        while node is not None and (node := self.held(node) or node).type == "call_expression":
            receiver, name, called = self._callee(node)
            arguments = parts(field(node, "arguments"))
            called = called.removesuffix("_service").removesuffix("_with")
            if name is not None and arguments and called in _VERBS:
                found.append(([_VERBS[called]], name, node))
            elif name is not None and len(arguments) == 2 and called == "on":
                verbs = [word for word in re.findall(r"\w+", self.text(arguments[0])) if word in METHODS]
                found.append((verbs or [ANY_METHOD], name, node))
            node = receiver
        return found[::-1]

    def _handler(self, node: Node) -> Node:
        receiver, _, called = self._callee(node)
        if receiver is not None and called in _KEEPING:
            return self._handler(receiver)
        return self._handler(parts(node)[-1]) if node.type == "block" and parts(node) else node

    def _path(self, node: Node) -> Path:
        if node.type in ("string_literal", "raw_string_literal"):
            return ("".join(map(self.text, parts(node))),)
        if node.type in _WRAPPERS:
            return self._path(parts(node)[-1])
        if (held := self.held(node)) and held.type != "parameter":
            return self._path(held)
        receiver, _, called = self._callee(node)
        if receiver is not None and called in _KEEPING:
            return self._path(receiver)
        if node.type == "macro_invocation" and self.text(field(node, "macro")) == "format":
            return self._formatted(node)
        return (self._name(node) or unknown(self.text(node)),)

    def _formatted(self, macro: Node) -> Path:
        tokens = part(macro, "token_tree")
        template = part(tokens, "string_literal")
        if tokens is None or template is None:
            return (unknown(""),)
        values = iter(self.text(tokens)[len(self.text(template)) + 1 : -1].split(",")[1:])
        pieces: list[str | Name] = []
        for number, piece in enumerate(_PLACEHOLDER.split(self.text(template)[1:-1])):
            if number % 2 == 0 or piece in ("{{", "}}"):
                pieces.append(piece[0] if number % 2 else piece)
                continue
            written = piece[1:-1] or next(values, "").strip()
            held = self.variables.get(written, macro.start_byte)
            if held is not None and held.type != "parameter":
                pieces += self._path(held)
            elif _PATH.fullmatch(written):
                pieces.append(Name(written.replace("::", "."), macro.start_byte, is_scoped="::" in written))
            else:
                pieces.append(unknown(written))
        return tuple(pieces)
