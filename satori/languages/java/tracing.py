"""Traces Java's names from outside the repository to their packages."""

import re

from satori.extract.expressions import Import
from satori.extract.uses import CLASS, TYPE, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import members
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.tracing import Tracing, result_of, traced
from satori.graph.resolving.values import Foreign, Origin, Package, Values
from satori.languages.java.policy import JavaPolicy

_COMMON = frozenset(("equals", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait"))


class JavaTracing(Tracing, JavaPolicy):
    ecosystem = "maven"
    qualified_names = (re.compile(r"(?P<module>[a-z]\w*(?:\.[a-z]\w*)+)(?P<members>\.[A-Z].*)"),)

    @classmethod
    def is_standard(cls, module: str) -> bool:
        return module.startswith(("java.", "jdk.", "sun.", "com.sun."))

    @classmethod
    def imported_name(cls, origin: Origin) -> str:
        """Keep the class, since several jars may add to one package."""
        return ".".join((origin.module, *origin.names[:1]))

    def is_common(self, member: str) -> bool:
        return member in _COMMON

    def made_by(self, callee: Origin) -> Origin | None:
        return result_of(callee) if callee.names[-1:] in (("builder",), ("newBuilder",)) else None

    def evaluators(self) -> dict[type, Evaluator]:
        """Leave an import to `package_member`, since it may name a type as well as a package."""
        return super().evaluators() | {Import: self.imports.evaluate}

    def callees(self, site: Site) -> Values:
        """Take a bare name that nothing binds for a method of a base, or of a type whose members are all imported."""
        found = super().callees(site)
        name = site.expression
        if site.kind != Use.CALL or type(name) is not str or found != (Foreign(name),):
            return found
        module = site.source.module
        holders = [
            each for written in module.scope.wildcards for each in self.engine.evaluate(written, module, 0, TYPE)
        ]
        scope: Definition | None = site.where
        while scope is not None:
            holders += members.ancestors(self.engine, scope) if scope.scope.kind == CLASS else ()
            scope = scope.parent
        return self.as_member_of_one(found, tuple(holders), name)

    def package_member(self, package: Package, name: str, space: int) -> Values:
        found = super().package_member(package, name, space)
        is_package = "." in package.name  # A single word may be a field of a base from outside.
        return traced(found, Origin(package.name, (name,))) if is_package else found
