"""Finds what a bare name means in a file or a namespace, through its usings and the namespaces around it."""

from collections.abc import Iterator

from satori.extract.uses import MODULE, TYPE
from satori.graph.files import Definition
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.project import upwards
from satori.graph.resolving.values import Type, Values
from satori.languages.csharp.project import CSharpProject, full_name, namespace_of


class Namespaces:
    def __init__(self, engine: Engine, project: CSharpProject) -> None:
        self.engine = engine
        self.project = project

    def find(self, scope: Definition, name: str, space: int, with_usings: bool) -> Values:
        """Look in a scope's own namespace, then in what it uses, and then in the outer namespaces that it opens."""
        own, *outer = _opened_by(scope)
        found = self.project.type_in((own,), name, scope.source)
        if not found and with_usings:
            found = self._through_usings(scope, name, space)
        for namespace in outer:
            found = found or self.project.type_in((namespace,), name, scope.source)
        return found

    def _through_usings(self, scope: Definition, name: str, space: int) -> Values:
        """Find a type of a used namespace, a global alias, or a member of a type that is used statically."""
        if found := self.project.type_in(self.project.used_namespaces(scope), name, scope.source):
            return found
        find_member = self.engine.policy.find_member
        for holder in self.project.using_scopes(scope):
            sees_aliases = holder is not scope and space & TYPE
            if sees_aliases and (alias := names.bound(self.engine, holder, name, names.ANYWHERE, space)):
                return alias
            members = [each for used in self._static_usings(holder) for each in find_member(used, name, space) or ()]
            if members:
                return tuple(members)
        return ()

    def _static_usings(self, scope: Definition) -> list[Type]:
        """Return the types that a scope's `using static` lines name."""
        found = (self.engine.evaluate(written, scope, scope.scope.start, TYPE) for written in scope.scope.wildcards)
        return [value for values in found for value in values if isinstance(value, Type)]

    def in_sight(self, where: Definition | None) -> Iterator[frozenset[str]]:
        """Yield the full names of the namespaces and statically used types that a place sees, the nearest first."""
        while where is not None:
            if where.scope.kind == MODULE:
                own, *outer = _opened_by(where)
                yield frozenset((own,))
                holders = self.project.using_scopes(where)
                static = (full_name(used.of) for holder in holders for used in self._static_usings(holder))
                yield self.project.used_namespaces(where).union(static)
                yield from (frozenset((namespace,)) for namespace in outer)
            where = where.parent


def _opened_by(scope: Definition) -> list[str]:
    """Return the namespaces that a scope opens, the innermost first: `A.B` and `A` for `namespace A.B`."""
    return list(upwards(namespace_of(scope), "."))[: scope.scope.name.count(".") + 1]
