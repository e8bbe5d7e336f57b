"""Reads Express's applications and routers."""

import re

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, METHODS, NO_PREFIX, WEBSOCKET, Joining, Name, Parameter, Router
from satori.extract.routes.nodes import enclosing
from satori.extract.routes.reader import RouteFile
from satori.languages.javascript.nodes import FUNCTIONS, parts
from satori.languages.javascript.routes.values import (
    ANY_FUNCTION,
    JavaScriptValues,
    arguments,
    bare,
    entries,
    receiving,
    value_of,
)

_METHODS = {**{method.lower(): method for method in METHODS}, "all": ANY_METHOD, "del": "DELETE", "ws": WEBSOCKET}
_CHAINING = frozenset((*_METHODS, "use", "param", "set", "enable", "disable"))
_CALLS = ("call_expression", "new_expression")
_HANDLERS = FUNCTIONS | {"identifier", "member_expression", "call_expression", "array", "spread_element"}

# The dot comes first because a pattern that starts with a literal is found several times as quickly.
_HINT = re.compile(rb"\.(?<=(?:[aA]pp|ter|ver|ute|tes|[aA]pi)\.)(?:get|post|put|patch|delete|all|route|use)\(")
_ROUTER_NAME = re.compile(r"(?:^_?(?:app|server|router?|routes)|App|Server|Router?|Routes)$")
_ROUTER_TYPE = re.compile(r":\s*(?:express\.)?(?:I?Router|Express|Application)\b")
_PATH_NAME = re.compile(r"(?i:(?:path|prefix|root|base|url|endpoint)s?(?:$|\.))|(?:^|\.)[A-Z][A-Z_\d]+$")
_REQUEST_NAME = re.compile(r"_?req(?:uest)?|_")


