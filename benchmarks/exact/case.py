"""Defines a query with its right answers, and the repository that it is drawn from."""

import ast
import functools
import math
import subprocess
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pygments.lexers import get_lexer_for_filename

from benchmarks.quality import Span

Token = tuple[int, str, str]  # Its offset, its kind for Pygments, and its text.

FOREIGN_ROOTS = ("/home/ci/work/checkout", "/srv/app/releases/20240131", "/Users/dev/code/project", "/app")


class Case(NamedTuple):
    query: str
    right: list[Span]  # The first result must overlap one of these.
    then: tuple[Span, ...] = ()  # A traceback's outer frames.


def whole(file: str) -> Span:
    return file, 1, math.inf


class Repository:
    def __init__(self, root: Path, is_indexed: Callable[[str], bool]) -> None:
        self.root = root
        self.is_indexed = functools.cache(is_indexed)
        self.tokens = functools.cache(self._lex)
        self.files = sorted(self.ripgrep("--files").splitlines())

    def ripgrep(self, *arguments: str) -> str:
        command = ["rg", "--no-config", "--hidden", "--no-ignore", "--glob=!.git", *arguments]
        run = subprocess.run(command, cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True)
        if run.returncode > 1:
            raise RuntimeError(run.stderr.decode())
        return run.stdout.decode(errors="replace")

    def text(self, file: str) -> str:
        return (self.root / file).read_bytes().decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def _lex(self, file: str) -> list[Token]:
        lexed = get_lexer_for_filename(file).get_tokens_unprocessed(self.text(file))
        return [(at, str(kind), written) for at, kind, written in lexed]

    def python(self, file: str) -> ast.AST:
        """Parse a Python file. The tree is empty if the file does not parse."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text(file))
        except SyntaxError:
            return ast.parse("")
