"""Finds where a Python file declares and uses names, with Python's own parser. Pyright says what they are bound to."""

import ast
import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from benchmarks.graph.oracles.python.server import Position

_KEYWORD = re.compile(rb"(async\s+)?(def|class)\s+")
Members = dict[str, list[Position]]


@dataclass
class Declaration:
    name: str
    # A `member` is a variable of a module or a class. Any other is `local`, also one that is set through `self`.
    kind: Literal["function", "type", "member", "local"]
    namesakes: list[Position]  # In its scope, with itself: overloads, or the two sides of an `if`.
    value: Position | None = None  # The name that it is set to, if that is all there is to its value.
    bases: list[Position] = field(default_factory=list)
    members: Members = field(default_factory=dict)


class Use(NamedTuple):
    name: str
    at: Position
    call: bool


class Names(ast.NodeVisitor):
    def __init__(self, file: str, source: bytes) -> None:
        self.declarations: dict[Position, Declaration] = {}
        self.uses: list[Use] = []
        self.aliases: set[str] = set()
        self._file = file
        self._lines = source.split(b"\n")
        self._scope: Members = {}
        self._in_function = False
        self._called: set[ast.expr] = set()
        self.visit(ast.parse(source))

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        keyword = _KEYWORD.match(self._lines[node.lineno - 1], node.col_offset)
        at = self._position(node.lineno, keyword.end() if keyword else node.col_offset)
        declaration = self._declare(node.name, at, "type" if isinstance(node, ast.ClassDef) else "function")
        if isinstance(node, ast.ClassDef):
            bases = (base.value if isinstance(base, ast.Subscript) else base for base in node.bases)
            declaration.bases = [name for base in bases if (name := self._name(base))]
        self._called.update(node.decorator_list)
        outer = self._scope, self._in_function
        self._scope = declaration.members
        self._in_function = declaration.kind == "function"
        self.generic_visit(node)
        self._scope, self._in_function = outer

    visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            value = self._name(node.value)
            if isinstance(target, ast.Name) and (at := self._name(target)):
                self._declare(target.id, at, "local" if self._in_function else "member").value = value
            elif isinstance(target, ast.Attribute) and (at := self._name(target)):
                self.declarations[at] = Declaration(target.attr, "local", [at], value)
        self.generic_visit(node)

    visit_AnnAssign = visit_Assign

    def visit_arg(self, node: ast.arg) -> None:
        """Skip the parameter's annotation, which has no sites."""

    def visit_alias(self, node: ast.alias) -> None:
        if node.asname:
            self.aliases.add(node.asname)

    def visit_Call(self, node: ast.Call) -> None:
        # `Box[int]()` calls `Box`, but `handlers[key]()` does not call `handlers`.
        owner = node.func.value if isinstance(node.func, ast.Subscript) else None
        name = getattr(owner, "id", "") or getattr(owner, "attr", "")
        self._called.add(owner if owner and name[:1].isupper() and not name.isupper() else node.func)
        self.generic_visit(node)

    def visit_Name(self, node: ast.Name | ast.Attribute) -> None:
        if isinstance(node.ctx, ast.Load) and (at := self._name(node)):
            self.uses.append(Use(node.id if isinstance(node, ast.Name) else node.attr, at, node in self._called))
        if isinstance(node, ast.Attribute) and not isinstance(node.value, ast.Name):  # The `a` of `a.b` is no site.
            self.visit(node.value)

    visit_Attribute = visit_Name

    def _declare(self, name: str, at: Position, kind: Literal["function", "type", "member", "local"]) -> Declaration:
        (namesakes := self._scope.setdefault(name, [])).append(at)
        self.declarations[at] = Declaration(name, kind, namesakes)
        return self.declarations[at]

    def _name(self, node: ast.expr | None) -> Position | None:
        """Return the position of `a`, or of the last name in `a.b.c`."""
        if isinstance(node, ast.Attribute) and node.end_lineno and node.end_col_offset:
            return self._position(node.end_lineno, node.end_col_offset - len(node.attr.encode()))
        return self._position(node.lineno, node.col_offset) if isinstance(node, ast.Name) else None

    def _position(self, line: int, byte: int) -> Position:
        before = self._lines[line - 1][:byte].decode(errors="replace")
        return Position(self._file, line, len(before.encode("utf-16-le")) // 2)
