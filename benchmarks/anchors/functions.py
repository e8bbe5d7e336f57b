"""Lists the functions of a release with Python's `ast`."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

Place = tuple[str, str]  # A file and a dotted name.
_Def = ast.FunctionDef | ast.AsyncFunctionDef
_Scope = _Def | ast.ClassDef


class Function(NamedTuple):
    file: str
    name: str  # Dotted, through classes and functions.
    repeat: int  # 1 for the first function of this name in its file.
    line: int  # Of `def`.
    dump: str  # Plain `ast.dump`, decorators included.
    tree: str  # The same without what formatters change: a docstring's white space, and the prefix `u`.

    @property
    def place(self) -> Place:
        return self.file, self.name

    @property
    def label(self) -> str:
        return f"{self.file}::{self.name}" + (f"#{self.repeat}" if self.repeat > 1 else "")


class Release(NamedTuple):
    functions: list[Function]
    others: set[Place]  # Of classes and of assigned names.


def read_release(sources: Mapping[str, bytes]) -> Release:
    """Read the functions of every file. A file that does not parse raises, so that none is left out unseen."""
    release = Release([], set())
    for file, source in sorted(sources.items()):
        with warnings.catch_warnings(action="ignore"):  # Old releases have invalid escapes.
            module = ast.parse(source, file)
        named = list(_named(module, ""))
        release.others.update((file, name) for name, node in named if not isinstance(node, _Def))
        found = [(name, node, ast.dump(node)) for name, node in named if isinstance(node, _Def)]
        _unformat(module)
        seen = Counter[str]()
        for name, node, dump in found:
            seen[name] += 1
            release.functions.append(Function(file, name, seen[name], node.lineno, dump, ast.dump(node)))
    return release


def _named(parent: ast.AST, prefix: str) -> Iterator[tuple[str, ast.AST]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, _Scope):
            yield prefix + node.name, node
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield prefix + node.id, node
        yield from _named(node, f"{prefix}{node.name}." if isinstance(node, _Scope) else prefix)


def _unformat(module: ast.Module) -> None:
    for node in ast.walk(module):
        match node:
            case ast.Constant():
                node.kind = None
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                match node.body[0]:
                    case ast.Expr(ast.Constant(str(text)) as docstring):
                        docstring.value = " ".join(text.split())
