# mypy: ignore-errors
"""Go's packages, imports, types and functions."""

import re

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.languages.go.expressions import Expressions, last_word, parameters, parts
from satori.legacy.uses import (
    APPLY,
    CALLEE,
    CLASS,
    EXTENSION,
    FUNCTION,
    IMPORT,
    OWN_FLAGS,
    VALUE,
    VARIADIC,
    Binding,
    Use,
)

INTERFACE = OWN_FLAGS

_VERSION = re.compile(r"[/.]v\d+$")
_BUILD_LINE = re.compile(r"^//go:build (.{1,1000})", re.MULTILINE)
_OLD_BUILD_LINE = re.compile(r"^// ?\+build (.{1,1000})", re.MULTILINE)
_WORD = re.compile(r"\w+")


def usual_name(path: str) -> str:
    """What a package is called by custom: `yaml` for `gopkg.in/yaml.v3`, `git` for `host/go-git/v5`."""
    last = _VERSION.sub("", path).rpartition("/")[2]
    return next((word for word in reversed(_WORD.findall(last)) if word != "go"), last)


def _build_constraint(header: str) -> str:
    if found := _BUILD_LINE.search(header):
        return found[1]
    return "&&".join(f"({'||'.join(line.split()).replace(',', '&&')})" for line in _OLD_BUILD_LINE.findall(header))


class Declarations(Expressions):
    """The `extra` of a file is its package's name, the paths that it imports without naming them, and its build
    constraint. That of a method is its signature. That of `type T U`, with `U` no struct or interface, is a `U`.
    """

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.scope.extra = ["", [], ""]
        self._named_body = 0  # The struct or interface for which a `type` has already opened a scope.

    def on_package(self, node: Node) -> None:
        self.scopes[0].extra[0] = self.text(node)
        self.scopes[0].extra[2] = _build_constraint(self.source[: node.start_byte].decode(errors="replace"))

    def on_import(self, node: Node) -> None:
        if (written := node.child_by_field_name("path")) is None:
            return
        path, alias = self.text(written).strip('"`'), node.child_by_field_name("name")
        name, package = self.text(alias) if alias else usual_name(path), (IMPORT, path)
        self.refer(Use.IMPORT, written, package, key=usual_name(path))
        if alias is None:
            self.scopes[0].extra[1].append(path)
        if name == ".":
            self.scope.wildcards.append(package)
        elif name != "_":
            self.imports[name] = package
            self.bind(name, Binding(package, node.start_byte, 0))

    def on_type_alias(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            self.declare(name, self.type(node.child_by_field_name("type")))

    def on_type(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name is None or body is None:
            return
        self.declare(name, self.definition(node, name))
        scope = self.open(node, CLASS, name)
        self._generics(node)
        if body.type in ("struct_type", "interface_type"):
            self._named_body = body.id
        else:
            scope.extra = self.instance(body)

    def on_struct(self, node: Node) -> None:
        self._open_unless_named(node)
        for field in parts(node.children[-1]):
            declared, names = field.child_by_field_name("type"), field.children_by_field_name("name")
            if not names and declared is not None and (embedded := last_word(declared)) is not None:
                self.inherit(embedded, self.type(declared))
                names = [embedded]
            value = self.instance(declared)
            for name in names:
                self.declare(name, value, spaces=VALUE | CALLEE)

    def on_interface(self, node: Node) -> None:
        if not node.named_child_count and node.id != self._named_body:
            return
        self._open_unless_named(node)
        self.scope.flags |= INTERFACE
        for element in parts(node):
            if element.type == "type_elem" and (base := self.type(element)) and (name := last_word(element)):
                self.inherit(name, base)

    def _open_unless_named(self, body: Node) -> None:
        if body.id != self._named_body:
            self.open(body, CLASS)

    def on_method(self, node: Node) -> None:
        """Each is an extension of its own, since its receiver names the type's parameters anew."""
        receiver = node.child_by_field_name("receiver")
        if receiver is None or not (listed := parameters(receiver)):
            return
        name, declaration = listed[0]
        declared = declaration.child_by_field_name("type")
        if declared is None or (word := last_word(declared)) is None:
            return
        self.scopes[self.definition(receiver)[1]].end = node.end_byte
        extension = self.open(receiver, EXTENSION)
        self.extend(word, subject := self.type(declared))
        if subject.__class__ is tuple and subject[0] == APPLY:
            extension.generics = {each: None for each in subject[2:] if each.__class__ is str}
        self.on_function(node)
        if name is not None:
            self.declare(name, self.instance(declared), self.scope.start)

    def on_function(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is not None:
            self.declare(name, self.definition(node, name), spaces=VALUE | CALLEE)
        scope = self.open(node, FUNCTION, name, body.start_byte if body else node.end_byte)
        self._generics(node)
        scope.returns = self.result(node)
        if node.type in ("method_declaration", "method_elem"):
            scope.extra = self.signature(node)
        for _, declaration in parameters(node.child_by_field_name("parameters")):
            scope.parameters.append(self.parameter(declaration))
            if declaration.type == "variadic_parameter_declaration":
                scope.flags |= VARIADIC
        for listed in map(node.child_by_field_name, ("parameters", "result")) if body else ():
            for parameter, declaration in parameters(listed) if listed and listed.type == "parameter_list" else ():
                if parameter is not None:
                    self.declare(parameter, self.parameter(declaration), scope.start)

    def _generics(self, node: Node) -> None:
        for name, declaration in parameters(node.child_by_field_name("type_parameters")):
            if name is not None:
                self.scope.generics[self.text(name)] = self.instance(declaration.child_by_field_name("type"))
