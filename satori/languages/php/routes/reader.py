"""Reads Laravel's routes, and the prefixes that providers and `bootstrap/app.php` give to files of routes."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, Joining, Mount, Name, Path, Router, Shared
from satori.extract.routes.nodes import field, part, parts
from satori.extract.routes.nouns import singular
from satori.languages.php.routes.values import PhpValues

_VERBS = {verb.lower(): verb for verb in ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")}
_VERBS |= {"any": ANY_METHOD, "redirect": ANY_METHOD, "permanentRedirect": ANY_METHOD, "view": "GET"}
# For each action of a resource: its methods, whether it is about one object, and the end of its path.
_ACTIONS = {
    "index": (("GET",), False, ""),
    "create": (("GET",), False, "/create"),
    "store": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "/edit"),
    "update": (("PUT", "PATCH"), True, ""),
    "destroy": (("DELETE",), True, ""),
}
_RESOURCES = {
    "resource": tuple(_ACTIONS),
    "apiResource": ("index", "store", "show", "update", "destroy"),
    "singleton": ("show", "edit", "update"),
    "apiSingleton": ("show", "update"),
}
_CLOSURES = ("anonymous_function", "arrow_function")
_CALLS = ("scoped_call_expression", "member_call_expression")
_INCLUDES = ("require_expression", "require_once_expression", "include_expression", "include_once_expression")


class _Group(NamedTuple):
    router: Router | None
    namespace: str = ""
    controller: str = ""
    file: str = ""  # The key of the file's own router, whose mount may add a namespace.


class _Link(NamedTuple):
    """One call of a chain."""

    name: str
    arguments: list[Node]
    node: Node


class LaravelRoutes(PhpValues):
    joining = Joining.TRIMMED
    hints = (b"Route::", b"$router->", b"withRouting", b"loadRoutesFrom")

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return super().wants(source, path) or ("/routes/" in f"/{path}" and b"__DIR__" in source)

    def read(self) -> None:
        own = Shared(self.file.path)
        ending = f"/{self.file.path}"
        if ending.endswith("/routes/api.php"):
            self.file.facts.prefixes.append((own, ("api",)))
        elif ending.endswith("/routes/web.php"):
            self.file.facts.applications.append(own)
        self._walk(self.file.root, _Group(own, file=own.key))

    def _walk(self, node: Node, group: _Group) -> None:
        if node.type in _INCLUDES and group.router is not None:
            self._load(part(node), group)
        elif node.type not in _CALLS or not self._read_chain(node, group):
            if node.type == "class_declaration" and "Provider" in self.text(part(node, "base_clause")):
                group = _Group(None)
            for child in parts(node):
                self._walk(child, group)

    def _read_chain(self, node: Node, group: _Group) -> bool:
        links: list[_Link] = []
        head: Node | None = node
        while head is not None and head.type in _CALLS:
            links.insert(0, _Link(self.text(field(head, "name")), self.arguments(head), head))
            head = field(head, "object") or field(head, "scope")
        for link in links:
            if link.name == "withRouting":
                self._read_bootstrap(link.node)
                return True
            if link.name == "loadRoutesFrom" and link.arguments:
                self._load(link.arguments[0], group)
        if self.text(head).rpartition("\\")[2] not in ("Route", "$router", "$this->router", "$app->router"):
            return False
        for position, link in enumerate(links):
            if not link.arguments:
                continue
            if link.name in ("prefix", "namespace", "controller"):
                group = self._with(group, {link.name: link.arguments[0]})
            elif link.name == "group":
                self._read_group(link.arguments, group)
            elif self._read_routes(link, {each.name: each.arguments for each in links[position + 1 :]}, node, group):
                break
        return True

    def _with(self, group: _Group, attributes: dict[str, Node]) -> _Group:
        if "prefix" in attributes:
            group = group._replace(router=self.group(group.router, self.path(attributes["prefix"])))
        if namespace := self.string(attributes.get("namespace")):
            group = group._replace(namespace=_qualified(group.namespace, namespace))
        if "controller" in attributes:
            group = group._replace(controller=self._class(attributes["controller"], group))
        return group

    def _read_group(self, arguments: list[Node], group: _Group) -> None:
        group = self._with(group, self.entries(arguments[0]) if len(arguments) > 1 else {})
        if arguments[-1].type in _CLOSURES:
            self._walk(arguments[-1], group)
        else:
            self._load(arguments[-1], group)

    def _read_bootstrap(self, call: Node) -> None:
        given = {
            self.text(field(each, "name")): parts(each)[-1] for each in parts(field(call, "arguments"), "argument")
        }
        self._load(given.get("web"), _Group(None))
        self._load(given.get("api"), _Group(self.group(None, self.path(given.get("apiPrefix")) or ("api",))))
        if "health" in given:
            self.add_route(["GET"], self.path(given["health"]), None, given["health"])
        for key in ("using", "then", ""):
            if key in given:
                self._walk(given[key], _Group(None))

    def _load(self, files: Node | None, group: _Group) -> None:
        """Mount the files of routes that an expression names."""
        for node in self.items(files):
            if path := self.file_path(node):
                namespace = group.namespace.strip("\\").replace("\\", ".")
                child = Shared(posixpath.normpath(path))
                self.file.facts.mounts.append(Mount(group.router, child, overrides=True, namespace=namespace))

    def _read_routes(self, link: _Link, later: dict[str, list[Node]], chain: Node, group: _Group) -> bool:
        name, arguments = link.name, link.arguments
        if later.get("prefix"):
            group = self._with(group, {"prefix": later["prefix"][0]})
        options = {key: [value] for key, value in self.entries(arguments[-1]).items()} | later
        if name in _VERBS:
            action = arguments[1:] if _VERBS[name] == name.upper() else []
            self._add([_VERBS[name]], self.path(arguments[0]), action or later.get("uses", []), chain, group)
        elif name == "match" and len(arguments) > 1:
            verbs = [self.string(each).upper() or ANY_METHOD for each in self.items(arguments[0])]
            self._add(verbs, self.path(arguments[1]), arguments[2:], chain, group)
        elif name == "fallback":
            self._add(["GET"], ("{fallbackPlaceholder}",), arguments, chain, group)
        elif name in _RESOURCES and len(arguments) > 1:
            self._add_resource(name, arguments[0], arguments[1], options, chain, group)
        elif name.removesuffix("s") in _RESOURCES:
            for entry in parts(arguments[0], "array_element_initializer"):
                self._add_resource(name[:-1], parts(entry)[0], parts(entry)[-1], options, entry, group)
        else:
            return False
        return True

    def _add(self, verbs: Sequence[str], path: Path, actions: list[Node], node: Node, group: _Group) -> None:
        action = self.entries(actions[0]).get("uses", actions[0]) if actions else None
        items = self.items(action)
        is_inline = any(each.type in _CLOSURES for each in items)
        owner, method = "", ""
        if len(items) == 2:
            owner, method = self._class(items[0], _Group(None)), self.string(items[1])
        elif items and group.controller and self.string(items[0]).isidentifier():
            owner, method = group.controller, self.string(items[0])
        elif items:
            owner, _, method = self._class(items[0], group).partition("@")
        handlers = [] if is_inline else _handlers(owner, method or "__invoke", action or node, group)
        self.add_route(verbs, path, group.router, node, handlers, is_inline=is_inline)

    def _add_resource(
        self, kind: str, name: Node, controller: Node, options: dict[str, list[Node]], node: Node, group: _Group
    ) -> None:
        def listed(key: str) -> list[str]:
            return [self.string(each) for value in options.get(key, ()) for each in self.items(value)]

        renamed = {
            key: self.string(to) for each in options.get("parameters", ()) for key, to in self.entries(each).items()
        }
        renamed |= dict(zip(listed("parameter")[:1], listed("parameter")[1:], strict=False))

        def parameter(word: str) -> str:
            return f"/{{{(renamed.get(word) or singular(word)).replace('-', '_')}}}"

        prefix, _, nested = self.spelt(name).strip("/").rpartition("/")
        *parents, last = re.split(r"\.(?![^{]*\})", nested)
        base = "/".join((prefix, *(parent + parameter(parent) for parent in parents), last))
        one = (f"{prefix}/{last}" if "shallow" in options else base) + parameter(last)
        actions = list(_RESOURCES[kind])
        if kind.endswith("ingleton"):
            one = base
            actions += ["store", "destroy"] if "creatable" in options else []
            actions += ["create"] if "creatable" in options and kind == "singleton" else []
            actions += ["destroy"] if "destroyable" in options else []
        owner = self._class(controller, group)
        for action, (verbs, is_about_one, ending) in _ACTIONS.items():
            is_wanted = action in listed("only") if "only" in options else True
            if action in actions and is_wanted and action not in listed("except"):
                path = (one if is_about_one else base) + ending
                self.add_route(verbs, (path,), group.router, node, _handlers(owner, action, controller, group))

    def _class(self, node: Node, group: _Group) -> str:
        """Return a class's name, which starts with a backslash if no group can add to it."""
        written = self.string(node)
        return _qualified(group.namespace, written) if written else self.class_name(node)


def _qualified(namespace: str, name: str) -> str:
    return name if name.startswith("\\") or not namespace else f"{namespace}\\{name}"


def _handlers(owner: str, method: str, node: Node, group: _Group) -> list[Name]:
    dotted = owner.strip("\\").replace("\\", ".")
    within = "" if owner.startswith("\\") else group.file
    # A provider's property or a default may put a namespace before a relative name, so that is matched by its words.
    start = Name("", node.end_byte - 1, "\\") if owner.startswith("\\") else Name("", node.end_byte - 1, is_global=True)
    return [replace(start, dotted=each, within=within) for each in (f"{dotted}.{method}", dotted)] if dotted else []
