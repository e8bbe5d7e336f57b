"""Finds what a bare name means in a file or a namespace, through its usings and the namespaces around it."""

from collections.abc import Iterator

from satori.extract.uses import CALLEE, MODULE, TYPE
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.project import upwards
from satori.graph.resolving.values import Type, Values
from satori.languages.csharp.project import CSharpProject, GlobalUsing, full_name, namespace_of
from satori.languages.csharp.terms import usings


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
        for using in self.project.global_usings(scope) if space != CALLEE else ():
            if using.form == name:
                return self._evaluated(using, scope)
        find_member = self.engine.policy.find_member
        return tuple(each for used in self._static_usings(scope) for each in find_member(used, name, space) or ())

    def guess(self, name: str, where: Definition | None) -> Values:
        """Find a type that no project file lets a place see."""
        while where is not None and self.project.has_type(name):
            if where.scope.kind == MODULE:
                aliased = (used.partition("::")[2] for used in usings(where.scope) if "::" in used)  # `extern alias`
                namespaces = self.project.used_namespaces(where).union(_opened_by(where), aliased)
                if found := self.project.guessed_type_in(namespaces, name, where.source):
                    return found
            where = where.parent
        return ()

    def _static_usings(self, scope: Definition) -> tuple[Type, ...]:
        """Return the types that a scope's `using static` lines name, and those of its assembly."""
        return self.engine.once(self._find_static_usings, scope)

    def _find_static_usings(self, scope: Definition) -> tuple[Type, ...]:
        found = [self.engine.evaluate(written, scope, scope.scope.start, TYPE) for written in scope.scope.wildcards]
        found += [self._evaluated(each, scope) for each in self.project.global_usings(scope) if each.form == "static"]
        return tuple(dict.fromkeys(value for values in found for value in values if isinstance(value, Type)))

    def _evaluated(self, using: GlobalUsing, user: Definition) -> Values:
        where = using.where or user
        return self.engine.evaluate(using.used, where, where.scope.start, TYPE)

    def in_sight(self, where: Definition | None) -> Iterator[frozenset[str]]:
        """Yield the full names of the namespaces and statically used types that a place sees, the nearest first."""
        while where is not None:
            if where.scope.kind == MODULE:
                own, *outer = _opened_by(where)
                yield frozenset((own,))
                static = (full_name(used.of) for used in self._static_usings(where))
                yield self.project.used_namespaces(where).union(static)
                yield from (frozenset((namespace,)) for namespace in outer)
            where = where.parent


def _opened_by(scope: Definition) -> list[str]:
    """Return the namespaces that a scope opens, the innermost first: `A.B` and `A` for `namespace A.B`."""
    return list(upwards(namespace_of(scope), "."))[: scope.scope.name.count(".") + 1]
