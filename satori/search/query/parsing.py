"""Splits a query into its operators and its text. Whatever is not an operator is text."""

import re
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from satori.core.errors import Invalid
from satori.extract.facts import KINDS
from satori.source.config import nearest
from satori.source.filetypes import categories, language_named
from satori.store.terms import terms_of

if TYPE_CHECKING:
    from satori.search.text.pattern import Pattern

MAX_OPERATORS = 32
MAX_TERMS = 96  # Notes and history are searched by this many. Ranking chooses its own from the whole text.

# A quoted phrase is passed over whole, so that an operator's name inside it stays text.
_OPERATOR = re.compile(
    r"""(?<!\S)(?:
        "[^"\n]*+"(?!\S)
      | (?P<name>lang|-?path|kind|must|exclude|(?P<regex>regex)|files(?=:all(?!\S))):(?!:)
        (?P<value>(?(regex)
            (?:"(?:\\.|[^\\\n])+?"(?!\S) | '[^\n]+?'(?!\S) | \S+)
          | (?:"(?:\\"|[^"])++"(?!\S) | "[^"]++" | '[^']++' | \S+)
        ))\s*
    )""",
    re.VERBOSE,
)
_NOT_NEWLINE = re.compile(r"[^\n]")
_PATTERN_SYNTAX = re.compile(r"\\|\S\|\S|\.[*+]|\][*+{]|\$$")


class Served(Struct):
    """A route that serves the URL in a query, or its handler."""

    symbol: int  # A row of the snapshot.
    bonus: float
    name: str  # A route's, as the URL matched it.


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
    served: list[Served] = []  # Whoever has a snapshot fills this in.
    warnings: list[str] = []  # About text that looked like an operator, and was none.
    filters: list[str] = []  # The operators besides `must:` and `regex:`, as they were written.
    unquoted: list[str] = []  # The operators that took the words after them, as they were read.

    @property
    def requires_text(self) -> bool:
        """Tell whether the query asks for every place that holds a text or matches a pattern."""
        return bool(self.must or self.patterns)

    @property
    def required_text(self) -> str:
        """Join the texts that `must:` and `regex:` require."""
        return b" ".join(self.must + self.pattern_texts).decode(errors="replace")

    @property
    def pattern_clauses(self) -> list[list[bytes]]:
        """List what the patterns require: at least one text of each clause."""
        return [clause for pattern in self.patterns for clause in pattern.clauses]

    @property
    def pattern_texts(self) -> list[bytes]:
        """List the first few exact texts within the patterns."""
        return [text for clause in self.pattern_clauses for text in clause][:MAX_OPERATORS]

    def take_paths_from(self, root: str) -> None:
        """Make each absolute `path:` start at the root."""
        for paths in (self.paths, self.without_paths):
            paths[:] = ["." if path == root else path.removeprefix(f"{root}/") for path in paths]

    def seen_from(self, root: str) -> "Query":
        """Return a copy for one of several repositories. An absolute `path:` in another matches nothing there."""
        query = replace(self, paths=list(self.paths), without_paths=list(self.without_paths))
        query.take_paths_from(root)
        return query


class Part(Struct):
    """One of the several repositories that a search is over."""

    root: str
    within: str

    @property
    def name(self) -> str:
        return self.root.rpartition("/")[2]


class Options(Struct):
    """What a request says about a search besides its query."""

    scope: str = "runtime"
    within: str = ""  # A folder or a file, from the root. If it is empty, the whole root is searched.
    by_file: bool = False
    limit: int = 20
    root_name: str = ""  # The root may be a package's own folder, and so start a qualified name.
    explains: bool = False  # The ranking is to say what each signal added.
    parts: list[Part] = []  # One for each member of a stacked snapshot, in place of `within` and `root_name`.


def parse_query(written: str, by_line: bool = False) -> Query:
    """Parse a query. `by_line` says that it is for a list of lines, where plain words would mean nothing."""
    written = written.replace("\r\n", "\n")
    operators = [match for match in _OPERATOR.finditer(written) if match["name"]]
    pasted = _pasted_filters(written, operators)
    operators = [match for match in operators if match not in pasted]
    if len(operators) > MAX_OPERATORS:
        raise Invalid(f"`query` has too many operators: the limit is {MAX_OPERATORS}. Use globs, or fewer.")
    query = Query()
    if pasted:
        first = min(pasted, key=re.Match.start)[0].rstrip()
        query.warnings.append(f"`{first[:50]}` is amid pasted lines, so it was searched as text. Put a filter first.")
    starts = [match.start() for match in operators] + [len(written)]
    texts = [written[: starts[0]]]
    for match, next_start in zip(operators, starts[1:], strict=True):
        name, value = match["name"], match["value"]
        words = written[match.end() : next_start]
        if words and _runs_on(name, value, words, by_line):
            value = written[match.start("value") : next_start].rstrip()
            words = ""
            query.unquoted.append(f'{name}:"{value}"')
        if not _apply(query, name, unquoted(value, "\"'") if name == "regex" else _value(value)):
            texts.append(match[0])
        elif name not in ("must", "regex"):
            query.filters.append(match[0].rstrip())
        texts.append(words)
    query.text = "".join(texts).strip()
    if not query.text and not operators:
        raise Invalid("`query` is empty. Say in plain words what you are looking for, or give a name or a message.")
    if query.all_files and not query.requires_text:
        query.warnings.append('`files:all` was passed over: only must:"TEXT" and regex: search what is not indexed.')
    terms = terms_of((query.text or query.required_text).encode()).split()
    query.terms = list(dict.fromkeys(terms))[:MAX_TERMS]
    return query


def unquoted(text: str, quotes: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] and text[0] in quotes else text


def _pasted_filters(written: str, operators: list[re.Match[str]]) -> set[re.Match[str]]:
    """Find what only looks like a filter, as a log's `path:/users` does. That takes a text of three lines or more.

    There a filter is on the first line, on a line of operators alone, or among those that end the text.
    """
    if not operators or written.strip().count("\n") < 2:
        return set()
    masked = _OPERATOR.sub(lambda match: _NOT_NEWLINE.sub(" ", match[0]) if match["name"] else match[0], written)
    first_line_end = written.index("\n", len(written) - len(written.lstrip()))
    text_end = len(masked.rstrip())
    pasted = set()
    for match in operators:
        if match["name"] not in ("must", "regex", "files") and first_line_end < match.start() < text_end:
            line_start = masked.rfind("\n", 0, match.start()) + 1
            if masked[line_start:].partition("\n")[0].strip():
                pasted.add(match)
    return pasted


def _runs_on(name: str, value: str, words: str, by_line: bool) -> bool:
    """Tell whether the words after a value with no quotes are the rest of it, as after a shell has removed them."""
    if name not in ("must", "regex") or unquoted(value, "\"'") != value or "\n" in words.rstrip():
        return False
    if by_line or name == "must":
        return by_line
    bare = re.sub(r"\\.", "", value)
    is_open = bare.count("(") > bare.count(")") or bare.count("[") > bare.count("]")
    return is_open or bool(_PATTERN_SYNTAX.search(words.rstrip()))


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
    elif name == "regex":
        from satori.search.text.pattern import Pattern

        query.patterns.append(Pattern(value))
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
