"""Reads the Go values that routes are made of: paths, names, handlers, and the variables that hold them."""

import functools
import re

from tree_sitter import Node

from satori.extract.routes.facts import METHODS, Name, Path, unknown
from satori.extract.routes.flow import FlowReader
from satori.extract.routes.nodes import enclosing, field, parts

FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_SCOPES = ("block", "for_statement", "if_statement", *FUNCTIONS)
_MAX_PARTS = 64
# A call may wrap a handler or make one. Only its names tell which, and what is not chosen still gets an edge.
_WRAPS = re.compile(
    r"HandlerFunc|StripPrefix|TimeoutHandler|Then(?:Func)?|(?i:.*(?:middleware|wrap|adapt|chain).*|mw.*|makeh.*"
    r"|(?:with|require|must|protect|ensure).*|(?:basic|jwt)?auth(?:enticated?|orized?|required)?|cors|log(?:ging|ged))"
)

_MIDDLEWARE = re.compile(r"\b(\w++)(?: := func)?\((?:[^()\n]*, )?(?:next [\w.]+|\w+ [\w.]*Handler(?:Func)?)\) ")


class GoValues(FlowReader):
    def bind_variables(self) -> list[tuple[Node, Node]]:
        """Bind the local variables. Return the target and the value of each assignment to anything else."""
        others = []
        kinds = ("short_var_declaration", "var_spec", "const_spec", "assignment_statement", "range_clause")
        for node in self.nodes("parameter_declaration", *kinds):
            scope = enclosing(node, *_SCOPES)
            if node.type == "parameter_declaration":
                scope = node.parent.parent if node.parent else None
            targets = parts(field(node, "left")) or node.children_by_field_name("name")
            is_computed = node.type == "range_clause" or self.text(field(node, "operator")) not in ("", "=")
            values = [] if is_computed else parts(field(node, "right") or field(node, "value"))
            for position, target in enumerate(targets):
                value = values[position] if position < len(values) else None
                is_assigned = node.type == "assignment_statement"
                if scope is None or (is_assigned and self.held(target) is None):
                    others += [(target, value)] if value else []
                else:
                    within = enclosing(node, *FUNCTIONS) if is_assigned else scope
                    self.variables.bind(self.text(target), value or target, within, node.end_byte)
        return others

    def value_of(self, node: Node | None) -> Node | None:
        """Return the value of a local variable, if it was given one."""
        held = self.held(node)
        is_declared = held is not None and held.parent is not None and held.parent.type != "expression_list"
        return None if is_declared or (held and self.text(held) == self.text(node)) else held

    def callee(self, call: Node) -> tuple[Node | None, str]:
        function = field(call, "function")
        return field(function, "operand"), self.text(field(function, "field") or function)

    def arguments(self, call: Node) -> list[Node]:
        return parts(field(call, "arguments"))

    def name(self, node: Node | None) -> Name | None:
        words: list[str] = []
        at = 0 if node is None else node.end_byte - 1
        while node is not None:
            if node.type == "selector_expression":
                words.insert(0, self.text(field(node, "field")))
                node = field(node, "operand")
            elif node.type in ("parenthesized_expression", "unary_expression"):
                node = parts(node)[-1]
            elif node.type == "call_expression":
                return Name(".".join(words), at, call=node.end_byte) if words else None
            elif node.type in ("identifier", "composite_literal"):
                head = self.text(field(node, "type") or node)
                return Name(".".join((head, *words)), at) if head.replace(".", "_").isidentifier() else None
            else:
                break
        return None

    def path(self, node: Node | None) -> Path:
        pieces: list[str | Name] = []
        waiting = [node] if node else []
        for _ in range(_MAX_PARTS):
            if not waiting:
                return tuple(pieces)
            node = waiting.pop()
            if node.type.endswith("string_literal"):
                text = self.text(node)[1:-1]
                pieces.append(text if node.type == "raw_string_literal" else text.replace("\\\\", "\\"))
            elif node.type in ("binary_expression", "parenthesized_expression"):
                waiting += reversed(parts(node))
            elif value := self.value_of(node):
                waiting.append(value)
            elif self.text(node).startswith("http.Method"):
                pieces.append(self.text(node).removeprefix("http.Method").upper())
            elif self.text(field(node, "function")) == "fmt.Sprintf":
                pieces += self._formatted(self.arguments(node))
            else:
                pieces.append(self.name(node) or unknown(self.text(node)))
        return (*pieces, unknown(""))

    def _formatted(self, arguments: list[Node]) -> Path:
        if not arguments or not arguments[0].type.endswith("string_literal"):
            return (unknown(""),)
        first, *rest = re.split(r"%[svd]", self.text(arguments[0])[1:-1])
        pairs = zip(arguments[1:], rest, strict=False)
        return first, *(piece for value, text in pairs for piece in (*self.path(value), text))

    def verbs(self, nodes: list[Node]) -> list[str]:
        written = " ".join(self.text(self.value_of(node) or node) for node in nodes).replace("http.Method", "")
        return [
            word.rstrip('"').upper()
            for word in re.findall(r'\w+"?', written)
            if word.endswith('"') or word.upper() in METHODS
        ]

    def unwrapped(self, node: Node) -> Node:
        """Return the handler within middleware."""
        while True:
            value = self.value_of(node)
            if value is not None and value.type in ("call_expression", "selector_expression"):
                node = value
            inner = self._wrapped(node) if node.type == "call_expression" else None
            if inner is None:
                return node
            node = inner

    @functools.cached_property
    def _middleware(self) -> set[str]:
        """Name the file's functions whose last parameter is a handler."""
        return set(_MIDDLEWARE.findall(self.text(self.file.root)))

    def _wrapped(self, call: Node) -> Node | None:
        called = self.callee(call)[1]
        arguments = self.arguments(call)
        for argument in arguments:
            named = self.text(field(argument, "function") or argument).rpartition(".")[2]
            if argument.type == "func_literal" or (named.isidentifier() and "handle" in named.lower()):
                return argument
        is_wrapper = called in self._middleware or _WRAPS.fullmatch(called) or not called.isidentifier()
        candidates = [
            each for each in arguments if each.type in ("identifier", "selector_expression", "call_expression")
        ]
        if not is_wrapper or not candidates:
            return None
        return candidates[0] if called == "TimeoutHandler" else candidates[-1]
