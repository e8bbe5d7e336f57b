"""The part of Go's reader that reads the package clause, imports, types and functions."""

import re

from tree_sitter import Node

from satori.extract.expressions import Apply, Import
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, CLASS, EXTENSION, FUNCTION, VALUE, VARIADIC, Binding, Use
from satori.languages.go.expressions import Expressions, children, last_word, parameters
from satori.languages.go.respelling import hidden_generics
from satori.languages.go.terms import INTERFACE, FileFacts, TypeFacts, usual_name

_BUILD_LINE = re.compile(r"^//go:build (.{1,1000})", re.MULTILINE)
_OLD_BUILD_LINE = re.compile(r"^// ?\+build (.{1,1000})", re.MULTILINE)


class Declarations:
    def __init__(self, reader: Reader, expressions: Expressions) -> None:
        self.reader = reader
        self.expressions = expressions
        self._file = FileFacts()
        self._named_body = 0  # The id of the struct or interface for which a `type` has already opened a scope.
        reader.scope.extra = self._file

    def on_package(self, node: Node) -> None:
        header = self.reader.source[: node.start_byte].decode(errors="replace")
        self._file.package = self.reader.text(node)
        self._file.constraint = _build_constraint(header)

    def on_import(self, node: Node) -> None:
        reader = self.reader
        written = node.child_by_field_name("path")
        if written is None:
            return
        path = reader.text(written).strip('"`')
        package = Import(path)
        name = usual_name(path)
        reader.refer(Use.IMPORT, written, package, key=name)
        if alias := node.child_by_field_name("name"):
            name = reader.text(alias)
        else:
            self._file.unnamed_imports.append(path)
        if name == ".":
            reader.scope.wildcards.append(package)
        elif name != "_":
            self.expressions.imports[name] = package
            reader.bind(name, Binding(package, node.start_byte, 0))

    # Types

    def on_type_alias(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.reader.declare(name, self.expressions.type(node.child_by_field_name("type")))

    def on_type(self, node: Node) -> None:
        reader = self.reader
        name = node.child_by_field_name("name")
        body = node.child_by_field_name("type")
        if name is None or body is None:
            return
        reader.declare(name, reader.definition(node, name))
        scope = reader.open(node, CLASS, name)
        self._declare_generics(node)
        if body.type in ("struct_type", "interface_type"):
            self._named_body = body.id
        elif underlying := self.expressions.instance(body):
            scope.extra = TypeFacts(underlying)

    def on_struct(self, node: Node) -> None:
        """Declare the fields. An embedded type is both a base and a field of its own name."""
        self._open_unless_named(node)
        for field in children(node.children[-1]):
            declared = field.child_by_field_name("type")
            names = field.children_by_field_name("name")
            if not names and declared and (embedded := last_word(declared)):
                self.reader.inherit(embedded, self.expressions.type(declared))
                names = [embedded]
            value = self.expressions.instance(declared)
            for name in names:
                self.reader.declare(name, value, spaces=VALUE | CALLEE)

    def on_interface(self, node: Node) -> None:
        if not node.named_child_count and node.id != self._named_body:
            return
        self._open_unless_named(node)
        self.reader.scope.flags |= INTERFACE
        for element in children(node):
            base = self.expressions.type(element) if element.type == "type_elem" else None
            if base and (name := last_word(element)):
                self.reader.inherit(name, base)

    def _open_unless_named(self, body: Node) -> None:
        if body.id != self._named_body:
            self.reader.open(body, CLASS)

    def _declare_generics(self, node: Node) -> None:
        for name, declaration in parameters(node.child_by_field_name("type_parameters")):
            if name is not None:
                bound = self.expressions.instance(declaration.child_by_field_name("type"))
                self.reader.scope.generics[self.reader.text(name)] = bound

    # Functions

    def on_method(self, node: Node) -> None:
        """Put each method in an extension of its own, since its receiver names the type's parameters anew."""
        reader = self.reader
        receiver = node.child_by_field_name("receiver")
        listed = parameters(receiver)
        if receiver is None or not listed:
            return
        name, declaration = listed[0]
        declared = declaration.child_by_field_name("type")
        type_name = last_word(declared) if declared else None
        if type_name is None:
            return
        reader.scopes[reader.scope_number(receiver)].end = node.end_byte
        extension = reader.open(receiver, EXTENSION)
        subject = self.expressions.type(declared)
        reader.extend(type_name, subject)
        if type(subject) is Apply:
            extension.generics = {each: None for each in subject.arguments if type(each) is str}
        self.on_function(node)
        self._declare_hidden_generics(node)
        if name is not None:
            reader.declare(name, self.expressions.instance(declared), reader.scope.start)

    def _declare_hidden_generics(self, method: Node) -> None:
        name = method.child_by_field_name("name")
        listed = method.child_by_field_name("parameters")
        if name and listed and name.end_byte < listed.start_byte:
            written = self.reader.source[name.end_byte : listed.start_byte]
            self.reader.scope.generics = dict.fromkeys(hidden_generics(written))

    def on_function(self, node: Node) -> None:
        reader = self.reader
        name = node.child_by_field_name("name")
        body = node.child_by_field_name("body")
        if name is not None:
            reader.declare(name, reader.definition(node, name), spaces=VALUE | CALLEE)
        scope = reader.open(node, FUNCTION, name, body.start_byte if body else node.end_byte)
        self._declare_generics(node)
        scope.returns = self.expressions.result(node)
        if node.type in ("method_declaration", "method_elem"):
            scope.extra = self.expressions.signature(node)
        for parameter, declaration in parameters(node.child_by_field_name("parameters")):
            value = self.expressions.parameter(declaration)
            scope.parameters.append(value)
            if declaration.type == "variadic_parameter_declaration":
                scope.flags |= VARIADIC
            if body and parameter:
                reader.declare(parameter, value, scope.start)
        results = node.child_by_field_name("result")
        if body and results and results.type == "parameter_list":
            for result, declaration in parameters(results):
                if result is not None:
                    reader.declare(result, self.expressions.parameter(declaration), scope.start)


def _build_constraint(header: str) -> str:
    """Return the constraint that stands above the package clause, in the syntax of `//go:build`."""
    if found := _BUILD_LINE.search(header):
        return found[1]
    # In the older syntax all lines must hold, a space means "or", and a comma means "and".
    lines = ("||".join(line.split()).replace(",", "&&") for line in _OLD_BUILD_LINE.findall(header))
    return "&&".join(f"({line})" for line in lines)
