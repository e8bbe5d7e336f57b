"""The vocabulary for tables that say what a language's own library does with the repository's values.

A table maps the name of a function or a method to a rule for its result:

    table({"get pop": item_of(receiver), "sorted": builtin("list", element_of(first_argument))})
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from satori.graph.files import Site
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import EXTERNAL, NOT_KNOWN, Foreign, Values, union


class LibraryCall(NamedTuple):
    engine: Engine
    callee: Foreign
    site: Site


Rule = Callable[[LibraryCall], Values]


def table(rules: Mapping[str, Rule]) -> dict[str, Rule]:
    """Return the rules by name. Each key lists one or more names, with spaces between them."""
    return {name: rule for names, rule in rules.items() for name in names.split()}


def receiver(call: LibraryCall) -> Values:
    return (call.callee.owner,) if call.callee.owner else NOT_KNOWN


def first_argument(call: LibraryCall) -> Values:
    return overloads.argument(call.engine, call.site, 0)


def external(call: LibraryCall) -> Values:
    """Give something that is certainly not the repository's."""
    return EXTERNAL


def unknown(call: LibraryCall) -> Values:
    """Give something that may be the repository's."""
    return NOT_KNOWN


def element_of(rule: Rule) -> Rule:
    """Return a rule for what iterating over another's value gives."""
    return lambda call: union(map(call.engine.policy.element, rule(call)))


def item_of(rule: Rule) -> Rule:
    """Return a rule for what indexing another's value gives."""
    return lambda call: union(map(call.engine.policy.item, rule(call)))


def result_of(rule: Rule) -> Rule:
    """Return a rule for what calling another's value gives, as `map` does with its argument."""
    return lambda call: calls.returned_by_any(call.engine, rule(call)) or NOT_KNOWN


def builtin(name: str, *arguments: Rule) -> Rule:
    """Return a rule for a value of a built-in type, with a rule for each of its type arguments."""
    return lambda call: (Foreign(name, tuple(argument(call) for argument in arguments)),)
