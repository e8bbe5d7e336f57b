# mypy: ignore-errors
"""Chooses among functions of one name, by how many arguments a call has and of what types."""

from collections.abc import Callable

from satori.graph.resolving.values import Function, Values
from satori.legacy.uses import VARIADIC

# How well an argument suits a parameter: 0 if it cannot, and more for a closer match.
Fit = Callable[[Values, Values], int]


def takes(function: Function, count: int) -> bool:
    scope = function.of.scope
    return scope.required <= count and (count <= len(scope.parameters) or bool(scope.flags & VARIADIC))


def best(
    functions: list[Function], arguments: list[Values], parameters: Callable[[Function, int], Values], fit: Fit
) -> list[Function]:
    """Those that suit the arguments best. Several are left if the types do not tell them apart."""
    scores = []
    for function in functions:
        fits = [fit(argument, parameters(function, at)) for at, argument in enumerate(arguments)]
        scores.append((all(fits), not function.of.scope.flags & VARIADIC, sum(fits)))
    top = max(scores)
    return [function for function, score in zip(functions, scores, strict=True) if score == top]
