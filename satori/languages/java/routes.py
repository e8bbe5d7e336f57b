"""Reads Spring's request mappings. Kotlin's reader replaces the methods that know the grammar."""

import re
from typing import ClassVar

from tree_sitter import Node

from satori.extract.routes.controllers import ControllerReader
from satori.extract.routes.facts import ANY_METHOD, METHODS, Name, Path, Router, unknown
from satori.extract.routes.nodes import field, part, parts

_HINT = re.compile(rb"@(?:[\w.]+\.)?(?:(?:Request|Get|Post|Put|Patch|Delete)Mapping|(?:Rest)?Controller)\b")
_MAPPINGS = {f"{method.title()}Mapping": method for method in ("GET", "POST", "PUT", "PATCH", "DELETE")}
_DOTTED = re.compile(r"\w+(?:\.\w+)*")

Arguments = dict[str, list[Node]]  # An annotation's values by their keys, with arrays spread.


class SpringRoutes(ControllerReader):
    class_types: ClassVar[tuple[str, ...]] = ("class_declaration", "interface_declaration", "record_declaration")

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return b"org.springframework" in source and bool(_HINT.search(source))

    def read(self) -> None:
        for node in self.classes():
            self._read_class(node)

    def classes(self) -> list[Node]:
        return self.nodes(*self.class_types)

    def _read_class(self, node: Node) -> None:
        annotations = {name: arguments for name, arguments, _ in self.annotations(node)}
        name = self.name_of(node)
        own = self.own_name(name) or Name(self.text(name), node.start_byte, is_own=True)
        if any(each.endswith("FeignClient") for each in annotations):
            return
        mapping = annotations.get("RequestMapping")
        prefixes = [] if mapping is None else self._paths(mapping)
        bases = [
            Name(written[0], node.start_byte, is_type=True)
            for base in self.bases(node)
            if (written := _DOTTED.match(self.text(base)))
        ]
        is_abstract = "abstract" in map(self.text, getattr(part(node, "modifiers"), "children", ()))
        is_served = not is_abstract and any(each.endswith("Controller") for each in annotations)
        self.set_prefixes(own, bases, prefixes)
        router = self.routes_of(own, bases, is_served, prefixes[0] if prefixes else ())
        for method in self.methods(node):
            self._read_method(method, router, self._verbs(mapping or {}))

    def _read_method(self, method: Node, router: Router, class_verbs: list[str]) -> None:
        for name, arguments, annotation in self.annotations(method):
            if name in _MAPPINGS or name == "RequestMapping":
                verbs = [_MAPPINGS[name]] if name in _MAPPINGS else self._verbs(arguments)
                verbs = verbs + class_verbs or [ANY_METHOD]
                for path in self._paths(arguments):
                    self.add_route(verbs, path, router, annotation, decorates=self.name_of(method))

    def _verbs(self, arguments: Arguments) -> list[str]:
        written = (self.text(value).rpartition(".")[2] for value in arguments.get("method", ()))
        return [verb for verb in written if verb in METHODS]

    def _paths(self, arguments: Arguments) -> list[Path]:
        return [self.path(value) for value in arguments.get("value") or arguments.get("path", [])] or [()]

    def path(self, node: Node) -> Path:
        written = self.text(node)
        if node.type == "string_literal":
            return tuple(piece for child in parts(node) for piece in self.string_part(child))
        if node.type in ("binary_expression", "additive_expression", "parenthesized_expression"):
            return tuple(piece for child in parts(node) for piece in self.path(child))
        return (Name(written, node.end_byte - 1),) if _DOTTED.fullmatch(written) else (unknown(written),)

    def string_part(self, node: Node) -> Path:
        return (re.sub(r"\\([\\$\"])", r"\1", self.text(node)),)

    def name_of(self, definition: Node) -> Node | None:
        return field(definition, "name")

    def methods(self, node: Node) -> list[Node]:
        return parts(field(node, "body"), "method_declaration")

    def bases(self, node: Node) -> list[Node]:
        interfaces = part(node, "super_interfaces", "extends_interfaces")
        return parts(field(node, "superclass")) + parts(part(interfaces))

    def annotations(self, definition: Node) -> list[tuple[str, Arguments, Node]]:
        found = []
        for annotation in parts(part(definition, "modifiers"), "annotation", "marker_annotation"):
            arguments: Arguments = {}
            for argument in parts(field(annotation, "arguments")):
                value = field(argument, "value") or argument
                values = parts(value) if value.type == "element_value_array_initializer" else [value]
                arguments[self.text(field(argument, "key")) or "value"] = values
            found.append((self.text(field(annotation, "name")).rpartition(".")[2], arguments, annotation))
        return found
