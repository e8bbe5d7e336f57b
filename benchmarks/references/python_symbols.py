"""Lists the symbols of a Python file and the aliases of its imports, with Python's own parser."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.references.truth import Place, Symbol

_KEYWORD = re.compile(rb"(async\s+)?(def|class)\s+")
_PROPERTIES = ("property", "setter", "deleter")


class Module:
    """A parsed file. Its symbols are what its top level and its classes define, also through `self`."""

    def __init__(self, file: str, source: bytes) -> None:
        self.file = file
        self.source = source
        self.lines = source.decode("utf-8-sig", errors="replace").split("\n")
        self.symbols: list[Symbol] = []  # A name that is defined twice is here twice.
        self.owners: dict[Place, Place] = {}  # The class of each member.
        tree = ast.parse(source)
        self.aliases = {(node.name, node.asname) for node in ast.walk(tree) if isinstance(node, ast.alias)}
        self._scope(tree, None)

    def occurrences(self, word: str) -> Iterator[Place]:
        for number, line in enumerate(self.lines, 1):
            if word in line:
                for match in re.finditer(rf"\b{re.escape(word)}\b", line):
                    yield Place(self.file, number, match.start() + 1)

    def _scope(self, parent: ast.AST, owner: Symbol | None) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.ClassDef):
                self._scope(node, self._add(node.name, "class", self._after_keyword(node), owner))
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                self._function(node, owner)
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Name):
                        at = self._place(target.lineno, target.col_offset)
                        self._add(target.id, "field" if owner else "constant", at, owner)
            else:
                self._scope(node, owner)

    def _function(self, function: ast.FunctionDef | ast.AsyncFunctionDef, owner: Symbol | None) -> None:
        if owner is None:
            self._add(function.name, "function", self._after_keyword(function), None)
            return
        is_property = any(ast.unparse(decorator).endswith(_PROPERTIES) for decorator in function.decorator_list)
        self._add(function.name, "property" if is_property else "method", self._after_keyword(function), owner)
        for node in ast.walk(function):
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store(), end_lineno=int(line), end_col_offset=int(end)):
                    self._add(name, "field", self._place(line, end - len(name.encode())), owner)

    def _add(self, name: str, kind: str, at: Place, owner: Symbol | None) -> Symbol:
        symbol = Symbol(f"{owner.name}.{name}" if owner else name, kind, at)
        self.symbols.append(symbol)
        if owner:
            self.owners[at] = owner.at
        return symbol

    def _after_keyword(self, node: ast.stmt) -> Place:
        keyword = _KEYWORD.match(self.lines[node.lineno - 1].encode(), node.col_offset)
        return self._place(node.lineno, keyword.end() if keyword else node.col_offset)

    def _place(self, line: int, byte: int) -> Place:
        before = self.lines[line - 1].encode()[:byte].decode(errors="replace")
        return Place(self.file, line, len(before) + 1)


def read_modules(root: Path, folder: str = ".") -> dict[str, Module]:
    modules = {}
    for path in sorted((root / folder).rglob("*.py")):
        with suppress(SyntaxError):
            file = str(path.relative_to(root))
            modules[file] = Module(file, path.read_bytes())
    return modules


def candidates(modules: dict[str, Module]) -> list[Symbol]:
    """Return the first definition of each symbol. Names such as `__init__` cannot be renamed, so they are left out."""
    first: dict[tuple[str, str], Symbol] = {}
    for module in modules.values():
        for symbol in module.symbols:
            if not symbol.name.endswith("__"):
                first.setdefault((module.file, symbol.name), symbol)
    return list(first.values())
