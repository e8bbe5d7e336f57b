"""Splits a query into its operators and its text. Whatever is not an operator is text."""

import re
from typing import TYPE_CHECKING

from msgspec import Struct

from satori.core.errors import Invalid
from satori.extract.facts import KINDS
from satori.source.config import nearest
from satori.source.filetypes import categories, language_named
from satori.store.terms import terms_of

if TYPE_CHECKING:
    from satori.search.text.pattern import Pattern

MAX_OPERATORS = 32
MAX_TERMS = 96  # Of a long text, such as a traceback, BM25 gets the first and the last half of this.

# A quoted phrase is passed over whole, so that an operator's name inside it stays text.
_OPERATOR = re.compile(
    r"""(?<!\S)(?:"[^"\n]*+"(?!\S)|(lang|-?path|kind|must|exclude|files(?=:all(?!\S))):(?!:)("(?:\\"|[^"])++"(?!\S)|"[^"]++"|'[^']++'|\S+)\s*)"""
)


class Query(Struct):
    """A parsed query: the text to search for, and the values of its operators."""

    text: str = ""
    terms: list[str] = []  # Distinct index terms of the text.
    languages: list[str] = []
    paths: list[str] = []
    without_paths: list[str] = []
    kinds: list[str] = []
    must: list[bytes] = []
    exclude: list[bytes] = []
    patterns: "list[Pattern]" = []
    all_files: bool = False  # `must:` or `regex:` is also to read the folders that are not indexed.
    warnings: list[str] = []  # About text that looked like an operator, and was none.

    @property
    def requires_text(self) -> bool:
        """Tell whether the query asks for every place that holds a text or matches a pattern."""
        return bool(self.must or self.patterns)

    @property
    def pattern_clauses(self) -> list[list[bytes]]:
        """List what the patterns require: at least one text of each clause."""
        return [clause for pattern in self.patterns for clause in pattern.clauses]


class Options(Struct):
    """What a request says about a search besides its query."""

    scope: str = "runtime"
    within: str = ""  # A folder or a file, from the root. If it is empty, the whole root is searched.
    by_file: bool = False
    limit: int = 20


def parse_query(written: str) -> Query:
    query = Query()
    operators = 0

    def take_operator(match: re.Match[str]) -> str:
        """Apply an operator, and return what stays of it in the text."""
        nonlocal operators
        name, value = match.groups()
        if not name:  # It is a quoted phrase.
            return match[0]
        operators += 1
        if operators > MAX_OPERATORS:
            raise Invalid(f"`query` has too many operators: the limit is {MAX_OPERATORS}. Use globs, or fewer.")
        return "" if _apply(query, name, _value(value)) else match[0]

    query.text = _OPERATOR.sub(take_operator, written.replace("\r\n", "\n")).strip()
    if not query.text and not operators:
        raise Invalid("`query` is empty. Say in plain words what you are looking for, or give a name or a message.")
    if query.all_files and not query.must:
        query.warnings.append('`files:all` was passed over: only must:"TEXT" can search what is not indexed.')
    searched = query.text.encode() or b" ".join(query.must)
    terms = list(dict.fromkeys(terms_of(searched).split()))
    query.terms = terms if len(terms) <= MAX_TERMS else terms[: MAX_TERMS // 2] + terms[-MAX_TERMS // 2 :]
    return query


def unquoted(text: str, quotes: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] and text[0] in quotes else text


def _value(written: str) -> str:
    """Unquote an operator's value. Within double quotes, a backslash escapes a double quote and nothing else."""
    value = unquoted(written, "\"'")
    return value.replace('\\"', '"') if value != written and written[0] == '"' else value


def _apply(query: Query, name: str, value: str) -> bool:
    """Add an operator to the query. Return False if it is none after all: pasted code and YAML have `kind:` too."""
    if name == "path":
        query.paths.append(value)
    elif name == "-path":
        query.without_paths.append(value)
    elif name == "must":
        query.must.append(value.encode())
    elif name == "exclude":
        query.exclude.append(value.encode())
    elif name == "files":
        query.all_files = True
    elif name == "lang" and (language := language_named(value)):
        query.languages.append(language)
    elif name == "kind" and value.lower() in KINDS:
        query.kinds.append(value.lower())
    else:
        noun, choices = ("language", categories()) if name == "lang" else ("kind", KINDS)
        query.warnings.append(
            f"`{name}:{value[:50]}` names no {noun}, so it was searched as text. {nearest(value, choices)}"
        )
        return False
    return True
