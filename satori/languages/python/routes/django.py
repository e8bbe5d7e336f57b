"""Reads Django's URL patterns, and the routers of Django REST framework."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, NO_PREFIX, Joining, Name, Path, Router
from satori.extract.routes.nodes import enclosing, parts
from satori.languages.python.routes.routers import PythonRouters, member_of, with_http_members

_HINT = re.compile(
    rb"from django\.(?:conf\.)?urls import (?:\([^)]*|.*)\b(?:path|re_path|url)\b"
    rb"|from rest_framework[\w.]* import (?:\([^)]*|.*)(?:\baction\b|[rR]outer|[vV]iew[sS]et)"
)
_ROOT = re.compile(rb"""^ROOT_URLCONF\b[^=\n]*+= *+["']([\w.]++)["']""", re.MULTILINE)
_LANGUAGE = "<language>/"

# For each action of a view set: its method, whether it is about one object, and the classes that provide it.
_ACTIONS = {
    "list": ("GET", False, ("ListModelMixin", "ReadOnlyModelViewSet", "ListAPIView", "ListCreateAPIView")),
    "create": ("POST", False, ("CreateModelMixin", "CreateAPIView", "ListCreateAPIView")),
    "retrieve": ("GET", True, ("RetrieveModelMixin", "ReadOnlyModelViewSet", "RetrieveAPIView")),
    "update": ("PUT", True, ("UpdateModelMixin", "UpdateAPIView")),
    "partial_update": ("PATCH", True, ("UpdateModelMixin", "UpdateAPIView")),
    "destroy": ("DELETE", True, ("DestroyModelMixin", "DestroyAPIView")),
}


class DjangoRoutes(PythonRouters):
    joining = Joining.PLAIN

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        if b"urlpatterns" in source or b"ViewSet" in source or b"\nROOT_URLCONF" in source:
            return True
        return source.startswith(b"ROOT_URLCONF") or bool(_HINT.search(source))

    def read(self) -> None:
        for found in _ROOT.finditer(self.file.source):
            self.file.facts.applications.append(Name("urlpatterns", found.start(), found[1].decode()))
        super().read()
        if b"ViewSet" in self.file.source:
            self._inherit_actions()

    def is_router_name(self, name: str) -> bool:
        return name.endswith("urlpatterns")

    def is_maker(self, call: Node) -> bool:
        called = self.callee(call)[1]
        return called.endswith("Router") and called not in ("APIRouter", "Router")

    def make(self, call: Node) -> Router:
        return self.new_router()

    def is_entry(self, call: Node) -> bool:
        receiver, called = self.callee(call)
        if receiver is not None and not self.text(receiver).endswith("urls"):
            return False
        if called in ("path", "re_path", "url"):
            return self.argument(call, 1, "view") is not None
        return called == "i18n_patterns"

    def add_entry(self, router: Router, call: Node) -> None:
        called = self.callee(call)[1]
        if called == "i18n_patterns":
            self._add_translated(router, call)
            return
        path = self.path(self.argument(call, 0, "route", "regex"))
        path = path if called == "path" else _unanchored(path)
        view = self.argument(call, 1, "view")
        if view is not None and self._is_included(view):
            self._include(self.group(router, path or NO_PREFIX), view)
            return
        name, as_view = self.view(view)
        actions = self.argument(as_view, 0, "actions") if as_view else None
        if name and actions is not None and actions.type == "dictionary":
            for pair in parts(actions):
                method, action = (self.literal(pair.child_by_field_name(field)) for field in ("key", "value"))
                if method and action:
                    self.add_route([method.upper()], path, router, call, [name, member_of(name, action)])
            return
        handlers = [] if name is None else with_http_members(name) if as_view else [name]
        self.add_route([ANY_METHOD], path, router, call, handlers, is_inline=view is not None and view.type == "lambda")

    def _add_translated(self, router: Router, call: Node) -> None:
        group = self.group(router, (_LANGUAGE,))
        if self.text(self.argument(call, None, "prefix_default_language")) == "False":
            self.mount(router, group)
        for entry in self.positional(call):
            self.fill(group, entry)

    def _is_included(self, view: Node) -> bool:
        if view.type == "call":
            return self.callee(view)[1] == "include"
        return view.type in ("tuple", "list") or (view.type == "attribute" and self.text(view).endswith(".urls"))

    def _include(self, router: Router, node: Node | None) -> None:
        if node is None:
            return
        if node.type == "call" and self.callee(node)[1] == "include":
            self._include(router, self.argument(node, 0, "arg"))
        elif node.type == "tuple" and parts(node) and not self._has_only_entries(node):
            self._include(router, parts(node)[0])  # The others are namespaces.
        elif module := self.literal(node):
            self.mount(router, Name("urlpatterns", node.start_byte, module))
        else:
            self.fill(router, node)

    def _has_only_entries(self, node: Node) -> bool:
        return all(part.type == "call" and self.is_entry(part) for part in parts(node))

    def routers_in(self, node: Node) -> list[Router]:
        found = super().routers_in(node)
        if node.type == "attribute" and self.text(node).endswith(".urls"):
            owner = self.router(node.child_by_field_name("object"))
            found += [owner] if owner else []
        # A name may be a module's.
        modules = [each for each in found[:1] if isinstance(each, Name) and not self.is_router_name(each.last)]
        return found + [member_of(module, "urlpatterns") for module in modules]

    def on_call(self, call: Node) -> bool:
        receiver, called = self.callee(call)
        if called == "register" and receiver is not None:
            return self._register(receiver, call)
        if called == "action" and call.parent is not None and call.parent.type == "decorator":
            self._add_action(call, call.parent)
            return True
        return False

    def _register(self, receiver: Node, call: Node) -> bool:
        maker = self.assigned(receiver)
        is_made_here = maker is not None and maker.type == "call" and self.is_maker(maker)
        view_set = self.name(self.argument(call, 1, "viewset"))
        if view_set is None or not (is_made_here or "router" in self.text(receiver).lower()):
            return False
        has_slash = not (maker and is_made_here) or self.text(self.argument(maker, None, "trailing_slash")) != "False"
        prefix = _unanchored(self.path(self.argument(call, 0, "prefix")))
        inner = (*prefix, "/") if any(prefix) else ()
        router = self.router(receiver)
        self.mount(router, view_set, inner)
        for action, (method, is_detail, classes) in _ACTIONS.items():
            path = (*inner, *_lookup(view_set)) if is_detail else prefix
            path = (*path, "/") if has_slash and any(path) else path
            (route,) = self.add_route([method], path, router, call, [view_set, member_of(view_set, action)])
            route.provided_by = ("ModelViewSet", *classes)
        return True

    def _add_action(self, call: Node, decorator: Node) -> None:
        function = decorator.parent.child_by_field_name("definition") if decorator.parent else None
        owner = enclosing(decorator, "class_definition")
        detail = self.argument(call, 1, "detail")
        if function is None or owner is None or detail is None:
            return
        view_set = Name(self.text(owner.child_by_field_name("name")), function.end_byte - 1)
        name = function.child_by_field_name("name")
        own = self.path(self.argument(call, 2, "url_path")) or (self.text(name),)
        path = (*_lookup(view_set), "/", *own, "/") if self.text(detail) == "True" else (*own, "/")
        methods = self.argument(call, 0, "methods")
        known = ["GET"] if methods is None else self.methods(methods) or [ANY_METHOD]
        self.add_route(known, path, view_set, decorator, decorates=name)

    def _inherit_actions(self) -> None:
        """Serve the actions of a view set's bases wherever the view set is served."""
        for node in self.nodes("class_definition"):
            name = self.text(node.child_by_field_name("name"))
            bases = node.child_by_field_name("superclasses")
            if "ViewSet" in name or "ViewSet" in self.text(bases):
                for base in filter(None, map(self.name, parts(bases))):
                    self.mount(Name(name, node.end_byte), base)


def _lookup(view_set: Name) -> Path:
    return "<", replace(member_of(view_set, "lookup_field"), otherwise="pk"), ">"


def _unanchored(path: Path) -> Path:
    """Drop the `^` and the `$` of a regular expression."""
    pieces = list(path)
    if pieces and isinstance(pieces[0], str):
        pieces[0] = pieces[0].removeprefix("^")
    if pieces and isinstance(pieces[-1], str):
        pieces[-1] = pieces[-1].removesuffix("$").removesuffix("\\Z")
    return tuple(pieces)
