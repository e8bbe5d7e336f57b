"""Finds definitions, with TypeScript's parser for its two languages and with Universal Ctags for the others."""

import ast
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import Json
from benchmarks.exact.case import Repository
from benchmarks.quality import Span

_LANGUAGES = "C,C++,C#,Elixir,Go,Java,Kotlin,Lua,PHP,Python,Ruby,Rust,Sh"
_NOT_DEFINITIONS = {"package", "packageName", "namespace", "implementation", "unknown", "anonMember", "local", "test"}
_PACKAGES = {"package", "packageName", "namespace"}
_NO_DEFINITION = re.compile(r"^\s*(?:use |import |\*|/[/*]|(?:pub\S* )?mod \w+;)|\brequire\(")
_OPENS_ROUTINE = re.compile(r"\b(?:function|fun|fn|test)\b|=>")
_ITEMS = {
    "rs": re.compile(r"\s*(?:(?:[\w()]+ )*?(?:struct|enum|trait|type|fn) |pub\S* (?=\w+: ))(\w+)"),
    "lua": re.compile(r"\s*function [\w.]+[.:](\w+)"),
}
_HAS_BODY = re.compile(r"\w+\s*\([^;{}]*\)[\w\s,]*\{")
_VALUES = {"variable", "constant", "property", "field", "var"}
_ROUTINES = {"function", "method", "member", "func", "singletonMethod", "generator"}


class Tag(NamedTuple):
    name: str
    holder: str
    file: str
    line: int
    language: str
    is_top_level: bool
    is_routine: bool
    is_asked: bool  # The others, such as a function's variables, are right answers but never questions.

    @property
    def span(self) -> Span:
        return self.file, self.line, self.line


def read_tags(repository: Repository, typescript: Path) -> list[Tag]:
    command = ["node", str(Path(__file__).with_name("declarations.cjs")), str(typescript)]
    scripts = "\n".join(file for file in repository.files if file.endswith((".js", ".ts"))).encode()
    run = subprocess.run(command, cwd=repository.root, input=scripts, capture_output=True, check=True)
    return [*map(Tag._make, json.loads(run.stdout)), *_of_ctags(repository), *_missed(repository)]


def _missed(repository: Repository) -> Iterator[Tag]:
    """Yield the definitions that Ctags misses.

    Those are in Rust's macros and Java's enums, or are Python's typed fields or certain C and Lua functions.
    """
    for file in repository.files:
        if file.endswith((".c", ".java")):
            text = repository.text(file)
            for at, kind, name in repository.tokens(file):
                if kind == "Token.Name.Function" and _HAS_BODY.match(text, at):
                    yield Tag(name, "", file, text.count("\n", 0, at) + 1, "", False, False, False)
        elif item := _ITEMS.get(file.rpartition(".")[2]):
            for number, line in enumerate(repository.text(file).split("\n"), 1):
                if found := item.match(line):
                    yield Tag(found[1], "", file, number, "", False, False, False)
        elif file.endswith(".py"):
            for node in ast.walk(repository.python(file)):
                for field in node.body if isinstance(node, ast.ClassDef) else ():
                    if isinstance(field, ast.AnnAssign) and isinstance(node, ast.ClassDef):
                        yield Tag(
                            ast.unparse(field.target), node.name, file, field.lineno, "Python", False, False, False
                        )


def _of_ctags(repository: Repository) -> Iterator[Tag]:
    command = ["ctags", "--options=NONE", "--output-format=json", "--fields=+nl", f"--languages={_LANGUAGES}"]
    command += ["--kinds-C=+p", "--kinds-C++=+p", "--extras=-{anonymous}", "--sort=no", "-f", "-", "-L", "-"]
    listed = "\n".join(repository.files).encode()
    output = subprocess.run(command, cwd=repository.root, input=listed, capture_output=True, check=True).stdout
    rows: dict[str, list[Json]] = defaultdict(list)
    for row in map(json.loads, output.decode(errors="replace").splitlines()):
        rows[row["path"]].append(row)
    for file, own in rows.items():
        quoted = _quoted_lines(repository, file) if file.endswith((".lua", ".ex", ".exs")) else set()
        yield from _checked(repository.text(file).split("\n"), [row for row in own if row["line"] not in quoted])


def _quoted_lines(repository: Repository, file: str) -> set[int]:
    """Return the lines that start within a string. In some languages Ctags takes them for code."""
    lines = set[int]()
    line = 1
    for _, kind, written in repository.tokens(file):
        first = line
        line = line + written.count("\n")
        if kind.startswith("Token.Literal.String"):
            lines.update(range(first + 1, line + 1))
    return lines


def _checked(lines: list[str], rows: list[Json]) -> Iterator[Tag]:
    """Keep the tags that agree with the indentation.

    Ctags also reports imports, locals and calls of macros, and loses track of scopes.
    """
    routines = {row["line"] for row in rows if _is_routine(row)}
    for row in rows:
        kind = row["kind"]
        name = row["name"]
        line = lines[row["line"] - 1]
        around = _enclosing(lines, row["line"])
        holder = re.split(r"[.:\\]", row.get("scope", ""))[-1] if row.get("scopeKind") not in _PACKAGES else ""
        if not holder.isidentifier() or not any(_has_word(lines[at - 1], holder) for at in (row["line"], *around[:1])):
            holder = ""
        is_local = any(at in routines or _OPENS_ROUTINE.search(lines[at - 1]) for at in around)
        is_local |= kind in _VALUES and bool(around) and not holder
        is_call = kind != "macro" and name.isupper() and f"{name}(" in line
        is_asked = kind not in _NOT_DEFINITIONS and not (is_local or is_call or _NO_DEFINITION.search(line))
        is_asked &= bool(re.fullmatch(r"[^\W\d][\w$]{2,}[?!]?", name)) and _has_word(line, name)
        yield Tag(name, holder, row["path"], row["line"], row["language"], not around, _is_routine(row), is_asked)


def _is_routine(row: Json) -> bool:
    return row["kind"] in _ROUTINES and (row["kind"] != "member" or row["language"] == "Python")


def _has_word(line: str, word: str) -> bool:
    return word in re.findall(r"[\w$]+", line) or (word[-1] in "?!" and word in line)


def _enclosing(lines: list[str], number: int) -> list[int]:
    """Return the lines above that are ever less indented, nearest first."""
    found = []
    depth = indentation(lines[number - 1])
    while depth and (number := number - 1):
        if indentation(line := lines[number - 1]) < depth and re.match(r"\s*[\w(](?!\w+:$)", line):
            found.append(number)
            depth = indentation(line)
    return found


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
