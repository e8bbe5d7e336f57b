"""Traces PHP's names from outside the repository to their namespaces."""

import re

from msgspec.structs import replace

from satori.extract.expressions import Expression, Import, Member
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.tracing import Tracing
from satori.graph.resolving.values import Foreign, Origin, Value, Values
from satori.languages.php.policy import PhpPolicy
from satori.languages.php.terms import absolute


class PhpTracing(Tracing, PhpPolicy):
    """A class or a function is its own module, since Composer finds each by its whole name."""

    ecosystem = "composer"
    separator = "::"
    qualified_names = (re.compile(r"\\?(?P<module>\w+(?:\\\w+)+)(?P<members>.*)"),)

    @classmethod
    def importing(cls, module: str) -> Expression:
        return absolute(module)

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        return tuple(map(_by_name, super().look_up(name, where, at, space)))

    def _evaluate_member(self, engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
        found = super()._evaluate_member(engine, node, where, at, space)
        return tuple(map(_by_name, found)) if type(node.owner) is Import else found


def _by_name(value: Value) -> Value:
    """What has no namespace is built in."""
    if isinstance(value, Foreign) and value.origin is None and "\\" in value.name:
        return replace(value, origin=Origin(value.name))
    return value
