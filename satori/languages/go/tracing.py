"""Traces Go's names from outside the repository to their imports."""

import re

from satori.graph.resolving.tracing import RESULT, Tracing, origin_of, result_of
from satori.graph.resolving.values import Origin, Value, Values
from satori.languages.go.policy import GoPolicy


class GoTracing(Tracing, GoPolicy):
    ecosystem = "go"
    qualified_names = (re.compile(r"(?P<module>(?:[\w.~-]+/)*[\w-]+(?:\.v\d+)?)(?P<members>\.\w[^/]*)"),)

    @classmethod
    def is_standard(cls, module: str) -> bool:
        return "." not in module.partition("/")[0]

    def made_by(self, callee: Origin) -> Origin | None:
        is_factory = len(callee.names) == 1 and callee.names[0].startswith(("New", "Default"))
        return result_of(callee) if is_factory else None

    def nth(self, value: Value, position: int) -> Values:
        """Take the first of a factory's results for what it makes."""
        origin = origin_of(value)
        return (value,) if position == 0 and origin and origin.names[-1:] == (RESULT,) else super().nth(value, position)
