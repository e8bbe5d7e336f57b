"""Reads a Rails routes file by walking its blocks as Rails would run them."""

import re
from typing import NamedTuple

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, Joining, Mount, Name, Route, Shared, unknown
from satori.extract.routes.nodes import field, part, parts
from satori.extract.routes.reader import RouteFile, RouteReader
from satori.languages.ruby.routes.scopes import Options, Scope, camelized, joined, option

_VERBS = ("get", "post", "put", "patch", "delete", "options")
# For each action of a resource: its methods, the level that it is on, and the end of its path.
_ACTIONS = {
    "index": (("GET",), "collection", ""),
    "create": (("POST",), "collection", ""),
    "new": (("GET",), "new", ""),
    "edit": (("GET",), "member", "edit"),
    "show": (("GET",), "member", ""),
    "update": (("PATCH", "PUT"), "member", ""),
    "destroy": (("DELETE",), "member", ""),
}
_DRAWN_FILE = re.compile(r"(?:^|/)config/routes/(.+)\.rb$")
_DRAW = re.compile(r"(?:::)?(.*?)\.?routes\.(?:draw|append|prepend)")
_API_ONLY = ("application.rb", "config.api_only = true")  # Such an application serves no forms.
_SHORTHAND = re.compile(r"/?([-\w/]+)/([-\w]+)")
_MAX_STEPS = 200_000  # Loops and concerns multiply. The largest applications take a tenth of this.


class _Call(NamedTuple):
    name: str
    arguments: list[Node]  # Without the options.
    options: Options
    target: tuple[Node, Node] | None  # The two sides of `"path" => "controller#action"`.
    first: Node
    last: Node  # The last before its block.
    block: Node | None


