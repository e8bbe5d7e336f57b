"""Reads namespaces, `use` and `require`."""

import posixpath

from tree_sitter import Node

from satori.extract.expressions import Import
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, END, TYPE, VALUE, Binding, Use
from satori.languages.php.expressions import STRINGS, Expressions, arguments_of, last_part
from satori.languages.php.terms import NAMESPACE, absolute

_SPACES = {"function": CALLEE, "const": VALUE}
_OWN_FILE = "./file"
_MAX_LEVELS = 32


class Namespaces:
    def __init__(self, reader: Reader, expressions: Expressions) -> None:
        self.reader = reader
        self.expressions = expressions
        self._start = 0
        self._bindings: list[Binding] = []  # They last until the next namespace.

    def on_namespace(self, node: Node) -> None:
        self._start = node.start_byte
        for binding in self._bindings:
            binding.end = self._start
        self._bindings = []
        if name := node.child_by_field_name("name"):
            self._bind(NAMESPACE, Binding(self.reader.text(name), self._start, self._start))

    def on_use(self, declaration: Node) -> None:
        """Read `use A\\B as C`, `use A\\{B, C}`, and the same for functions and constants."""
        reader = self.reader
        group = declaration.child_by_field_name("body")
        prefix = "".join(f"{reader.text(part)}\\" for part in declaration.children if part.type == "namespace_name")
        clauses = [part for part in parts_of(group or declaration) if part.type == "namespace_use_clause"]
        keyword = declaration.children[1] if group or not clauses else clauses[0].children[0]
        for clause in clauses:
            name = parts_of(clause)[0]
            own = last_part(name)
            space = _SPACES.get(clause.children[0].type) or _SPACES.get(keyword.type, TYPE)
            meant = absolute(prefix + reader.text(name))
            reader.refer(Use.IMPORT, own, meant, arguments=[space])
            alias = clause.child_by_field_name("alias") or own
            self._bind(reader.text(alias), Binding(meant, alias.start_byte, self._start, END, spaces=space))
            if alias is not own:
                reader.alias(reader.text(own), reader.text(alias), alias.start_byte, 0)

    def _bind(self, name: str, binding: Binding) -> None:
        self._bindings.append(self.reader.bind(name, binding, 0))

    def on_include(self, node: Node) -> None:
        """Record a path that starts with `./` for the file's own folder, or with `/` for one that is not known."""
        last = node
        while last.type not in STRINGS and parts_of(last):
            last = parts_of(last)[-1]
        path = self._path(parts_of(node)[-1])
        stem = posixpath.basename(path).partition(".")[0]
        if stem and last.type in STRINGS:
            self.reader.refer(Use.IMPORT, last, Import(path), key=stem)

    def _path(self, node: Node) -> str:
        """Return the part of a path that follows the last thing in it that is not known."""
        text = self.reader.text(node)
        if node.type == "parenthesized_expression":
            return self._path(parts_of(node)[0])
        if node.type == "binary_expression":
            ending = self._path(node.children[-1])
            return ending and (self._path(node.children[0]) or "/") + ending
        if text in ("__DIR__", "__FILE__", "DIRECTORY_SEPARATOR"):
            return {"__DIR__": ".", "__FILE__": _OWN_FILE}.get(text, "/")
        if node.type == "function_call_expression" and text.lstrip("\\").startswith("dirname("):
            inner, *levels = arguments_of(node)
            count = int(self.reader.text(levels[0])) if levels and self.reader.text(levels[0]).isdecimal() else 1
            start = self._path(inner)
            return start and start + "/.." * min(count, _MAX_LEVELS)
        if node.type == "encapsed_string" and "$" in text:
            last = parts_of(node)[-1]
            return "/" + self.reader.text(last) if last.type == "string_content" else ""
        return self.expressions.string(node)
