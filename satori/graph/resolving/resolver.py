"""The questions that the graph asks about one language. `Policy` documents those that it answers itself."""

import logging
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from satori.core.faults import log_fault
from satori.extract.expressions import Expression
from satori.graph.edges import Confidence
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.losses import Cause, Loss, Losses
from satori.graph.resolving import calls, members
from satori.graph.resolving.engine import Engine, Family, PolicyLookup
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import NOT_KNOWN, Function, Value, Values

log = logging.getLogger(__name__)

T = TypeVar("T")

Place = Site | Vertex | Definition | ParsedFile


class Resolver:
    """Owns a family of engines, and closes it as soon as nothing refers to the resolver.

    If a policy fails on a question, the place is noted in `losses` and the answer is empty. So one odd file does not
    cost the whole reply. Only `resolve` and `evaluate` raise, since their callers know better what was lost.
    """

    def __init__(
        self,
        files: FileIndex,
        source: ParsedFile,
        policy_of: PolicyLookup,
        losses: Losses,
        keeps_slots: bool = False,
        top: str | None = None,
        lender: "Resolver | None" = None,
    ) -> None:
        """It answers for the files that have the `resolver_key` of `source`, or as the repository `top` sees them.

        A `lender`, which must last as long, shares its project models.
        """
        family = Family(files, policy_of, keeps_slots, lender._engine.family if lender else None)
        self._engine: Engine = family.engine(source.language, source.top if top is None else top)
        self._policy = self._engine.policy
        self._losses = losses
        self.constructor_name = self._policy.constructor_name
        weakref.finalize(self, family.close).atexit = False

    @property
    def size(self) -> int:
        """Return how many results it remembers."""
        return self._engine.memo.size

    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        return self._engine.evaluate(expression, where, at, space)

    def resolve(self, site: Site) -> Resolution:
        return self._policy.resolve(site)

    def callees(self, site: Site) -> Values:
        return self._guarded(site, NOT_KNOWN, calls.callees, self._engine, site)

    def returned(self, function: Function) -> Values:
        return self._guarded(function.of, NOT_KNOWN, calls.returned, self._engine, function)

    def member(self, owner: Value, name: str, space: int) -> Values:
        place = getattr(owner, "of", None)
        if place is None:
            return self._policy.member(owner, name, space)
        return self._guarded(place, NOT_KNOWN, self._policy.member, owner, name, space)

    def ancestors(self, of: Definition) -> Values:
        return self._guarded(of, (), members.ancestors, self._engine.of(of.source), of)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        if not self._engine.family.files.can_mean(site.source, symbol):
            return False
        return self._guarded(site, True, self._policy.could_be, site, symbol)

    def overrides(self, method: Vertex, target: Target) -> bool:
        """Ask the language of the method that would override, in the repository that sees both."""
        family, own = self._engine.family, method.source
        above = (target.receiver or target.vertex).source
        top = own.top if family.files.can_refer(own, above) else above.top
        return self._guarded(method, False, family.engine(own.language, top).policy.overrides, method, target)

    def override_confidence(self, method: Vertex, other: Vertex) -> Confidence:
        return self._guarded(
            method, Confidence.LIKELY, self._engine.of(method.source).policy.override_confidence, method, other
        )

    def is_constructor(self, symbol: Vertex) -> bool:
        """Tell whether its callers must be looked for under the names of its type and of that type's heirs."""
        return symbol.kind == "method" and symbol.name == self.constructor_name

    def holder(self, member: Vertex) -> Definition | None:
        return self._guarded(member, None, self._engine.of(member.source).policy.holder, member)

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return self._guarded(of, (of,), self._engine.of(of.source).policy.parts, of)

    def parts_in_sight(self, of: Definition) -> tuple[Definition, ...]:
        """Return a type's parts, with those that this resolver's repository adds to another's type."""
        return self._guarded(of, (of,), self._engine.in_language(of.source.language).policy.parts, of)

    def bodies_elsewhere(self, symbol: Vertex) -> list[Vertex]:
        return self._listed(self._policy.bodies_elsewhere, symbol)

    def names_of(self, symbol: Vertex) -> list[str]:
        return self._listed(self._policy.names_of, symbol) + self.accessor_names(symbol)

    def worth_resolving(self, sites: list[Site], symbol: Vertex) -> list[Site]:
        return self._policy.worth_resolving(sites, symbol)

    def accessor_names(self, symbol: Vertex) -> list[str]:
        return self._listed(self._engine.of(symbol.source).policy.accessor_names, symbol)

    def accessed_by(self, site: Site) -> list[Vertex]:
        return self._listed(self._policy.accessed_by, site)

    def alias_names(self, alias: Site) -> list[str]:
        return self._listed(self._engine.in_language(alias.source.language).policy.alias_names, alias)

    def alias_values(self, alias: Site) -> Values:
        return self._guarded(alias, (), self._engine.of(alias.source).policy.alias_values, alias)

    def inheritance(self, site: Site) -> list[tuple[Vertex, Vertex]]:
        return self._listed(self._policy.inheritance, site)

    def implicit_heirs(self, base: Definition) -> list[Definition]:
        return self._listed(self._policy.implicit_heirs, base)

    def implicit_bases(self, heir: Definition) -> list[Definition]:
        return self._listed(self._policy.implicit_bases, heir)

    def imported(self, site: Site) -> list[Vertex]:
        return self._listed(self._policy.imported, site)

    def import_names(self, source: ParsedFile) -> list[str]:
        return self._listed(self._policy.project.import_names, source)

    def exports(self, source: ParsedFile) -> Iterator[tuple[str, Vertex]]:
        return self._yielded(self._policy.exports, source)

    def _guarded(self, place: Place, otherwise: T, question: Callable[..., T], *arguments: object) -> T:
        try:
            return question(*arguments)
        except Exception as error:
            self._note(error, place)
            return otherwise

    def _listed(self, question: Callable[..., Iterable[T]], place: Place) -> list[T]:
        return list(self._yielded(question, place))

    def _yielded(self, question: Callable[..., Iterable[T]], place: Place) -> Iterator[T]:
        """Yield the answers to a question about a place, up to any failure."""
        try:
            yield from question(place)
        except Exception as error:
            self._note(error, place)

    def _note(self, error: Exception, place: Place) -> None:
        match place:
            case Site():
                loss = failure(error, place.source, place.at)
            case Definition():
                loss = failure(error, place.source, max(place.scope.start, 0))
            case Vertex():
                loss = failure(error, place.source, 0)._replace(line=place.line)
            case ParsedFile():
                loss = failure(error, place, 0)
        self._losses.note([loss])


def failure(error: Exception, source: ParsedFile, at: int) -> Loss:
    """Log a resolver's exception, and return its place as a loss. The place is for the reply alone."""
    if not isinstance(error, RecursionError):
        log_fault(log, error)
    return Loss(Cause.RESOLVER_FAILED, source.path, source.line_at(at)[0])