class RailsRoutes(RouteReader):
    joining = Joining.TRIMMED
    hints = (b"routes.draw", b"routes.append", b"routes.prepend")

    def __init__(self, file: RouteFile) -> None:
        super().__init__(file)
        self._application = f"/{file.path}".rpartition("/config/")[0]
        self._concerns: dict[str, Node | None] = {}  # Methods that the file defines are run like these.
        self._running: set[str] = set()
        self._steps = 0

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return "config/routes/" in path or super().wants(source, path)

    def read(self) -> None:
        for method in self.nodes("method"):
            self._concerns[f"def {self.text(field(method, 'name'))}"] = field(method, "body")
        draws = [(call, drawn) for call in self.nodes("call") if (drawn := _DRAW.fullmatch(self._head(call)))]
        for call, drawn in draws:
            engine = drawn[1] if drawn[1].endswith("::Engine") else ""
            module = engine.removesuffix("::Engine").replace("::", "/")
            self._walk(field(call, "block"), Scope(Shared(engine) if engine else None, module=module))
        if not draws and (drawn_file := _DRAWN_FILE.search(self.file.path)):
            self._walk(self.file.root, Scope(self._drawn(drawn_file[1])))

    def _drawn(self, name: str) -> Shared:
        return Shared(f"{self._application}/config/routes/{name}.rb")

    def _head(self, call: Node) -> str:
        if field(call, "block") is None:
            return ""
        return f"{self.text(field(call, 'receiver'))}.{self.text(field(call, 'method'))}"

    def _walk(self, node: Node | None, scope: Scope) -> None:
        for child in parts(node):
            self._steps += 1
            if self._steps > _MAX_STEPS:
                return
            if child.type == "call":
                self._run(child, scope)
            elif child.type == "identifier":
                self._include(f"def {self.text(child)}", scope)
            elif child.type == "assignment" and (values := self._values(field(child, "right"), scope)):
                scope = scope._replace(values=scope.values | {self.text(field(child, "left")): values[0]})
            elif child.type != "method":
                self._walk(child, scope)

    def _run(self, node: Node, scope: Scope) -> None:
        call = self._call(node, scope)
        names = [value for argument in call.arguments for value in self._values(argument, scope)]
        first = next(iter(names), "")
        if receiver := field(node, "receiver"):
            self._loop(receiver, call, scope)
        elif call.name in (*_VERBS, "match", "root"):
            self._match(call, scope)
        elif call.name in ("resources", "resource"):
            for name in names:
                self._resource(name, call, scope)
        elif call.name in ("scope", "with_options"):
            self._walk(call.block, scope.scoped("/".join(names) or option(call.options, "path"), call.options))
        elif call.name == "namespace":
            self._walk(call.block, scope.namespaced(first, call.options))
        elif call.name == "controller":
            self._walk(call.block, scope._replace(controller=first))
        elif call.name == "shallow":
            self._walk(call.block, scope._replace(is_shallow=True))
        elif call.name in ("member", "collection", "new", "nested"):
            self._walk(call.block, scope.on(call.name))
        elif call.name == "concern":
            self._concerns[first] = call.block
        elif call.name == "concerns":
            for name in names:
                self._include(name, scope)
        elif call.name == "draw":
            mount = Mount(scope.router, self._drawn(first), (scope.path,), namespace=camelized(scope.module))
            self.file.facts.mounts.append(mount)
        elif call.name == "mount":
            self._mount(call, scope)
        elif call.name not in ("direct", "resolve"):
            self._include(f"def {call.name}", scope)
            self._walk(call.block, scope)

    def _loop(self, receiver: Node, call: _Call, scope: Scope) -> None:
        variable = self.text(part(field(call.block, "parameters")))
        if call.name != "each" or not variable:
            self._walk(call.block, scope)
            return
        for value in self._values(receiver, scope) if receiver.type.endswith("array") else [unknown(variable)]:
            self._walk(call.block, scope._replace(values=scope.values | {variable: value}))

    def _include(self, name: str, scope: Scope) -> None:
        if name not in self._running:
            self._running.add(name)
            self._walk(self._concerns.get(name), scope)
            self._running.remove(name)

    def _resource(self, name: str, call: _Call, outer: Scope) -> None:
        is_single = call.name == "resource"
        scope = outer.with_resource(name, call.options, is_single)
        limits = call.options if call.options.keys() & {"only", "except"} else outer.defaults
        for action, (verbs, level, ending) in _ACTIONS.items():
            is_wanted = action in limits.get("only", _ACTIONS) and action not in limits.get("except", ())
            if is_wanted and not (is_single and action == "index"):
                for route in self._add(
                    verbs, joined(scope.on(level).path, ending), call, scope, scope.controller, action
                ):
                    route.unless = _API_ONLY if action in ("new", "edit") and "only" not in limits else None
        self._walk(call.block, scope)
        for concern in call.options.get("concerns", ()):
            self._include(concern, scope)

    def _match(self, call: _Call, scope: Scope) -> None:
        options = scope.defaults | call.options
        written = call.arguments
        if call.target:
            written = [call.target[0]]
            options["to"] = self._values(call.target[1], scope)
        if call.name == "root":
            options["to"] = self._values(written[0], scope) if written else options.get("to", [])
            self._add_match(["GET"], "", "", call, scope.on("collection"), options)
            return
        is_single = scope.resource is not None and scope.resource.is_single
        scope = scope.on(option(options, "on", "member" if is_single else "nested"))
        via = options.get("via", ["all"]) if call.name == "match" else [call.name]
        verbs = [verb.upper() if verb.isalpha() and verb != "all" else ANY_METHOD for verb in via]
        for node in written:
            for name in self._values(node, scope):
                is_usual = name in _ACTIONS and name != "edit" and scope.level in ("member", "collection", "new")
                path = option(options, "path", "" if is_usual and node.type.endswith("symbol") else name)
                self._add_match(verbs, path, name, call, scope, options)

    def _add_match(self, verbs: list[str], path: str, name: str, call: _Call, scope: Scope, options: Options) -> None:
        controller = option(options, "controller", scope.controller)
        action = option(options, "action")
        name = name.removesuffix("(.:format)")
        if to := option(options, "to"):
            named, _, action = to.rpartition("#")
            controller = named or controller
        elif not action and (shorthand := _SHORTHAND.fullmatch(name)):
            controller, action = (each.replace("-", "_") for each in shorthand.groups())
        action = action or name.strip("/").replace("-", "_")
        self._add(verbs, joined(scope.path, path), call, scope, controller, action)

    def _add(
        self, verbs: tuple[str, ...] | list[str], path: str, call: _Call, scope: Scope, controller: str, action: str
    ) -> list[Route]:
        handlers = []
        if controller and action.isidentifier():
            owner = scope.controller_class(controller)
            within = scope.router.key if isinstance(scope.router, Shared) and not controller.startswith("/") else ""
            # Only its words tell the class, since `api` may be spelled `Api` or `API`.
            at = call.first.end_byte - 1
            handlers = [Name(each, at, within=within, is_global=True) for each in (f"{owner}.{action}", owner)]
        if not re.sub(r"\(.*\)", "", path):  # A path that is all optional keeps its first slash.
            path = path.replace("(/", "/(", 1)
        return self.add_route(verbs, (path,), scope.router, call.first, handlers, last=call.last)

    def _mount(self, call: _Call, scope: Scope) -> None:
        application = call.target[0] if call.target else next(iter(call.arguments), None)
        at = self._values(call.target[1], scope) if call.target else call.options.get("at", [])
        if application is None or not at:
            return
        name = self.text(field(application, "receiver") or application).removeprefix("::")
        path = joined(scope.path, at[0])
        self.mount(scope.router, Shared(name), (path,))
        handler = Name(name.replace("::", "."), application.end_byte - 1, is_global=True)
        handlers = [handler] if handler.last.isidentifier() else []
        self.add_route([ANY_METHOD], (path,), scope.router, call.first, handlers, last=call.last)

    def _call(self, node: Node, scope: Scope) -> _Call:
        method, listed = field(node, "method") or node, field(node, "arguments")
        arguments, target = [], None
        options: Options = {}
        for argument in (each for one in parts(listed) for each in (parts(one) if one.type == "hash" else [one])):
            key, value = field(argument, "key"), field(argument, "value")
            if key is None or value is None:
                arguments += [] if argument.type in ("pair", "hash_splat_argument", "block_argument") else [argument]
            elif key.type.endswith("symbol"):
                options[self.text(key).strip(":")] = self._values(value, scope)
            else:
                target = target or (key, value)
        return _Call(self.text(method), arguments, options, target, method, listed or method, field(node, "block"))

    def _values(self, node: Node | None, scope: Scope) -> list[str]:
        """Return the strings that an expression stands for."""
        if node is None or node.type == "nil":
            return []
        written = self.text(node)
        if node.type in ("array", "symbol_array", "string_array", "interpolation"):
            return [value for each in parts(node) for value in self._values(each, scope)]
        if node.type in ("string", "bare_string", "bare_symbol", "delimited_symbol"):
            return ["".join(value for each in parts(node) for value in self._values(each, scope))]
        if node.type in ("string_content", "escape_sequence", "true", "false"):
            return [written]
        if node.type == "simple_symbol":
            return [written[1:]]
        return [scope.values.get(written, unknown(written))]
