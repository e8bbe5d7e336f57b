"""Reads the PHP values that routes are made of: strings, arrays, class names and the paths of files."""

import functools
import posixpath
import re

from tree_sitter import Node

from satori.extract.routes.facts import Name, Path, unknown
from satori.extract.routes.nodes import enclosing, field, part, parts
from satori.extract.routes.reader import RouteReader

_APPLICATION = re.compile(r"(.*?)(?:^|/)(?:app/(?!app/|bootstrap/|routes/)|bootstrap/|routes/)")
_PATH_FUNCTIONS = {"base_path": "", "app_path": "app"}


class PhpValues(RouteReader):
    def arguments(self, call: Node) -> list[Node]:
        return [parts(each)[-1] for each in parts(field(call, "arguments"), "argument") if parts(each)]

    def items(self, node: Node | None) -> list[Node]:
        """Return an array's values, or else the one value."""
        if node is None or node.type != "array_creation_expression":
            return [node] if node else []
        return [parts(entry)[-1] for entry in parts(node)]

    def entries(self, node: Node) -> dict[str, Node]:
        pairs = map(parts, parts(node, "array_element_initializer"))
        return {self.string(pair[0]): pair[1] for pair in pairs if len(pair) == 2}

    def string(self, node: Node | None) -> str:
        """Return the text of a string literal, and else nothing."""
        return self.spelt(node) if node is not None and node.type in ("string", "encapsed_string") else ""

    def spelt(self, node: Node) -> str:
        return "".join(each if isinstance(each, str) else unknown(each.dotted) for each in self.path(node))

    def path(self, node: Node | None) -> Path:
        if node is None or node.type == "null":
            return ()
        written = self.text(node)
        if node.type in ("string", "encapsed_string", "binary_expression", "parenthesized_expression"):
            return tuple(piece for each in parts(node) for piece in self.path(each)) or ("",)
        if node.type in ("string_content", "escape_sequence"):
            return (written.replace("\\\\", "\\"),)
        if node.type in ("class_constant_access_expression", "name"):
            dotted = re.sub(r"::|\\", ".", written).lstrip(".")
            return (Name(dotted, node.end_byte - 1, is_global="\\" in written),)
        return (unknown(written.removeprefix("$")),)

    def class_name(self, node: Node) -> str:
        """Return the full name that `Name::class` stands for, with a backslash at its start."""
        written = self.text(node)
        if not written.endswith("::class"):
            return ""
        name = written.removesuffix("::class")
        if name in ("self", "static"):
            name = self.text(field(enclosing(node, "class_declaration"), "name"))
        head, slash, rest = name.partition("\\")
        own = self.text(field(part(self.file.root, "namespace_definition"), "name"))
        start = self._imports.get(head, f"{own}\\{head}") if head else ""
        return "\\" + (start + slash + rest).lstrip("\\")

    @functools.cached_property
    def _imports(self) -> dict[str, str]:
        imports = {}
        for clause in self.nodes("namespace_use_clause"):
            shared = self.text(part(enclosing(clause, "namespace_use_declaration"), "namespace_name"))
            name = self.text(part(clause))
            imports[self.text(field(clause, "alias")) or name.rpartition("\\")[2]] = f"{shared}\\{name}"
        return imports

    def file_path(self, node: Node | None) -> str:
        """Return the path in the repository that an expression such as `__DIR__.'/api.php'` names, or nothing."""
        if node is None:
            return ""
        if self.text(node) in ("__DIR__", "dirname(__FILE__)"):
            return posixpath.dirname(self.file.path) or "."
        if node.type == "parenthesized_expression":
            return self.file_path(part(node))
        if node.type == "binary_expression":
            start = self.file_path(field(node, "left"))
            return start and start + self.string(field(node, "right"))
        function, arguments = self.text(field(node, "function")), self.arguments(node)
        if function == "dirname" and len(arguments) == 1 and (inner := self.file_path(arguments[0])):
            return f"{inner}/.."
        if function not in _PATH_FUNCTIONS:
            return ""
        application = _APPLICATION.match(self.file.path)
        root = application[1] if application else ""
        return "/".join((root or ".", _PATH_FUNCTIONS[function], *map(self.string, arguments)))
