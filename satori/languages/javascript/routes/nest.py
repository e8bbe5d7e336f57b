"""Reads NestJS's controllers, and the prefixes that an application and its modules give them."""

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, METHODS, Joining, Mount, Name, Path, Router, Shared
from satori.extract.routes.reader import RouteFile
from satori.languages.javascript.nodes import parts
from satori.languages.javascript.routes.values import JavaScriptValues, arguments, bare, entries

_METHODS = {**{method.title(): method for method in METHODS}, "All": ANY_METHOD, "Sse": "GET"}
_APPLICATION = Shared("nest")
_DEFAULT_VERSION = Shared("nest/default-version")


class NestRoutes(JavaScriptValues):
    hints = (b"@Controller(", b"@nestjs/", b".setGlobalPrefix(")
    joining = Joining.TRIMMED

    def __init__(self, file: RouteFile) -> None:
        super().__init__(file)
        self._controllers: dict[tuple[int, Path], Router] = {}

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        marks = (b"@Controller(", b"controllers:", b"NestFactory", b"RouterModule", b"setGlobalPrefix", b"Versioning")
        return super().wants(source, path) and any(mark in source for mark in marks)

    def read(self) -> None:
        for node in self.nodes("class_declaration", "abstract_class_declaration"):
            self._on_class(node)
        source = self.file.source
        if b"NestFactory" in source or b"setGlobalPrefix" in source or b"RouterModule" in source:
            self._on_application({self.callee(call)[1]: call for call in self.nodes("call_expression")})

    def _decorators(self, node: Node) -> list[tuple[str, Node]]:
        """Return the name and the call of each decorator. The grammars put them in a definition, or before it."""
        found = [child for child in node.children if child.type == "decorator"]
        before = node.prev_named_sibling
        while before is not None and before.type in ("decorator", "comment"):
            found.insert(0, before)
            before = before.prev_named_sibling
        calls = [parts(each)[0] for each in found if each.type == "decorator"]
        return [(self.callee(call)[1], call) for call in calls if call.type == "call_expression"]

    def _on_class(self, node: Node) -> None:
        decorators = dict(self._decorators(node))
        name = Name(self.text(node.child_by_field_name("name")), node.end_byte)
        listed = entries(next(iter(arguments(decorators.get("Module"))), None)).get("controllers")
        for controller in filter(None, map(self.name, parts(listed))):
            self.mount(name, controller)
        if "Controller" not in decorators:
            return
        for member in parts(node.child_by_field_name("body")):
            own = self._decorators(member) if member.type == "method_definition" else []
            for called, call in own:
                if called in _METHODS:
                    router = self._controller(name, decorators["Controller"], dict(own).get("Version"))
                    for path in self.paths(next(iter(arguments(call)), None)):
                        self.add_route(
                            [_METHODS[called]], path, router, call, decorates=member.child_by_field_name("name")
                        )

    def _controller(self, name: Name, call: Node, own_version: Node | None) -> Router:
        given = next(iter(arguments(call)), None)
        options = entries(given)
        version = next(iter(arguments(own_version)), options.get("version"))
        key = call.id, self.path(version)
        if key not in self._controllers:
            # A module's path applies to the class, which has one place for all its versions.
            outer = name if own_version is None else self.new_router()
            for prefix in [()] if version is None else self._versions(version):
                parent = _DEFAULT_VERSION if version is None else _APPLICATION
                self.file.facts.mounts.append(Mount(parent, outer, prefix, is_fallback=True))
            router = self._controllers[key] = self.new_router()
            for prefix in self.paths(options.get("path") if given is not None and given.type == "object" else given):
                self.mount(outer, router, prefix)
        return self._controllers[key]

    def _versions(self, node: Node) -> list[Path]:
        written = parts(node) if node.type == "array" else [node]
        return [() if self.text(each) == "VERSION_NEUTRAL" else ("v", *self.path(each)) for each in written]

    def _on_application(self, calls: dict[str, Node]) -> None:
        given = arguments(calls.get("setGlobalPrefix"))
        if given or b"NestFactory.create" in self.file.source:
            excluded = parts(entries(given[1]).get("exclude")) if len(given) > 1 else []
            paths = (self.path(entries(each).get("path", each)) for each in excluded)
            unless = tuple(path[0] for path in paths if len(path) == 1 and isinstance(path[0], str))
            prefix = self.path(given[0]) if given else ()
            self.file.facts.mounts.append(Mount(None, _APPLICATION, prefix, unless=unless, is_fallback=not given))
            options = entries(next(iter(arguments(calls.get("enableVersioning"))), None))
            is_in_path = "type" not in options or self.text(options["type"]).endswith("URI")
            default = options.get("defaultVersion") if is_in_path else None
            for version in self._versions(default) if default else [()]:
                self.mount(_APPLICATION, _DEFAULT_VERSION, version)
        for call in self.nodes("call_expression") if b"RouterModule" in self.file.source else ():
            if self.text(call.children[0]) == "RouterModule.register" and arguments(call):
                self._add_modules(_DEFAULT_VERSION, self.assigned(arguments(call)[0]))

    def _add_modules(self, parent: Router, listed: Node | None) -> None:
        for item in map(bare, parts(listed)):
            options = entries(item)
            group = self.group(parent, self.path(options.get("path")))
            if module := self.name(options.get("module", item)):
                self.mount(group, module)
            self._add_modules(group, options.get("children"))
