"""Spells the string that an expression makes, with a hole for each part that is known only at run time."""

import re
from collections.abc import Iterator

from satori.graph.requests.code import Code, Span
from satori.graph.requests.urls import HOLE, hole, is_absolute, literal_part, named_base
from satori.graph.requests.values import NAME, NAMES_URL, Values, default_host

MAX_HOPS = 5  # From a name to its value.
_MAX_LENGTH = 2000
_MAX_STEPS = 300

_ASIDES = re.compile(r"(?:(?:await|new|try)\s++|[&*])*+")
_CHOICE = re.compile(r"\?(?![.\s]*+(?:$|[.;]))|\|\||\b(?:or|if)\b")
_LITERAL = re.compile(r'[A-Za-z]{0,2}"')
_QUOTE = re.compile(r"""[@$r#]*+("{3}|'{3}|["'`])""")
_RUN = re.compile(r'"++')
_ADJACENT = re.compile(r'[\s\\]++(?=[A-Za-z]{0,2}")')
_CALL = re.compile(rf"({NAME.pattern})!?\( *+\)")
# What follows a value and leaves its text as it is.
_UNCHANGED = re.compile(
    r"(?:\s*+(?:\.(?:to_?[sS]tring|to_s|String|as_str|to_owned|into|clone|unwrap|expect|freeze|href|toUri|toURL|toHttpUrl"
    r"|[lr]?strip|[tT]rim\w*|replace|path|request_uri)\b(?:\( *+\))?|[?!]++|as \w++))++\Z"
)
_FORMATTED = re.compile(r"\s*+(?:\.format(?:ted)?(?=\()|%\s*+)")
_PLACEHOLDER = re.compile(r"%(?:\((\w++)\))?[-+0-9.]*+[sdvqif]|\{(\w*+)(?:[:!][^{}]*+)?\}")
_SETTING = re.compile(r"(?i:env|config|settings|getproperty)")
_DEFAULT_PATH = re.compile(r"""(?:,|\bor|\|\||\?\?)\s*+["'`](?:https?://[^/"'`]++)?(/[\w/.-]++)["'`]\)?\Z""")
_SLASH_JOIN = re.compile(r"""["']/["']\.join\((?=[\[(])""")
_PATH_LINK = re.compile(r"\.\s*+(?:path|pathSegment|addPathSegments?|JoinPath)(?=\()")
_URL_LITERAL = re.compile(r"url\.URL\{ *+\}")
_MAKES_URL = re.compile(r"(?i)(?!.*(?:encode|escape|quote)).*(?:ur[li]|endpoint|api_?path)(?:_?(?:for|of))?")


def ends_with(pattern: str, callee: str) -> re.Match[str] | None:
    """Match a rule against the last names of a callee."""
    return re.search(rf"(?:^|\.)(?:{pattern})\Z", callee)


def text_of(values: Values, expression: Span) -> str:
    return _Speller(values).spell(expression, 0)


