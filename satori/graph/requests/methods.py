"""Reads the HTTP method that a call's arguments, its options or its chain give."""

import re

from satori.graph.requests.code import Arguments, Call, Span
from satori.graph.requests.rules import VERB
from satori.graph.requests.texts import ends_with
from satori.graph.requests.values import NAME, Values

UNKNOWN = ""  # A method that is chosen at run time.

_METHOD = re.compile(
    rf"""(?:["'`:]|[\w.:\\]*(?i:method|verb)s?(?:\.|::|_)?|(?=[A-Z]+\Z)){VERB}["'`]?(?:\.\w+(?:\(\))?)?"""
)
_VARIABLE = re.compile(r"[\w.$>-]*(?i:method|verb)(?:\.\w+\(\))?")
_IN_CHAIN = re.compile(rf"\.\s*+(?:{VERB}|method)\(")
_QUOTED = re.compile(rf"""["']{VERB}["']""")
_MAX_SPREADS = 2  # Each within the next.
_OPTIONS = re.compile(r"(?i:opt(?:ion)?s|config|init|settings|req(?:uest)?)\Z")


def is_method(argument: Span) -> bool:
    return bool(_METHOD.fullmatch(argument.text) or _VARIABLE.fullmatch(argument.text))


def literal_method(argument: Span) -> str:
    method = _METHOD.fullmatch(argument.text)
    return method["verb"].upper() if method else UNKNOWN


def with_options(values: Values, call: Call) -> Arguments:
    """Return a call's arguments, with the entries of its objects of options among the named ones."""
    positional, named = call.inside.arguments()
    is_sender = ends_with(call.inside.code.rules.senders, call.callee)
    plain = []
    for position, argument in enumerate(positional):
        is_options = (position > 0 and is_sender) or _OPTIONS.search(argument.flat)
        entries = _entries(values, argument, _MAX_SPREADS) if is_options or argument.flat.startswith("{") else None
        if entries is None:
            plain.append(argument)
        else:
            named = entries | named
    return Arguments(plain, named)


def _entries(values: Values, written: Span, spreads: int) -> dict[str, Span] | None:
    """Return the entries of an object, or of the one that a name holds, with those that are spread into it."""
    if NAME.fullmatch(written.flat):
        written = next(iter(values.of(written.flat, written.code, written.start)), written)
    if not written.flat.startswith("{"):
        return None
    plain, named = written.inside.arguments()
    found = {each.text: each for each in plain}
    for each in plain:
        if spreads and each.text.startswith("..."):
            found |= _entries(values, each.code.span(each.start + len("..."), each.end), spreads - 1) or {}
    return found | named


def method_among(values: Values, arguments: Arguments) -> str | None:
    """Return None if the arguments say nothing of the method."""
    given = arguments.named.get("method") or arguments.named.get("http_method")
    others = [*arguments.positional[:3], *filter(None, [arguments.named.get("type")])]
    given = given or next(filter(is_method, others), None)
    if given and NAME.fullmatch(given.flat) and not literal_method(given):
        given = next(iter(values.of(given.flat, given.code, given.start)), given)
    return literal_method(given) if given else _method_in_made_options(arguments)


def _method_in_made_options(arguments: Arguments) -> str | None:
    """Find the method in a call that makes the options, as in `fetch(url, optionsFor("POST"))`."""
    calls = (each for each in arguments.positional[1:2] if each.flat.endswith(")") and not each.is_function)
    spelt = {match["verb"] for each in calls for match in _QUOTED.finditer(each.text)}
    return next(filter(str.isupper, spelt), None) if len(spelt) == 1 else None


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
