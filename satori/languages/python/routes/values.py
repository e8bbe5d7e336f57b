"""Reads the Python values that routes are made of: paths, names, methods, and the variables that hold them."""

from tree_sitter import Node

from satori.extract.routes.facts import Name, Path, unknown
from satori.extract.routes.nodes import enclosing, parts
from satori.extract.routes.reader import RouteFile, RouteReader, Variables

SEQUENCES = frozenset(("list", "tuple", "set", "parenthesized_expression", "list_splat", "expression_list"))
HTTP_MEMBERS = ("get", "post", "put", "patch", "delete", "head", "options")
_TRANSLATING = frozenset(("_", "gettext_lazy", "gettext", "pgettext_lazy"))
_MAX_PARTS = 32


class PythonValues(RouteReader):
    def __init__(self, file: RouteFile) -> None:
        super().__init__(file)
        self.assignments: Variables[Node] = Variables()  # Each is an assignment, a loop or a function's parameter.
        self.bindings = self.nodes("assignment", "for_statement", "parameters")
        self._paths: dict[int, Path] = {}
        for node in self.bindings:
            self._bind(node)

    def _bind(self, node: Node) -> None:
        if node.type == "parameters":
            for name in self.parameter_names(node):
                self.assignments.bind(name, node, node.parent, after=node.end_byte)
            return
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return
        if left.type == "attribute":
            self.assignments.bind(self.text(left), node, enclosing(node, "class_definition"), after=node.end_byte)
            return
        within = enclosing(node, "function_definition", "class_definition")
        for target in [left] if left.type == "identifier" else parts(left):
            self.assignments.bind(self.text(target), node, within, after=right.end_byte)

    def parameter_names(self, parameters: Node) -> list[str]:
        written = (self.text(parameter).partition(":")[0].partition("=")[0].strip() for parameter in parts(parameters))
        return [name for name in written if name.isidentifier()]

    def binding_of(self, node: Node) -> Node | None:
        return self.assignments.get(self.text(node), node.start_byte)

    def assigned(self, node: Node | None) -> Node | None:
        """Return the value that a variable was given in this file, and any other expression as it is."""
        binding = self.binding_of(node) if node is not None and node.type == "identifier" else None
        if binding is None or binding.type != "assignment" or binding.children[0].type != "identifier":
            return node
        return binding.child_by_field_name("right")

    def name(self, node: Node | None) -> Name | None:
        """Return the name that a node is, if it is `a`, `a.b` or `a().b`."""
        words: list[str] = []
        inner = node
        while inner is not None and inner.type == "attribute":
            words.insert(0, self.text(inner.child_by_field_name("attribute")))
            inner = inner.child_by_field_name("object")
        if node is None or inner is None:
            return None
        if inner.type == "identifier":
            return Name(".".join((self.text(inner), *words)), node.end_byte - 1)
        return Name(".".join(words), node.end_byte - 1, call=inner.end_byte) if words and inner.type == "call" else None

    def callee(self, call: Node) -> tuple[Node | None, str]:
        """Return a call's receiver, if it has one, and the name that is called."""
        function = call.child_by_field_name("function")
        if function is not None and function.type == "attribute":
            return function.child_by_field_name("object"), self.text(function.child_by_field_name("attribute"))
        return None, self.text(function) if function is not None and function.type == "identifier" else ""

    def positional(self, call: Node) -> list[Node]:
        given = parts(call.child_by_field_name("arguments"))
        return [each for each in given if each.type not in ("keyword_argument", "dictionary_splat")]

    def argument(self, call: Node, position: int | None, *keywords: str) -> Node | None:
        for each in parts(call.child_by_field_name("arguments")):
            if each.type == "keyword_argument" and self.text(each.child_by_field_name("name")) in keywords:
                return each.child_by_field_name("value")
        given = self.positional(call)
        return given[position] if position is not None and position < len(given) else None

    def literal(self, node: Node | None) -> str | None:
        """Return the text of a string, if all of it is in this file."""
        node = self.assigned(node)
        if node is None or node.type not in ("string", "concatenated_string"):
            return None
        path = self.path(node)
        return "".join(part for part in path if isinstance(part, str)) if Name not in map(type, path) else None

    def methods(self, node: Node | None) -> list[str]:
        """Read a list of HTTP methods. It is empty if they cannot be known."""
        found = [self.literal(each) for each in parts(self.assigned(node))]
        return [method.upper() for method in found if method] if all(found) else []

    def path(self, node: Node | None) -> Path:
        if node is None or node.type == "none":
            return ()
        if node.id not in self._paths:
            found = self._path(node)
            self._paths[node.id] = found if len(found) <= _MAX_PARTS else (unknown(""),)
        return self._paths[node.id]

    def _path(self, node: Node) -> Path:
        inner = parts(node)
        operator = self.text(node.child_by_field_name("operator"))
        if node.type == "string":
            return tuple(part for each in inner[1:-1] for part in self._in_string(each, self.text(inner[0]).lower()))
        if node.type in ("concatenated_string", "parenthesized_expression") or operator == "+":
            return tuple(part for each in inner for part in self.path(each))
        if operator == "%" and (template := self.literal(inner[0])):
            return self._filled(template.split("%s"), parts(inner[1]) if inner[1].type == "tuple" else inner[1:])
        if node.type == "call":
            receiver, called = self.callee(node)
            if called in _TRANSLATING and self.positional(node):
                return self.path(self.positional(node)[-1])
            if called == "format" and (template := self.literal(receiver)):
                return self._filled(template.split("{}"), self.positional(node))
        if (value := self.assigned(node)) != node:
            known = self.path(value)
            return (unknown(self.text(node)),) if known == (unknown(""),) else known
        name = self.name(node)
        return (name,) if name and self.binding_of(node) is None else (unknown(self.text(node)),)

    def _in_string(self, part: Node, opening: str) -> Path:
        if part.type == "interpolation":
            return self.path(part.child_by_field_name("expression"))
        text = self.text(part) if "r" in opening else self.text(part).replace("\\\\", "\\")
        return (text.replace("{{", "{").replace("}}", "}") if "f" in opening else text,)

    def _filled(self, pieces: list[str], values: list[Node]) -> Path:
        if len(pieces) != len(values) + 1 or not values:
            return (unknown(""),)
        filled = (part for value, piece in zip(values, pieces[1:], strict=True) for part in (*self.path(value), piece))
        return pieces[0], *filled
