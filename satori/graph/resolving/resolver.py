"""The questions that the graph asks about one language. `Policy` documents those that it answers itself."""

import weakref
from collections.abc import Iterable

from satori.extract.expressions import Expression
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import Value, Values


class Resolver:
    """Owns an engine, and closes it as soon as nothing refers to the resolver."""

    def __init__(self, files: FileIndex, policy: type[Policy], keeps_slots: bool = False) -> None:
        self._engine = Engine(files, policy, keeps_slots)
        self._policy = self._engine.policy
        self.constructor_name = policy.constructor_name
        weakref.finalize(self, self._engine.close).atexit = False

    @property
    def size(self) -> int:
        """Return how many results it remembers."""
        return self._engine.memo.size

    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        return self._engine.evaluate(expression, where, at, space)

    def member(self, owner: Value, name: str, space: int) -> Values:
        return self._policy.member(owner, name, space)

    def ancestors(self, of: Definition) -> Values:
        return members.ancestors(self._engine, of)

    def resolve(self, site: Site) -> Resolution:
        return self._policy.resolve(site)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        return self._policy.could_be(site, symbol)

    def overrides(self, method: Vertex, target: Target) -> bool:
        return self._policy.overrides(method, target)

    def is_constructor(self, symbol: Vertex) -> bool:
        """Tell whether its callers must be looked for under the names of its type and of that type's heirs."""
        return symbol.kind == "method" and symbol.name == self.constructor_name

    def holder(self, member: Vertex) -> Definition | None:
        return self._policy.holder(member)

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return self._policy.parts(of)

    def bodies_elsewhere(self, symbol: Vertex) -> Iterable[Vertex]:
        return self._policy.bodies_elsewhere(symbol)

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        return self._policy.names_of(symbol)

    def alias_names(self, alias: Site) -> Iterable[str]:
        return self._policy.alias_names(alias)

    def alias_values(self, alias: Site) -> Values:
        return self._policy.alias_values(alias)

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        return self._policy.inheritance(site)

    def implicit_heirs(self, base: Definition) -> Iterable[Definition]:
        return self._policy.implicit_heirs(base)

    def implicit_bases(self, heir: Definition) -> Iterable[Definition]:
        return self._policy.implicit_bases(heir)

    def imported(self, site: Site) -> Iterable[Vertex]:
        return self._policy.imported(site)

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        return self._policy.project.import_names(source)

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        return self._policy.exports(source)