class ExpressRoutes(JavaScriptValues):
    hints = (b'express"', b"express'")
    joining = Joining.TRIMMED

    def __init__(self, file: RouteFile) -> None:
        super().__init__(file)
        self._routers: dict[int, Router | None] = {}

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return super().wants(source, path) or bool(_HINT.search(source))

    def read(self) -> None:
        for node in self.nodes("call_expression", "return_statement", "export_statement", "arrow_function"):
            if node.type == "call_expression":
                self._on_call(node)
            else:
                self._on_result(node)
        for binding in self.bindings:
            value = None if binding.type in ANY_FUNCTION else value_of(binding)
            if value is not None and value.type in _CALLS and self._is_known(value):
                self._held(binding)

    def _on_result(self, node: Node) -> None:
        """Read what a function returns, or what the file exports as its default."""
        field = "value" if node.type == "export_statement" else "body"
        value = next(iter(parts(node)), None) if node.type == "return_statement" else node.child_by_field_name(field)
        if value is None or not self._is_router(bare(value)) or (router := self._router(value)) is None:
            return
        if node.type == "export_statement":
            self.publish_held(router, node)
            return
        function = node if node.type == "arrow_function" else enclosing(node, *ANY_FUNCTION)
        if function:
            self.mount(_function_name(function), router)

    def _on_call(self, call: Node) -> None:
        receiver, called = self.callee(call)
        given = arguments(call)
        if receiver is not None and called in _METHODS:
            self._on_method(receiver, _METHODS[called], call, given)
        elif receiver is not None and called == "use":
            if given and (self._is_known(receiver) or self._seems_a_router(receiver)):
                self._on_use(self._router(receiver), given)
        elif called not in ("request", "supertest"):
            for position, argument in enumerate(given):
                if self._is_router(argument) and (function := self._imported_name(bare(call.children[0]))):
                    self.mount(self._router(argument), Parameter(function, position))

    def _on_method(self, receiver: Node, method: str, call: Node, given: list[Node]) -> None:
        start = self._start_of_chain(receiver)
        route = self.assigned(start)
        owner = self.callee(route)[0] if route.type == "call_expression" and self.callee(route)[1] == "route" else None
        if owner is not None:
            receiver, given = owner, [*arguments(route)[:1], *given]
        if len(given) < 2 or given[-1].type not in _HANDLERS:
            return
        if not self._is_known(receiver) and not self._seems_a_route(receiver, call, given):
            return
        handlers = []
        for argument in given[1:]:
            handlers += parts(argument) if argument.type == "array" else [argument]
        # What handles errors comes last, but does not serve the route.
        serving = [each for each in handlers if not self._handles_errors(each)] or handlers
        # In a chain, each link is a route from its own name on.
        first = call if start == self.callee(call)[0] else parts(call.children[0])[-1]
        for path in self.paths(given[0]) if serving else ():
            self.add_served(method, path, self._router(receiver), (first, call), bare(serving[-1]))

    def _handles_errors(self, handler: Node) -> bool:
        if handler.type in FUNCTIONS:
            return len(self.parameters(handler)) == 4
        return handler.type != "call_expression" and "error" in self.text(handler).rpartition(".")[2].lower()

    def _seems_a_route(self, receiver: Node, call: Node, given: list[Node]) -> bool:
        """Tell a route on a router from elsewhere from a client's request, and from a look-up in a map."""
        outer = receiving(call)
        is_used = outer is None or outer.type in ("await_expression", "variable_declarator", "arguments")
        if is_used or (outer and outer.type == "member_expression" and self.text(parts(outer)[-1]) not in _CHAINING):
            return False
        for path in self.paths(given[0]):
            if path and isinstance(path[0], str) and not path[0].startswith(("/", "*", "{?")):
                return False
        names = self.parameter_names(given[-1]) if given[-1].type in FUNCTIONS else []
        return self._seems_a_router(receiver) or (len(names) > 1 and bool(_REQUEST_NAME.fullmatch(names[0])))

    def _seems_a_router(self, node: Node) -> bool:
        node = self._start_of_chain(node)
        if node.type not in ("identifier", "member_expression"):
            return False
        value = self.assigned(node)
        if value.type in _CALLS and re.match(r"axios|supertest|request|got|ky|new Map", self.text(value)):
            return False
        return self._is_given_router(node) or bool(_ROUTER_NAME.search(self.text(node).rpartition(".")[2]))

    def _is_given_router(self, node: Node) -> bool:
        """Tell whether a node is a parameter whose name or type is a router's."""
        function = self.binding_of(node)
        if function is None or function.type not in ANY_FUNCTION:
            return False
        parameter = self.parameters(function)[self.parameter_names(function).index(self.text(node))]
        return bool(_ROUTER_NAME.search(self.text(node)) or _ROUTER_TYPE.search(self.text(parameter)))

    def _on_use(self, parent: Router | None, given: list[Node]) -> None:
        rows = self._rows(given)
        for row in rows or [given]:
            has_path = len(row) > 1 and self._is_path(row[0])
            for argument in row[has_path:]:
                children = [
                    self._mounted(each) for each in (parts(argument) if argument.type == "array" else [argument])
                ]
                for child in filter(None, children):
                    for prefix in self.paths(row[0]) if has_path else [NO_PREFIX]:
                        self.mount(parent, child, prefix)

    def _rows(self, given: list[Node]) -> list[list[Node]]:
        """Expand `use(each.path, each.router)` in a loop over an array of objects into each object's arguments."""
        if given[-1].type != "member_expression" or (loop := self.binding_of(parts(given[-1])[0])) is None:
            return []
        call = loop.parent.parent if loop.parent is not None and loop.parent.type == "arguments" else None
        table = self.callee(call)[0] if call else value_of(loop) if loop.type == "for_in_statement" else None
        variable = f"{self.text(parts(given[-1])[0])}."
        objects = [entries(bare(each)) for each in parts(self.assigned(table))] if table else []
        return [[row.get(self.text(each).removeprefix(variable), each) for each in given] for row in objects if row]

    def _is_path(self, node: Node) -> bool:
        """Tell whether the first of several arguments of `use` is a path, and no middleware."""
        value = self.assigned(node)
        if options := self.options(value):
            return any(map(self._is_path, options))
        if value.type in ("string", "template_string", "regex", "binary_expression"):
            return True
        written = self.text(node.children[0] if node.type == "call_expression" else node)
        return value.type not in FUNCTIONS and bool(_PATH_NAME.search(written))

    def _mounted(self, node: Node) -> Router | None:
        """Return the router that an argument of `use` may be. An adapter has its router among its options."""
        if node.type in FUNCTIONS:
            return None
        options = entries(next(iter(arguments(node)), None)) if node.type == "call_expression" else {}
        return self._router(options.get("router", node))

    def _start_of_chain(self, node: Node) -> Node:
        while node.type == "call_expression":
            receiver, called = self.callee(node)
            if receiver is None or called not in _CHAINING:
                break
            node = receiver
        return node

    def _is_maker(self, node: Node) -> bool:
        if node.type not in _CALLS:
            return False
        receiver, called = self.callee(node)
        if called == "default":  # As TypeScript compiles `express()`.
            return self.text(receiver).startswith("express")
        if called == "Router":
            return b"express" in self.file.source or not arguments(node)
        return called == "express" or self.required(bare(node.children[0])) == "express"

    def _is_known(self, node: Node) -> bool:
        """Tell whether this file shows that an expression is a router."""
        return self._is_maker(self._start_of_chain(self.assigned(self._start_of_chain(node))))

    def _is_router(self, node: Node) -> bool:
        """Tell whether an expression is known to be a router, or is a variable of this file that seems to be one."""
        return self._is_known(node) or (self.binding_of(node) is not None and self._seems_a_router(node))

    def _router(self, node: Node) -> Router | None:
        node = self._start_of_chain(bare(node))
        binding = self.binding_of(node)
        if binding is not None and binding.type in ANY_FUNCTION:
            return Parameter(_function_name(binding), self.parameter_names(binding).index(self.text(node)))
        if binding is not None:
            return self._held(binding)
        if node.id not in self._routers:
            self._routers[node.id] = self._made(node) if node.type in _CALLS else self.name(node)
        return self._routers[node.id]

    def _made(self, call: Node) -> Router | None:
        if self.required(call):
            return self.name(call)
        if self._is_maker(call):
            return self.new_router(is_application=self.callee(call)[1] != "Router")
        router = self.new_router()
        if function := self._imported_name(bare(call.children[0])):
            self.mount(router, function)
        return router

    def _imported_name(self, node: Node) -> Name | None:
        """Return a name. A variable that holds a CommonJS module stands for what that exports as a whole."""
        value = self.assigned(node)
        return self.name(value if self.required(value) else node)

    def _held(self, binding: Node) -> Router | None:
        if binding.id not in self._routers:
            self._routers[binding.id] = None
            value = value_of(binding)
            router = None if value is None or value.type in FUNCTIONS else self._router(value)
            self._routers[binding.id] = router
            if router is not None and not isinstance(router, Name):
                self.publish_held(router, binding)
        return self._routers[binding.id]


def _function_name(function: Node) -> Name:
    return Name("", (function.child_by_field_name("body") or function).start_byte)
