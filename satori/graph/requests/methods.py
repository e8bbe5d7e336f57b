"""Reads the HTTP method that a call's arguments, its options or its chain give."""

import re

from satori.graph.requests.code import Arguments, Call, Span
from satori.graph.requests.rules import VERB
from satori.graph.requests.values import NAME, Values

UNKNOWN = ""  # A method that is chosen at run time.

_METHOD = re.compile(
    rf"""(?:["'`:]|[\w.:\\]*(?i:method|verb)s?(?:\.|::|_)?|(?=[A-Z]+\Z)){VERB}["'`]?(?:\.\w+(?:\(\))?)?"""
)
_VARIABLE = re.compile(r"[\w.$>-]*(?i:method|verb)(?:\.\w+\(\))?")
_IN_CHAIN = re.compile(rf"\.\s*+(?:{VERB}|method)\(")
_QUOTED = re.compile(rf"""["']{VERB}["']""")
_OPTIONS = re.compile(r"(?i:opt(?:ion)?s|config|init|settings|req(?:uest)?)\Z")


def is_method(argument: Span) -> bool:
    return bool(_METHOD.fullmatch(argument.text) or _VARIABLE.fullmatch(argument.text))


def literal_method(argument: Span) -> str:
    method = _METHOD.fullmatch(argument.text)
    return method["verb"].upper() if method else UNKNOWN


def with_options(values: Values, call: Call) -> Arguments:
    """Return a call's arguments, with the entries of its objects of options among the named ones."""
    positional, named = call.inside.arguments()
    plain = []
    for argument in positional:
        written = argument
        if NAME.fullmatch(argument.flat) and _OPTIONS.search(argument.flat):
            written = next(iter(values.of(argument.flat, argument.code, argument.start)), argument)
        if written.flat.startswith("{"):
            entries = written.inside.arguments()
            named = {each.text: each for each in entries.positional} | entries.named | named
        else:
            plain.append(argument)
    return Arguments(plain, named)


def method_among(values: Values, arguments: Arguments) -> str | None:
    """Return None if the arguments say nothing of the method."""
    given = arguments.named.get("method") or arguments.named.get("http_method")
    others = [*arguments.positional[:3], *filter(None, [arguments.named.get("type")])]
    given = given or next(filter(is_method, others), None)
    if given and NAME.fullmatch(given.flat) and not literal_method(given):
        given = next(iter(values.of(given.flat, given.code, given.start)), given)
    return literal_method(given) if given else None


def method_in_chain(call: Call) -> str | None:
    """Find the link of a builder's chain that says the method, as `.post()` and `.method("POST", body)` do."""
    chain = call.chain
    link = _IN_CHAIN.search(chain.flat)
    if link is None:
        return None
    return link["verb"].upper() if link["verb"] else literal_method(chain.code.value_at(chain.start + link.end()))


def default_method(function: Span) -> str:
    """Return the method that a function falls back on, which is the only one that it spells."""
    spelt = {match["verb"].upper() for match in _QUOTED.finditer(function.text)}
    return spelt.pop() if len(spelt) == 1 else "GET"
