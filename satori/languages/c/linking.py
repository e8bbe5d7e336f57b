"""Chooses among the bodies that one function has in different branches, platforms and programs."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from satori.extract.uses import FUNCTION
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Target, at_most
from satori.languages.c.lookup import Lookup
from satori.languages.c.project import CProject, is_header, names_ordinary_platform, odds_at
from satori.languages.c.symbols import LIBRARY_NAME, owner_of, signature
from satori.languages.c.terms import CERTAIN, EVEN, MACRO, PROTOTYPE, RARE, STATIC

_MAX_EQUALS = 3  # More bodies than this, of which none is likelier, are only possible.
_MAX_ALTERNATIVES = 24

Ranked = Sequence[tuple[tuple[int, ...], Definition]]  # Each definition comes after its rank. The highest is best.


class _BodyRank(NamedTuple):
    """What makes a body the likelier one to run, weightiest first."""

    is_own: bool  # It is in the caller's file, and is usually compiled.
    suits_role: bool  # It is not a test's, unless the caller is.
    is_usual: bool
    nearness: int
    rough_odds: int  # The build chooses among files, so fine differences of odds count only within one.
    is_best_in_file: bool
    names_ordinary_platform: bool


class Linker:
    def __init__(self, engine: Engine, project: CProject, lookup: Lookup) -> None:
        self._engine = engine
        self._project = project
        self._lookup = lookup

    def targets(self, function: Definition, site: Site) -> list[Target]:
        """Return the bodies that a call may run. The prototypes are implied, unless there is nothing else."""
        found = self._targets(function, site)
        return at_most(found, Confidence.POSSIBLE) if self._is_stand_in(function, site) else found

    def bodies_of(self, prototype: Definition) -> list[Vertex]:
        """Return the definitions of a prototype: those that see it, if any do."""
        bodies = (other.vertex for other in self._namesakes(prototype) if not other.scope.flags & PROTOTYPE)
        linked = [body for body in bodies if self._project.runs_with(body.source, prototype.source)]
        return [body for body in linked if self._project.sees(body.source, prototype.source)] or linked

    def declaration_odds(self, function: Definition, site: Site) -> int:
        """Return the odds of a function's likeliest declaration in sight, and -1 if none is."""
        seen = (other for other in self._namesakes(function) if self._project.sees(site.source, other.source))
        return max((self._project.odds(other, site) for other in seen), default=-1)

    def _namesakes(self, function: Definition) -> tuple[Definition, ...]:
        """Return every declaration of a function, and the bodies that all programs and platforms give it."""
        return self._engine.once(self._find_namesakes, function)

    def _find_namesakes(self, function: Definition) -> tuple[Definition, ...]:
        found = {other: signature(other) for other in self._overloads(function)}
        wanted = signature(function)
        same = [other for other in found if found[other] == wanted] or [function]
        if any(not other.scope.flags & PROTOTYPE for other in same):
            return tuple(same)
        # A definition may spell its types otherwise, and C's declarations have no signatures.
        taken = {found[other] for other in found if other.scope.flags & PROTOTYPE}
        unclaimed = [other for other in found if found[other] not in taken]
        alike = [other for other in unclaimed if len(other.scope.parameters) == len(function.scope.parameters)]
        return (*same, *(alike or unclaimed))

    def _overloads(self, function: Definition) -> list[Definition]:
        """Return the functions that have a function's name and owner, and that can be linked to it."""
        holder = self._lookup.class_of(function)
        is_external = holder is None and not function.scope.flags & STATIC
        found = []
        for vertex in self._candidates(function, holder):
            other = vertex.definition
            if other is None or other.scope.kind != FUNCTION or not other.scope.name or other.scope.flags & MACRO:
                continue
            is_private = is_external and other.scope.flags & STATIC and other.source is not function.source
            if not is_private and self._lookup.class_of(other) is holder:
                found.append(other)
        return self._in_same_module(function, found) if len(found) > 1 else found

    def _in_same_module(self, function: Definition, namesakes: list[Definition]) -> list[Definition]:
        """Keep a C++ module's function apart from those of other modules, unless only they have a body for it."""
        project = self._project
        home = project.kept(project.module_of, function.source)
        if not home:
            return namesakes
        own = []
        for other in namesakes:
            module = project.kept(project.module_of, other.source)
            if module == home or (not module and project.sees(other.source, function.source)):
                own.append(other)
        return own if any(not other.scope.flags & PROTOTYPE for other in own) else namesakes

    def _candidates(self, function: Definition, holder: Definition | None) -> list[Vertex]:
        name, flags = function.scope.name, function.scope.flags
        if holder is None and flags & STATIC and not (flags & PROTOTYPE and is_header(function.source)):
            return self._project.own_symbols(function.source, name)
        owners = self._project.symbols_by_owner(name)
        if holder is None:
            return owners.get(owner_of(function.vertex), [])
        return [each for owner in owners if owner.rpartition(".")[2] == holder.scope.name for each in owners[owner]]

    def _is_stand_in(self, function: Definition, site: Site) -> bool:
        """Tell whether only unusual builds declare a function, so that in the others its name is the system's."""
        project = self._project
        is_own_body = function.source is site.source and not function.scope.flags & PROTOTYPE
        if is_own_body and project.odds(function, site) > RARE:
            return False
        if project.shares_platform(function.source, site.source) and not LIBRARY_NAME.fullmatch(function.scope.name):
            return False
        return 0 <= self.declaration_odds(function, site) < min(EVEN, odds_at(site.source, site.at))

    def _targets(self, function: Definition, site: Site) -> list[Target]:
        project = self._project
        namesakes = self._namesakes(function)
        bodies = self._ranked([other for other in namesakes if not other.scope.flags & PROTOTYPE], site)
        prototypes = [other for other in namesakes if other.scope.flags & PROTOTYPE]
        declared = [other for other in prototypes if project.sees(site.source, other.source)] or [function]
        if bodies:
            home = likeliest(bodies).source
            if home is function.source or home is site.source or project.runs_with(home, site.source):
                heads = [Target(each.vertex, Confidence.EXACT, implied=True) for each in declared if each in prototypes]
                return [*ranked_targets(bodies), *heads]
        declarations = [((project.odds(other, site), -order), other) for order, other in enumerate(declared)]
        unlinked = [Target(body.vertex, Confidence.POSSIBLE) for _, body in bodies[:_MAX_ALTERNATIVES]]
        return [*ranked_targets(declarations), *unlinked]

    def _ranked(self, bodies: list[Definition], site: Site) -> Ranked:
        """Rank bodies for a call. If the caller's file has a usual one, those of other files are left out."""
        by_file = defaultdict(list)
        for body in bodies:
            by_file[body.source].append(body)
        caller = site.source
        ranked = []
        for source, in_file in by_file.items():
            body_odds = {body: self._project.odds(body, site) for body in in_file[:_MAX_ALTERNATIVES]}
            best_odds = max(body_odds.values())
            for body, odds in body_odds.items():
                rank = _BodyRank(
                    is_own=source is caller and odds > RARE,
                    suits_role=source.role <= caller.role,
                    is_usual=odds > RARE,
                    nearness=self._project.nearness(source.folder, caller.folder),
                    rough_odds=min(odds, CERTAIN // 3),
                    is_best_in_file=odds == best_odds,
                    names_ordinary_platform=names_ordinary_platform(source.local_path),
                )
                ranked.append((rank, body))
        if any(rank.is_own for rank, _ in ranked):
            return [(rank, body) for rank, body in ranked if body.source is caller]
        return ranked


def likeliest(ranked: Ranked) -> Definition:
    return max(ranked, key=itemgetter(0))[1]


def ranked_targets(ranked: Ranked) -> list[Target]:
    """Return a target for each definition. One that stands alone is exact, the best are likely, the rest possible."""
    if len(ranked) == 1:
        return [Target(ranked[0][1].vertex, Confidence.EXACT)]
    ranked = sorted(ranked, key=itemgetter(0), reverse=True)
    top = ranked[0][0]
    is_decided = sum(rank == top for rank, _ in ranked) <= _MAX_EQUALS
    return [
        Target(definition.vertex, Confidence.LIKELY if is_decided and rank == top else Confidence.POSSIBLE)
        for rank, definition in ranked[:_MAX_ALTERNATIVES]
    ]


def implied(targets: list[Target]) -> list[Target]:
    """Mark targets as ones that count the call among their callers, but are not shown among its callees."""
    return [target._replace(implied=True) for target in targets]