class _Speller:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._steps = 0

    def spell(self, expression: Span, hops: int) -> str:
        self._steps += 1
        default = _DEFAULT_PATH.search(expression.text)
        if default and _SETTING.search(expression.text, 0, default.start()) and _is_lookup(expression):
            return hole(expression.text) + default[1]  # The setting may change the host, but hardly the path.
        if self._steps > _MAX_STEPS or _CHOICE.search(expression.flat):
            return hole(expression.text)
        terms = expression.split(expression.code.rules.joining)
        return "".join(self._term(term, hops) for term in terms)[:_MAX_LENGTH]

    def _term(self, whole: Span, hops: int) -> str:
        code, flat = whole.code, whole.flat
        aside = _ASIDES.match(flat)
        unchanged = _UNCHANGED.search(flat)
        end = whole.start + unchanged.start() if unchanged else whole.end
        term = code.span(whole.start + (aside.end() if aside else 0), end)
        flat = term.flat
        if text := self._built(term, hops):
            return text
        if _LITERAL.match(flat):
            text, end = self._literal(term, hops)
            return self._with_values(text, Span(code, end, term.end), hops)
        if re.fullmatch(r"\( *+\)", flat):
            return self.spell(term.inside, hops)
        call = _CALL.fullmatch(flat)
        if call and (text := self._result(call[1], code.span(term.start + flat.index("("), term.end), hops)):
            return text
        if NAME.fullmatch(flat):
            return self._named(flat, code, term.start, hops) or hole(whole.text)
        owner = flat.rpartition(".format(")[0] or flat.partition("%")[0].rstrip()
        if NAME.fullmatch(owner) and (text := self._named(owner, code, term.start, hops)):
            return self._with_values(text, Span(code, term.start + len(owner), term.end), hops)
        return hole(term.text)

    def _built(self, term: Span, hops: int) -> str:
        """Spell a URL that is made of parts: those of a list, of a builder's chain or of Go's `url.URL`."""
        code, flat = term.code, term.flat
        if listed := _SLASH_JOIN.match(term.text):
            parts = code.value_at(term.start + listed.end()).inside.split(",")
            return joined([self.spell(part, hops) for part in parts])
        if _URL_LITERAL.fullmatch(flat):
            fields = code.span(term.start + flat.index("{"), term.end).inside.arguments().named
            host, path = (self.spell(fields[key], hops) if key in fields else hole("") for key in ("host", "path"))
            return joined([f"//{host}", path])
        links = list(_PATH_LINK.finditer(flat))
        if not links or (_CALL.fullmatch(flat) and flat.startswith("url.")):
            return ""
        head = code.span(term.start, term.start + links[0].start())
        parts = [] if head.is_function else [_first_argument(head) or head]
        for link in links:
            opening = term.start + link.end()
            parts += code.span(opening + 1, code.partners.get(opening, opening)).split(",")
        return joined([self.spell(part, hops) for part in parts])

    def _returned(self, name: str, brackets: Span, hops: int) -> str:
        """Spell what a function returns for some arguments. Return nothing if a path among them would be lost."""
        is_followed = hops < MAX_HOPS and NAMES_URL.search(name)
        function = self._values.result_of(name, brackets.code, brackets.start - 1) if is_followed else None
        if function is None:
            return ""
        parameters, result = function
        text = self.spell(result, hops + 1)
        for parameter, argument in zip(parameters, brackets.inside.arguments().positional, strict=False):
            given = self.spell(argument, hops)
            used = [hole(word) for word in re.findall(r"\$?\w++", parameter) if hole(word) in text]
            if used:
                text = text.replace(used[0], given)
            elif literal_part(given) or NAMES_URL.search(given):
                return ""
        return text if "/" in literal_part(text) else ""

    def _named(self, name: str, code: Code, at: int, hops: int) -> str:
        """Return nothing for a name whose value says no more than the name does."""
        given = self._values.of(name, code, at) if hops < MAX_HOPS else []
        if not given and (host := default_host(name, code, at)):
            return named_base(host) + hole(name)
        text = "".join(self.spell(each, hops + 1) for each in given)
        if given and "url." in given[0].flat and (path := self._values.member(f"{name}.Path", code, at)):
            text = joined([text, *(self.spell(each, hops + 1) for each in path)])
        if is_absolute(text) or HOLE.fullmatch(text) or (text and "/" not in text and not HOLE.search(text)):
            return named_base(name) + text
        return text

    def _literal(self, term: Span, hops: int) -> tuple[str, int]:
        """Read a string, and those that stand next to it. Return their text and their end."""
        code = term.code
        at = code.masked.index('"', term.start)
        opening = _QUOTE.match(code.text, at)
        if opening is None:
            return hole(term.text), term.end
        pieces = []
        start = opening.end()
        while at < term.end:
            run = _RUN.match(code.masked, at, term.end)
            at = run.end() if run else at
            written = code.text[start:at]
            if at == term.end or (code.masked[at] in " \t\r\n\f.%\\" and at > start):
                pieces.append(written.rstrip("#").removesuffix(opening[1]))
                break
            inner, at = _interpolated(code, at, term.end)
            pieces += [written.removesuffix("$").removesuffix("#"), self.spell(inner, hops)]
            start = at
        if adjacent := _ADJACENT.match(code.masked, at, term.end):
            more, at = self._literal(Span(code, adjacent.end(), term.end), hops)
            pieces.append(more)
        return "".join(pieces), at

    def _with_values(self, text: str, rest: Span, hops: int) -> str:
        """Apply the `.format(…)` or the `% …` that may follow a string."""
        formatted = _FORMATTED.match(rest.flat)
        if formatted is None:
            return hole(text + rest.text) if rest.flat.strip() else text
        values = rest.code.span(rest.start + formatted.end(), rest.end)
        return self._filled(text, values.inside if values.flat[:1] in "([{" else values, 0, hops)

    def _filled(self, text: str, values: Span, first: int, hops: int) -> str:
        """Put the values, from the `first` on, into a format."""
        positional, named = values.arguments()
        positional = positional[first:]
        following: Iterator[Span] = iter(positional)

        def fill(placeholder: re.Match[str]) -> str:
            key = placeholder[1] or placeholder[2] or ""
            if key.isdecimal():
                value = next(iter(positional[int(key[:4]) :]), None)
            else:
                value = named.get(key.lower()) if key else next(following, None)
            if value:
                return self.spell(value, hops)
            return (NAME.fullmatch(key) and self._named(key, values.code, values.start, hops)) or hole(key)

        return _PLACEHOLDER.sub(fill, text)

    def _result(self, name: str, brackets: Span, hops: int) -> str:
        """Spell a call that formats or joins strings. Return nothing for any other."""
        rules = brackets.code.rules
        callee = name.replace("::", ".").replace("->", ".")
        arguments = brackets.inside.arguments().positional
        if text := self._returned(name, brackets, hops):
            return text
        if not arguments:
            return ""
        if ends_with(rules.formatters, callee):
            return self._filled(self.spell(arguments[0], hops), brackets.inside, 1, hops)
        if ends_with(rules.resolvers, callee):
            return joined([self.spell(each, hops) for each in reversed(arguments[:2])])
        if ends_with(rules.joiners, callee):
            return joined([self.spell(each, hops) for each in arguments])
        if ends_with(rules.wrappers, callee):
            return self.spell(arguments[0], hops)
        if _MAKES_URL.fullmatch(callee):  # The project's own, which adds a base.
            path = self._filled(self.spell(arguments[0], hops), brackets.inside, 1, hops)
            if re.fullmatch(r"[\w-]++", path) and len(arguments) > 1:  # Each argument is a segment.
                path = joined([self.spell(each, hops) for each in arguments])
            return joined([hole(callee), path]) if "/" in path or HOLE.fullmatch(path) else ""
        return ""


def _is_lookup(expression: Span) -> bool:
    """Tell whether an expression asks for a setting, and does not join one to a path."""
    call = _CALL.fullmatch(expression.flat)
    return bool(_SETTING.search(call[1]) if call else _CHOICE.search(expression.flat))


def _first_argument(chain: Span) -> Span | None:
    if "(" not in chain.flat:
        return None
    opening = chain.start + chain.flat.index("(")
    closing = chain.code.partners.get(opening, opening)
    return next(iter(chain.code.span(opening + 1, closing).split(",")), None)


def joined(parts: list[str]) -> str:
    """Join the parts of a URL with one slash between them. A whole URL replaces what is before it."""
    whole = ""
    for part in filter(None, parts):
        whole = f"{whole.rstrip('/')}/{part.lstrip('/')}" if whole and not is_absolute(part) else part
    return whole


def _interpolated(code: Code, at: int, limit: int) -> tuple[Span, int]:
    """Return the code that a string holds at an offset, with or without brackets, and where the string goes on."""
    if code.partners.get(at, 0) > at:
        return code.span(at + 1, code.partners[at]), code.partners[at] + 1
    end = code.masked.find('"', at + 1, limit)
    end = limit if end < 0 else end
    return code.span(at, end), end
