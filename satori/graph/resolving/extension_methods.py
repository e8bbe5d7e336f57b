"""Binds extension methods to a receiver. Such a method is a function whose first parameter takes the receiver."""

from typing import NamedTuple

from satori.extract.uses import Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import EXTENDED, Function, Values, given, substitute


class Ranked(NamedTuple):
    """The extension methods that a call may mean, by how well its receiver fits them."""

    closest: list[Function]
    others: list[Function]  # They count only if the call's arguments suit none of the closest.
    fit: int  # How well the receiver fits the closest.


def ranked(
    engine: Engine, methods: list[Definition], receiver: Values, type_arguments: tuple[Values, ...], site: Site
) -> Ranked:
    """Bind and rank the methods that take a receiver, and have parameters for the arguments if they are called."""
    fits: dict[Function, int] = {}
    for method in methods:
        extended = extended_type(engine, method)
        known = given(method, type_arguments)
        fit = engine.policy.fit(receiver, substitute(extended, known))
        if fit != overloads.NEVER:
            calls.unify(engine, extended, receiver, known)
            fits[Function(method, EXTENDED, tuple(known.items()))] = fit
    found = list(fits) if site.kind == Use.PASS else overloads.taking(list(fits), site)
    best = max((fits[function] for function in found), default=overloads.NEVER)
    closest = [function for function in found if fits[function] == best]
    return Ranked(closest, [function for function in found if fits[function] != best], best)


def extended_type(engine: Engine, method: Definition) -> Values:
    """Return a value of the type that a method extends."""
    return overloads.parameter(engine, Function(method), 0)
