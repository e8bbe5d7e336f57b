"""Reads ASP.NET's minimal APIs: `MapGet` and its kin, groups, and the methods that groups are handed to."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, Joining, Name, Parameter, Path, Router
from satori.extract.routes.flow import FlowReader
from satori.extract.routes.nodes import enclosing, field, part, parts
from satori.languages.csharp.routes.values import CSharpValues

_VERBS = {f"Map{verb.title()}": verb for verb in ("GET", "POST", "PUT", "PATCH", "DELETE")}
_ADDING = (*_VERBS, "MapMethods", "MapHub", "MapHealthChecks")
_HINT = re.compile(rb"\.Map(?:Get|Post|Put|Patch|Delete|Methods|Group|Hub|HealthChecks)\b")
_ROUTER_TYPES = ("WebApplication", "IEndpointRouteBuilder", "RouteGroupBuilder")
_FUNCTIONS = ("method_declaration", "local_function_statement", "constructor_declaration")
_LAMBDAS = ("lambda_expression", "anonymous_method_expression")
_CONVENTIONS = ("With", "Require", "Produces", "Allow", "Run", "AddEndpointFilter", "HasApiVersion")


class MinimalRoutes(CSharpValues, FlowReader):
    joining = Joining.TRIMMED
    hints = (b"WebApplication.", b"IEndpointRouteBuilder", b"RouteGroupBuilder", b"UseEndpoints")

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return super().wants(source, path) or bool(_HINT.search(source))

    def read(self) -> None:
        for node in self.nodes("variable_declarator", "parameter", "implicit_parameter"):
            self._bind(node)
        for call in self.calls("invocation_expression"):
            self.router(call)
            self._read_call(call)
        for node in self.nodes("return_statement", "arrow_expression_clause"):
            function = enclosing(node, *_FUNCTIONS, *_LAMBDAS)
            router = self.router(part(node))
            if router and (name := self.defined(function)):
                self.publish(router, name)

    def _bind(self, node: Node) -> None:
        name = field(node, "name") or node
        scope = enclosing(node, "block", "declaration_list", *_FUNCTIONS, *_LAMBDAS)
        if node.type != "variable_declarator":
            self.variables.bind(self.text(name), node, scope)
        elif len(parts(node)) > 1 and (scope is None or scope.type != "declaration_list"):
            self.variables.bind(self.text(name), parts(node)[-1], scope, node.end_byte)

    def _callee(self, call: Node) -> tuple[Node | None, Node | None, str]:
        """Return a call's receiver, the node of the called name, and that name without type arguments."""
        function = field(call, "function")
        name = field(function, "name") or function
        return field(function, "expression"), name, self.text(name).partition("<")[0]

    def evaluate(self, node: Node) -> Router | None:
        if node.type in ("parameter", "implicit_parameter"):
            return self._parameter(node)
        if node.type != "invocation_expression":
            return self.router(self.held(node))
        receiver, _, called = self._callee(node)
        if called == "MapGroup" and receiver is not None:
            return self.group(self._receiver(receiver), self.path(self.argument(field(node, "arguments"), 0, "prefix")))
        if called in ("Build", "Create") and "WebApplication." in self.text(self.held(receiver) or node):
            return self.new_router(is_application=True)
        return None if called in _VERBS else self.router(receiver)  # Conventions return what they are called on.

    def _parameter(self, node: Node) -> Router | None:
        function = enclosing(node, *_FUNCTIONS, *_LAMBDAS)
        if function is not None and function.type in _LAMBDAS:
            call = enclosing(function, "invocation_expression")
            is_top = call is not None and self._callee(call)[2] == "UseEndpoints"
            return self.new_router(is_application=True) if is_top else None
        kind = self.text(field(node, "type")).rpartition(".")[2]
        name = self.defined(function)
        if kind == "WebApplication":
            return self.new_router(is_application=True)
        return Parameter(name, parts(node.parent).index(node)) if name and kind in _ROUTER_TYPES else None

    def _receiver(self, node: Node) -> Router:
        """Return the router that an expression must be, since routes are added to it."""
        if known := self.router(node):
            return known
        value = self.held(node) or node
        called = self._callee(value)[2] if value.type == "invocation_expression" else ""
        if called and called != "Build":
            return self.assume(node, Name(called, value.start_byte, is_global=True))
        return self.assume(node, self.new_router(is_application=called == "Build"))

    def _read_call(self, call: Node) -> None:
        receiver, name, called = self._callee(call)
        arguments = field(call, "arguments")
        if name is None or called == "MapGroup":
            return
        is_known = self.router(receiver) is not None
        adds_route = called in _ADDING or (called == "Map" and is_known)
        if receiver and adds_route:
            self._add(call, receiver, name, called)
            return
        if is_known and not called.startswith(_CONVENTIONS):  # It may be an extension method.
            self.mount(self.router(receiver), Parameter(Name(called, name.end_byte - 1, is_global=True), 0))
        for position, argument in enumerate(parts(arguments)):
            router = self.router(part(argument))
            if router and (function := self.name(field(call, "function"))):
                self.mount(router, Parameter(function, position))

    def _add(self, call: Node, receiver: Node, name: Node, called: str) -> None:
        arguments = field(call, "arguments")
        pattern = self.argument(arguments, 0, "pattern")
        handler = self.argument(arguments, 2 if called == "MapMethods" else 1, "handler", "requestDelegate")
        verbs = self.verbs(self.argument(arguments, 1, "httpMethods")) if called == "MapMethods" else []
        verbs = [_VERBS[called]] if called in _VERBS else verbs or [ANY_METHOD]
        if called in _VERBS and (handler is None or "string" in handler.type):
            pattern, handler = handler, pattern  # A widely copied extension takes the handler first.
        served_by = self.name(handler)
        if called == "MapHub" and (hub := self.name(part(part(name, "type_argument_list")))):
            served_by = replace(hub, is_global=True)
        is_inline = handler is not None and handler.type in _LAMBDAS
        handlers = [served_by] if served_by else []
        router = self._receiver(receiver)
        self.add_route(verbs, self.path(pattern), router, name, handlers, last=call, is_inline=is_inline)

    def path(self, node: Node | None) -> Path:
        value = self.held(node)
        return super().path(node) if value is None or "parameter" in value.type else self.path(value)
