"""A function written as several clauses is one definition."""

from collections.abc import Callable, Hashable

from satori.extract.rules import Definition


def join_clauses(definitions: list[Definition], identity: Callable[[Definition], Hashable]) -> list[Definition]:
    """Neighbours with one identity, other than None, become the first of them. `definitions` are in source order."""
    joined: list[Definition] = []
    unfinished: list[Definition] = []
    for definition in definitions:
        neighbour = None
        while unfinished and unfinished[-1].end_byte <= definition.node.start_byte:
            neighbour = unfinished.pop()
        if neighbour and identity(definition) is not None and identity(definition) == identity(neighbour):
            neighbour.last, neighbour.end_line = definition.node, definition.end_line
            neighbour.prototype &= definition.prototype
            if definition.kind == "function":
                neighbour.kind = "function"
            unfinished.append(neighbour)
        else:
            joined.append(definition)
            unfinished.append(definition)
    return joined
