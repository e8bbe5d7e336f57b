"""Reads Flask, FastAPI and Starlette together, since `@app.get` does not show whose an imported `app` is."""

import re

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, METHODS, NO_PREFIX, WEBSOCKET, Router
from satori.languages.python.routes.routers import PythonRouters, with_http_members

_APPLICATIONS = frozenset(("Flask", "Quart", "FastAPI", "Starlette"))
_ROUTERS = frozenset(("Blueprint", "APIRouter", "Router", "Api"))
_ENTRIES = frozenset(("Route", "APIRoute", "WebSocketRoute", "APIWebSocketRoute", "Mount", "Host"))
_DECORATORS = {
    **{method.lower(): method for method in METHODS},
    **dict.fromkeys(("route", "api_route"), "GET"),
    **dict.fromkeys(("websocket", "websocket_route"), WEBSOCKET),
}
# For each call that adds a route: its usual method, and the position of its handler.
_ADDING = {
    "add_url_rule": ("GET", 2),
    "add_api_route": ("GET", 1),
    "add_route": ("GET", 1),
    "add_websocket_route": (WEBSOCKET, 1),
    "add_api_websocket_route": (WEBSOCKET, 1),
}
_MOCKS = frozenset(("mock", "respx", "responses", "httpretty", "mocker"))

_DECORATED = re.compile(rf"@(?!mock\.|unittest\.)[\w.]+\.(?:{'|'.join(_DECORATORS)})\(".encode())


class DecoratorRoutes(PythonRouters):
    hints = (b"flask", b"fastapi", b"starlette", b"register_blueprint", b"include_router", b"add_url_rule")

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return super().wants(source, path) or bool(_DECORATED.search(source))

    def is_maker(self, call: Node) -> bool:
        called = self.callee(call)[1]
        if called == "Router":
            return b"starlette" in self.file.source
        if called.endswith("Router") and self.argument(call, None, "prefix", "tags") is not None:
            return True  # The project's own subclass.
        return called in _APPLICATIONS or called in _ROUTERS or called.endswith(("APIRouter", "Blueprint"))

    def make(self, call: Node) -> Router:
        called = self.callee(call)[1]
        prefix = self.path(self.argument(call, None, "prefix", "url_prefix"))
        router = self.new_router(prefix, is_application=called in _APPLICATIONS)
        if called == "Api" and (parent := self.router(self.argument(call, 0, "app"))):
            self.mount(parent, router)
        if (entries := self.argument(call, 0 if called == "Router" else None, "routes")) is not None:
            self.fill(router, entries)
        return router

    def is_entry(self, call: Node) -> bool:
        source = self.file.source
        called = self.callee(call)[1]
        is_subclass = called.endswith("Route") and self.argument(call, None, "methods") is not None
        return (called in _ENTRIES or is_subclass) and (b"starlette" in source or b"fastapi" in source)

    def add_entry(self, router: Router, call: Node) -> None:
        called = self.callee(call)[1]
        if called not in ("Mount", "Host"):
            self._add(router, call, WEBSOCKET if "WebSocket" in called else "GET", self.argument(call, 1, "endpoint"))
        elif (inner := self.argument(call, 1, "app", "routes")) is not None:
            self.fill(self.group(router, self.path(self.argument(call, 0, "path")) if called == "Mount" else ()), inner)

    def on_call(self, call: Node) -> bool:
        receiver, called = self.callee(call)
        if receiver is None:
            return False
        if called in _DECORATORS:
            return self._on_decorator(receiver, call, _DECORATORS[called])
        if called in _ADDING and self._has_path(receiver, call):
            method, position = _ADDING[called]
            handler = self.argument(call, None, "view_func") or self.argument(call, position)
            handler = handler or (self.argument(call, None, "endpoint", "route") if position == 1 else None)
            self._add(self.router(receiver), call, method, handler)
        elif called in ("register_blueprint", "include_router"):
            child = self.router(self.argument(call, 0, "blueprint", "router"))
            prefix = self.argument(call, None, "url_prefix", "prefix")
            overrides = called == "register_blueprint" and prefix is not None and prefix.type != "none"
            if child:
                self.mount(self.router(receiver), child, self.path(prefix) or NO_PREFIX, overrides)
        elif called == "mount" and self._has_path(receiver, call):
            if child := self.router(self.argument(call, 1, "app")):
                self.mount(self.router(receiver), child, self.path(self.argument(call, 0, "path")))
        elif called == "add_resource" and (view := self.name(self.argument(call, 0))):
            for path in self.positional(call)[1:]:
                handlers = with_http_members(view)
                (route,) = self.add_route([ANY_METHOD], self.path(path), self.router(receiver), call, handlers)
                route.takes_methods = True
        else:
            return False
        return True

    def _has_path(self, receiver: Node, call: Node) -> bool:
        """Tell whether a call's first argument is a route's path, and not a key or a dotted name."""
        path = self.argument(call, 0, "path", "rule")
        if path is None or self.text(receiver).rpartition(".")[2] in _MOCKS:
            return False
        text = self.literal(path)
        if text is None or not text or text.startswith(("/", "{?")):
            return True
        maker = self.assigned(receiver)
        return maker is not None and maker.type == "call" and self.is_maker(maker)

    def _on_decorator(self, receiver: Node, call: Node, method: str) -> bool:
        outer = call.parent
        if outer is None or outer.type not in ("decorator", "call") or not self._has_path(receiver, call):
            return False
        if outer.type == "call":  # It is applied by hand: `app.get("/")(index)`.
            self._add(self.router(receiver), call, method, self.argument(outer, 0), outer)
            return True
        definition = outer.parent.child_by_field_name("definition") if outer.parent else None
        if definition is None:
            return False
        name = definition.child_by_field_name("name")
        path = self.path(self.argument(call, 0, "path", "rule"))
        self.add_route(self._methods(call, method), path, self.router(receiver), outer, decorates=name)
        return True

    def _methods(self, call: Node, usual: str) -> list[str]:
        given = self.argument(call, None, "methods")
        return [usual] if given is None or given.type == "none" else self.methods(given) or [ANY_METHOD]

    def _add(
        self, router: Router | None, call: Node, usual: str, handler: Node | None, last: Node | None = None
    ) -> None:
        path = self.path(self.argument(call, 0, "path", "rule"))
        view, as_view = self.view(handler)
        is_class = view is not None and (as_view is not None or view.last[:1].isupper())
        methods = self._methods(call, usual)
        if view is None or not is_class or usual == WEBSOCKET:
            is_inline = handler is not None and handler.type == "lambda"
            self.add_route(methods, path, router, call, [view] if view else [], last=last, is_inline=is_inline)
        elif self.argument(call, None, "methods") is None:
            (route,) = self.add_route([ANY_METHOD], path, router, call, with_http_members(view), last=last)
            route.takes_methods = True
        else:
            for method in methods:
                handlers = [each for each in with_http_members(view) if each is view or each.last == method.lower()]
                self.add_route([method], path, router, call, handlers, last=last)
