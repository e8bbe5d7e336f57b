"""Makes questions that need no labels: the first sentences of doc comments, asked of a copy that lacks them."""

import ast
import random
import re
import shutil
import warnings
from bisect import bisect_left
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from satori.extract.facts import Symbol
from satori.languages import load_language
from satori.languages.roles import role_of
from satori.source.filetypes import language_of

MIN_WORDS, MAX_WORDS = 4, 30
_ASKED_KINDS = ("function", "method", "class", "interface", "type")
_SENTENCE_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)[.!?](?: |$)| (?:[@\\:](?:param|return|throws|brief|type|see|since)|<p>|```)"
)
_NO_DESCRIPTION = re.compile(r"^\W|[=*-]{3}|@|\b(?:TODO|FIXME|XXX|NOTE|Copyright|eslint|[Dd]eprecated)")


class Question(NamedTuple):
    text: str
    file: str
    first: int  # Of the owner's lines in the copy.
    last: int
    language: str


def undocument(source: Path, copy: Path, count: int, seed: int) -> list[Question]:
    """Copy a repository without its doc comments, and return questions about it.

    They are a seeded sample of the sentences that describe just one definition of the implementation.
    """
    shutil.copytree(source, copy, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
    questions = []
    for path in sorted(copy.rglob("*")):
        if path.is_file() and not path.is_symlink():
            questions += _strip(path, path.relative_to(copy).as_posix())
    times = Counter(question.text.lower() for question in questions)
    unique = [question for question in questions if times[question.text.lower()] == 1]
    return random.Random(seed).sample(unique, min(count, len(unique)))


def _strip(path: Path, name: str) -> list[Question]:
    language = language_of(path.name)
    text = path.read_bytes().replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n"
    if language == "markdown" or not load_language(language).has_outlines or not _is_utf8(text):
        return []
    lines = text.split(b"\n")
    documented = [
        symbol for symbol in load_language(language).extractor().extract(text, name).facts.symbols if symbol.doc
    ]
    gone = {line for symbol in documented for line in range(symbol.lead_line, symbol.start_line)}
    for docstring in _docstrings(text) if language == "python" else ():
        lines[docstring.lineno - 1] = lines[docstring.lineno - 1][: docstring.col_offset] + b"..."
        gone.update(range(docstring.lineno + 1, (docstring.end_lineno or 0) + 1))
    stripped = b"\n".join(line for number, line in enumerate(lines, 1) if number not in gone)
    path.write_bytes(stripped)
    if role_of(name, load_language(language), text) != "source":
        return []
    removed = sorted(gone)
    words = _words(stripped.decode())

    def moved(line: int) -> int:
        return line - bisect_left(removed, line)

    return [
        Question(sentence, name, moved(symbol.start_line), moved(symbol.end_line), language)
        for symbol in documented
        if (sentence := _first_sentence(symbol)) and _words(sentence) not in words
    ]


def _first_sentence(symbol: Symbol) -> str:
    sentence = _SENTENCE_END.split(re.sub(r"^[@\\]brief ", "", symbol.doc), maxsplit=1)[0]
    usable = symbol.kind in _ASKED_KINDS and not symbol.prototype and not _NO_DESCRIPTION.search(sentence)
    return sentence if usable and MIN_WORDS <= len(sentence.split()) <= MAX_WORDS else ""


def _docstrings(text: bytes) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return []
    holders = (
        node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    )
    return [holder.body[0] for holder in holders if ast.get_docstring(holder) is not None]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text))


def _is_utf8(text: bytes) -> bool:
    return "\ufffd" not in text.decode(errors="replace")
