"""Finds the expression that a variable, a field or a constant is given."""

import re

from satori.extract.facts import NO_SYMBOL
from satori.extract.routes.facts import Name
from satori.extract.uses import FUNCTION
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile
from satori.graph.requests.code import Code, Span
from satori.graph.routes.constants import place_of
from satori.graph.routes.origins import Origins

NAME = re.compile(r"[$@]?[A-Za-z_][\w$]*+(?:(?:\??\.|::|->)\$?\w++)*+")
NAMES_URL = re.compile(r"(?i:ur[li]|path|endpoint|route)")
SELVES = ("self", "this", "$this", "cls", "static")

_SEPARATOR = re.compile(r"\??\.|::|->")
# It follows a name: a second result or a type, and then the operator.
_ASSIGNED = r"(?:, \w++| ?: ?[\w.&<>\[\]|?' ]{1,60}?| string)?[ \t]*+(?P<operator>:=|\|\|=|[+.]?=(?![=>~]))"
_GIVEN = re.compile(rf"""["']?(?:{_ASSIGNED}|\s*+(?:=>|:))""")
_PARAMETERS = re.compile(r"""["']?\s*+(?:[=:]\s*+)?\(""")
# It follows the parameters: the type of the result, and a body that only returns.
_RETURNING = re.compile(r"""[^{=\n]{0,80}?(?:[{:]|=>\s*+\{)[\s"]*+return\b|[^{=\n]{0,80}=>(?!\s*+\{)""")
_MAX_FILES = 32


class Values:
    """It refers to no graph, so one can keep it."""

    def __init__(self, files: FileIndex) -> None:
        self._origins = Origins(files)
        self._codes: dict[ParsedFile, Code] = {}  # The one that was read last comes last.

    def code_of(self, source: ParsedFile) -> Code | None:
        """Return None for a language whose requests are not read."""
        if source not in self._codes and source.spec.clients:
            if len(self._codes) == _MAX_FILES:
                del self._codes[next(iter(self._codes))]
            self._codes[source] = Code(source, source.spec.clients())
        return self._codes.get(source)

    def of(self, name: str, code: Code, at: int) -> list[Span]:
        """Return what a name was last given before an offset, and then what was appended to it."""
        words = _SEPARATOR.split(name)
        scope: Definition | None = code.source.scope_at(at)
        while scope and words[0] not in SELVES:
            holds_variables = scope.scope.kind == FUNCTION or not scope.parent
            if len(words) == 1 and holds_variables and (given := _given_in(scope, name, code, at)):
                return given
            if scope.scope.kind == FUNCTION and {words[0], words[0].lstrip("$")} & scope.scope.names.keys():
                return []
            scope = scope.parent
        return self._constant(words, code, at) or _field(words, code)

    def member(self, name: str, code: Code, at: int) -> list[Span]:
        """Return what a member of a local variable, such as `u.Path`, was last given."""
        scope = code.source.scope_at(at)
        return _given_in(scope, name, code, at) if scope else []

    def result_of(self, name: str, code: Code, at: int) -> tuple[list[str], Span] | None:
        """Return the parameters and the result of a function that does nothing but return."""
        words = _SEPARATOR.split(name)
        place = place_of(self._origins, Name(".".join(words), at), code.source) or _own_method(words, code)
        home = place and self.code_of(place[0])
        opening = place and home and _PARAMETERS.match(home.masked, place[1])
        if not home or not opening:
            return None
        closing = home.partners.get(opening.end() - 1, opening.end())
        body = _RETURNING.match(home.masked, closing + 1)
        if body is None:
            return None
        parameters = (parameter.text for parameter in home.span(opening.end(), closing).split(","))
        return [each for each in parameters if each not in SELVES], home.value_at(body.end())

    def _constant(self, words: list[str], code: Code, at: int) -> list[Span]:
        place = place_of(self._origins, Name(".".join(words), at), code.source)
        home = place and self.code_of(place[0])
        given = place and home and _GIVEN.match(home.text, place[1])
        return [home.value_at(given.end())] if home and given else []


def default_host(name: str, code: Code, at: int) -> str:
    """Return the host of the URL that a parameter has by default, or nothing."""
    scope = code.source.scope_at(at)
    if scope is None or scope.scope.kind != FUNCTION or scope.symbol == NO_SYMBOL:
        return ""
    defaults = code.matches(r"""[(,]\s*+(\$?\w++)(?:: ?\w++)? ?= ?["']https?://([\w.-]++)""")
    before = (each for each in defaults if each[1] == name and each.end() < at)
    own = (each for each in before if code.source.line_at(each.end())[0] >= scope.vertex.line)
    return next((each[2] for each in own), "")


def _own_method(words: list[str], code: Code) -> tuple[ParsedFile, int] | None:
    """Find the end of the name of the file's one method that is called on the object. Go names that by a letter."""
    if len(words) != 2 or (words[0] not in SELVES and len(words[0]) > 1):
        return None
    found = code.matches(rf"(?<![\w.>]){re.escape(words[1])}(?=\()")
    return (code.source, found[0].end()) if len(found) == 1 else None


def _given_in(scope: Definition, name: str, code: Code, at: int) -> list[Span]:
    """Read the assignments to a variable in one scope. `with value as name` is one too."""
    word = re.escape(name)
    found: list[Span] = []
    for match in reversed(code.matches(rf"{word}(?<![\w$.>]{word})(?:{_ASSIGNED}|(?<=\) as {word})\b)")):
        start = match.start()
        if not scope.scope.start <= start < at or code.masked[start] == '"' or not _is_statement(code, start):
            continue
        if code.source.scope_at(start) is not scope:
            continue
        value = code.value_at(match.end()) if match["operator"] else _call_before(code, start - len(" as "))
        if value.end <= at:
            found.insert(0, value)
            if match["operator"] not in ("+=", ".="):
                return found
    return []


def _call_before(code: Code, end: int) -> Span:
    opening = code.partners.get(end - 1, end)
    return code.span(code.masked.rfind(" ", 0, opening) + 1, end)


def _is_statement(code: Code, at: int) -> bool:
    """Tell an assignment from a keyword argument."""
    return not code.masked[max(0, at - 200) : at].rstrip().endswith(("(", ","))


def _field(words: list[str], code: Code) -> list[Span]:
    """Find the one place in a file at which a field of the object is set."""
    if len(words) > 2 or (len(words) == 2 and words[0] not in SELVES):
        return []
    word = re.escape(words[-1])
    owner = "" if word.startswith(("@", "_")) else r"(?:self\.|this\.|this->)"
    found = code.matches(rf"{owner}{word}(?<!\w{word}){_ASSIGNED}")
    return [code.value_at(found[0].end())] if len(found) == 1 else []
