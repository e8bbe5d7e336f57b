"""Lets the other languages of the JVM say how Java sees what they define.

Such a language subclasses `Neighbour`. Its scopes carry Java's flags, it binds constructors to `CONSTRUCTOR`, and a
file's `extra` is the name of its package.
"""

from collections.abc import Iterable, Sequence
from typing import cast

from msgspec.structs import replace

from satori.extract.uses import Scope
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.values import Values
from satori.languages.java.project import JavaProject

MADE = -1  # The number of a scope that no file holds.

_FAMILY = "java"


class Neighbour(Policy):
    """The policy of a language that Java can call. Fields and nested types are asked of `own_member`."""

    def types_for_java(self, package: str, name: str) -> Values:
        """Return the classes of a name that its files put into a package. One may be a file's top level."""
        return ()

    def methods_for_java(self, of: Definition, name: str) -> Sequence[Definition]:
        """Return the methods of a name that a class itself has. One that only the compiler makes may be made here."""
        return ()

    def accessors_for_java(self, symbol: Vertex) -> Sequence[Definition]:
        """Return the methods that stand for a symbol under another name, as a property's getter does."""
        return ()

    def names_for_java_method(self, method: Vertex) -> Iterable[str]:
        """Return the other names under which it uses a method of Java's, as Kotlin reads `getSize()` as `size`."""
        return ()

    def accessor_names(self, symbol: Vertex) -> Iterable[str]:
        return [method.scope.name for method in self.accessors_for_java(symbol)]


def made_method(holder: Definition, scope: Scope, symbol: int) -> Definition:
    """Make a method that only the compiler writes. Its calls are edges to a symbol of the holder's file."""
    made = Definition(holder.source, MADE, replace(scope, parent=MADE), symbol)
    made.parent = holder
    return made


def neighbour_of(engine: Engine, source: ParsedFile) -> Neighbour | None:
    """Return the policy of a file that is written in another language."""
    policy = None if source.language == _FAMILY else engine.of(source).policy
    return policy if isinstance(policy, Neighbour) else None


def neighbours(engine: Engine) -> dict[str, Neighbour]:
    """Return the policies of the other languages that the repository has, by their names."""
    return engine.kept(_neighbours, engine)


def _neighbours(engine: Engine) -> dict[str, Neighbour]:
    names = sorted(name for name in engine.files.language_names() if engine.files.languages(name).family == _FAMILY)
    policies = {name: engine.in_language(name).policy for name in names}
    return {name: policy for name, policy in policies.items() if isinstance(policy, Neighbour)}


def types_in(engine: Engine, package: str, name: str, asking: str = _FAMILY) -> Values:
    """Return a package's top-level classes of a name in Java, and in every other language but the one that asks."""
    found = cast(JavaProject, engine.in_language(_FAMILY).policy.project).types_in(package, name)
    for language, neighbour in neighbours(engine).items():
        if language != asking:
            found += neighbour.types_for_java(package, name)
    return found
