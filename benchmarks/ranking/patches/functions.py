"""Finds the lines of a file's functions without Satori: with Python's `ast`, or with Universal Ctags."""

import ast
import json
import re
import subprocess
import warnings
from pathlib import Path
from typing import NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String

_SUFFIXES = {
    "c": ".c",
    "cpp": ".cc .cpp .cxx .h .hpp",
    "csharp": ".cs",
    "go": ".go",
    "java": ".java",
    "javascript": ".js .cjs .mjs",
    "php": ".php .inc",
    "python": ".py",
    "ruby": ".rb",
    "rust": ".rs",
    "typescript": ".ts",
}
LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_CTAGS_NAMES = {"cpp": "C++", "csharp": "C#"}
_KINDS = {"function", "method", "func", "singletonMethod", "generator", "getter", "setter"}
_RUST_TESTS = re.compile(r"^#\[cfg\(test\)\]\s*mod \w+ \{", re.MULTILINE)


class Function(NamedTuple):
    first: int  # The line of its name.
    last: int


def read_functions(file: Path) -> list[Function]:
    """List the named functions that have a body. A file that cannot be parsed has none."""
    language = LANGUAGES[file.suffix]
    if language == "python":
        return _of_python(file)
    text = file.read_bytes().decode(errors="replace")
    command = ["ctags", "--options=NONE", "--output-format=json", "--fields=+ne", "--extras=-{anonymous}"]
    command += [f"--language-force={_CTAGS_NAMES.get(language, language)}", "-f", "-", str(file.absolute())]
    output = subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")
    tags = [tag for tag in map(json.loads, output.split("\n")[:-1]) if tag["kind"] in _KINDS]
    if language == "rust" and (tests := _RUST_TESTS.search(text)):
        tags = [tag for tag in tags if tag["line"] <= text.count("\n", 0, tests.start())]
    if language == "ruby":
        ends = [_end_by_indentation(text, tag["line"]) for tag in tags]
    elif language in ("c", "cpp", "go", "java"):
        ends = [tag.get("end") for tag in tags]
    else:  # Ctags gives no last line in these languages.
        brackets = _brackets(text, language)
        ends = [_end_by_brackets(brackets, tag["line"]) for tag in tags]
    return sorted({Function(tag["line"], end) for tag, end in zip(tags, ends, strict=True) if end})


def _of_python(file: Path) -> list[Function]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(file.read_bytes())
    except SyntaxError:
        return []
    nodes = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    return sorted(Function(node.lineno, node.end_lineno or node.lineno) for node in nodes)


def _end_by_indentation(text: str, first: int) -> int | None:
    """Return the line of the `end` that is indented as the `def` is. Ctags miscounts Ruby's blocks."""
    header, *rest = text.split("\n")[first - 1 :]
    opening = re.match(r"(\s*)(?:\w+ )?def ", header)
    if not opening or header.rstrip().endswith(" end"):
        return None
    for number, line in enumerate(rest, first + 1):
        if word := re.match(rf"{opening[1]}(end|def)\b", line):
            return number if word[1] == "end" else None
    return None


def _brackets(text: str, language: str) -> list[tuple[int, str]]:
    """List the brackets and semicolons outside comments and strings, each with its line."""
    found = []
    line = 1
    for kind, written in get_lexer_by_name(language, stripnl=False).get_tokens(text):
        if kind not in Comment and kind not in String:
            found += [(line, character) for character in written if character in "(){};"]
        line += written.count("\n")
    return found


def _end_by_brackets(brackets: list[tuple[int, str]], first: int) -> int | None:
    """Return the line that closes the first block from line `first` on, unless a semicolon comes before the block."""
    depth = 0
    for line, character in brackets:
        if line < first:
            continue
        depth += (character in "({") - (character in ")}")
        if depth < 0 or (depth == 0 and character == ";"):
            return None
        if depth == 0 and character == "}":
            return line
    return None
