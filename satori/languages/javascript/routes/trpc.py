"""Reads tRPC's routers. A procedure is named as it is called over HTTP: `GET /api/trpc/user.byId`."""

import re

from tree_sitter import Node

from satori.extract.routes.facts import Joining, Router
from satori.extract.routes.reader import RouteFile
from satori.languages.javascript.nodes import FUNCTIONS, key_name, member_value, parts
from satori.languages.javascript.routes.next import place_of
from satori.languages.javascript.routes.values import JavaScriptValues, arguments, bare, entries, receiving

_METHODS = {"query": "GET", "subscription": "GET", "mutation": "POST"}
_MAKER = re.compile(r"router|create\w*Router")
_SERVERS = frozenset(("fetchRequestHandler", "createNextApiHandler", "createHTTPServer", "createHTTPHandler"))


class TrpcRoutes(JavaScriptValues):
    hints = (b"rocedure", b"trpc")
    joining = Joining.DOTTED

    def __init__(self, file: RouteFile) -> None:
        super().__init__(file)
        self._routers: dict[int, Router] = {}

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        marks = (b"outer(", b"outers(", b"@trpc/server", b".query(", b".mutation(", b".subscription(")
        return super().wants(source, path) and any(mark in source for mark in marks)

    def read(self) -> None:
        for call in self.nodes("call_expression"):
            outer = receiving(call)
            if self._is_procedure(call) and outer is not None and outer.type == "pair" and outer.parent is not None:
                self._router(outer.parent)
            elif self._is_maker(call) or self._is_procedure(call):
                self._router(call)
            elif self.callee(call)[1] in _SERVERS:
                self._serve(call)

    def _is_procedure(self, node: Node) -> bool:
        receiver, called = self.callee(node) if node.type == "call_expression" else (None, "")
        if receiver is None or called not in _METHODS or len(arguments(node)) != 1:
            return False
        while receiver.type == "call_expression":
            receiver = self.callee(receiver)[0] or bare(receiver.children[0])
        return "procedure" in self.text(receiver).lower()

    def _is_maker(self, node: Node) -> bool:
        called = self.callee(node)[1] if node.type == "call_expression" else ""
        given = arguments(node)
        return called == "mergeRouters" or bool(_MAKER.fullmatch(called) and given and given[0].type == "object")

    def _router(self, node: Node) -> Router | None:
        """Return the router that an expression is. A procedure in a variable is a router with one route."""
        value = self.assigned(bare(node))
        if self._is_maker(value) and self.callee(value)[1] != "mergeRouters":
            value = arguments(value)[0]
        if value.type != "object" and not self._is_maker(value) and not self._is_procedure(value):
            return self.name(node)
        if value.id not in self._routers:
            self._make(value)
        return self._routers[value.id]

    def _make(self, value: Node) -> None:
        outer = receiving(value)
        if outer is not None and outer.type == "arguments" and outer.parent and self._is_maker(outer.parent):
            outer = receiving(outer.parent)
        is_held = outer is not None and outer.type in (
            "variable_declarator",
            "export_statement",
            "assignment_expression",
        )
        is_procedure = self._is_procedure(value)
        own = (self.bound_name(outer),) if outer and is_held and is_procedure else ()
        router = self._routers[value.id] = self.new_router(own)
        if outer and is_held:
            self.publish_held(router, outer)
        if is_procedure:
            self.add_served(_METHODS[self.callee(value)[1]], (), router, (value, value), arguments(value)[0])
        for member in parts(value) if value.type == "object" else [] if is_procedure else arguments(value):
            self._add_member(router, member)

    def _add_member(self, router: Router, member: Node) -> None:
        value = bare(parts(member)[0] if member.type == "spread_element" else member_value(member))
        has_key = member.type in ("pair", "shorthand_property_identifier")
        path = (key_name(member.child_by_field_name("key") or member),) if has_key else ()
        if has_key and self._is_procedure(value):
            self.add_served(_METHODS[self.callee(value)[1]], path, router, (member, member), arguments(value)[0])
        elif value.type not in FUNCTIONS and (child := self._router(value)):
            self.mount(router, child, path, overrides=True)

    def _serve(self, call: Node) -> None:
        options = entries(next(iter(arguments(call)), None))
        router = self._router(options["router"]) if "router" in options else None
        if router is None:
            return
        if self.callee(call)[1] == "createNextApiHandler" and (place := place_of(self.file.path)):
            self.mount(place[0], router, (f"/{place[1].rpartition('/')[0]}",))
        else:
            self.mount(None, router, ("/", *self.path(options.get("endpoint") or options.get("basePath"))))
