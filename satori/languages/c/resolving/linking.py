# mypy: ignore-errors
"""Chooses among the macros and the bodies that one name has, in other branches, platforms and programs."""

from collections import defaultdict

from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving.values import Type
from satori.languages.c.conditions import CERTAIN, EVEN, RARE
from satori.languages.c.resolving.includes import is_at_home, is_header, is_ordinary, odds_at, shared_depth
from satori.languages.c.resolving.lookup import LIBRARY_NAME, owner_of, signature
from satori.languages.c.resolving.types import Types
from satori.languages.c.top_level import MACRO, PROTOTYPE, STATIC, TAKES_ARGUMENTS
from satori.legacy.resolver import Confidence, Target
from satori.legacy.uses import FUNCTION, Use

MAX_EQUALS = 3  # More bodies than this, of which none is likelier, are only possible.
MAX_ALTERNATIVES = 24

Ranked = list[tuple[tuple[int, ...], Definition]]


class Linking(Types):
    def macros(self, name: str, site: Site) -> Ranked:
        """Those that may be in force at a place, each after its rank. The rank starts with its odds."""
        source, around = site.source, site.where.scope
        in_macro = bool(around.flags & MACRO)
        placed = self.kept(self._placed, name, source)
        if not placed and is_header(source) and not LIBRARY_NAME.fullmatch(name):  # Its includers may define it.
            unseen = self.kept(self._macros_named, name)
            placed = [(-1, macro) for macro in unseen if is_header(macro.source) and macro.source.role <= source.role]
        if in_macro and name == around.name:
            return []
        if site.kind == Use.PASS:
            placed = [(at, macro) for at, macro in placed if not macro.scope.flags & TAKES_ARGUMENTS]
        seen = [(at, macro) for at, macro in placed if at < site.at] or (placed if in_macro else [])
        ranks = ((self.odds(macro, site), at, macro) for at, macro in seen)
        # Of those that are likely, the last has replaced the others.
        return [((min(odds, EVEN), at, odds, macro.scope.start), macro) for odds, at, macro in ranks]

    def _placed(self, name: str, source: ParsedFile) -> list[tuple[int, Definition]]:
        """Each macro that a file sees, after the place where it comes into sight."""
        found = []
        for macro in self.kept(self._macros_named, name):
            if macro.source is source:
                found.append((macro.scope.start, macro))
            elif inclusion := self.inclusion(source, macro.source):
                found.append((inclusion.at, macro))
        return found

    def _macros_named(self, name: str) -> list[Definition]:
        symbols = (vertex for vertex in self.kept(self.by_owner, name).get("", ()) if vertex.kind == "macro")
        return [own for vertex in symbols if (own := vertex.source.definition_of(vertex.symbol))]

    def odds(self, definition: Definition, site: Site) -> int:
        """That it is compiled along with the site."""
        source = definition.source
        odds = odds_at(source, definition.scope.start, site.at if source is site.source else -1)
        if inclusion := self.inclusion(site.source, source):
            is_direct = odds_at(site.source, inclusion.at) == inclusion.odds  # No rare `#include` lies further on.
            odds = odds * (odds_at(site.source, inclusion.at, site.at) if is_direct else inclusion.odds) // CERTAIN
        return odds if self.kept(is_at_home, source.path, site.source.path) else odds // 50

    def namesakes(self, function: Definition) -> tuple[Definition, ...]:
        """Every declaration of the same function, and the bodies that other programs and platforms give it."""
        return self.once(self._namesakes, function)

    def _namesakes(self, function: Definition) -> tuple[Definition, ...]:
        holder = self.class_of(function)
        is_free = holder is None and not function.scope.flags & STATIC
        found = [
            other
            for vertex in self._candidates(function, holder)
            if (other := vertex.source.definition_of(vertex.symbol)) and other.scope.kind == FUNCTION
            if other.scope.name and not other.scope.flags & MACRO and self.class_of(other) is holder
            if not (is_free and other.scope.flags & STATIC and other.source is not function.source)
        ]
        same = [other for other in found if signature(other) == signature(function)] or [function]
        if any(not other.scope.flags & PROTOTYPE for other in same):
            return tuple(same)
        # A definition may spell its types otherwise, and C's declarations have no signatures.
        taken = {signature(other) for other in found if other.scope.flags & PROTOTYPE}
        unclaimed = [other for other in found if signature(other) not in taken]
        alike = [other for other in unclaimed if len(other.scope.parameters) == len(function.scope.parameters)]
        return (*same, *(alike or unclaimed))

    def _candidates(self, function: Definition, holder: Definition | None) -> list[Vertex]:
        name, flags = function.scope.name, function.scope.flags
        if holder is None and flags & STATIC and not (flags & PROTOTYPE and is_header(function.source)):
            return self.own_symbols(function.source, name)
        owners = self.kept(self.by_owner, name)
        if holder is None:
            return owners.get(owner_of(function.vertex), [])
        return [
            one for owner, group in owners.items() if owner.rpartition(".")[2] == holder.scope.name for one in group
        ]

    def class_of(self, function: Definition) -> Definition | None:
        if function.scope.subject:
            return next((owner.of for owner in self.owner(function) if isinstance(owner, Type)), None)
        parent = function.parent
        return parent if parent and function.vertex.kind == "method" else None

    def bodies(self, function: Definition, site: Site) -> list[Target]:
        """The definitions that a call of it may run. Its prototypes are implied, unless there is nothing else."""
        found = self._bodies(function, site)
        return at_most(found, Confidence.POSSIBLE) if self._is_stand_in(function, site) else found

    def _is_stand_in(self, function: Definition, site: Site) -> bool:
        """It is declared for unusual builds alone, so in the others the name is probably the system's."""
        if function.source is site.source and not function.scope.flags & PROTOTYPE and self.odds(function, site) > RARE:
            return False
        is_foreign = not self.kept(is_at_home, function.source.path, site.source.path)
        if not (is_foreign or LIBRARY_NAME.fullmatch(function.scope.name)):
            return False
        return 0 <= self.declaration_odds(function, site) < min(EVEN, odds_at(site.source, site.at))

    def _bodies(self, function: Definition, site: Site) -> list[Target]:
        namesakes = self.namesakes(function)
        prototypes = [other for other in namesakes if other.scope.flags & PROTOTYPE]
        bodies = defaultdict(list)
        for other in namesakes:
            if not other.scope.flags & PROTOTYPE:
                bodies[other.source].append(other)
        ranked = [
            (self._body_rank(body, own, site), body) for own in bodies.values() for body in own[:MAX_ALTERNATIVES]
        ]
        if any(is_own for (is_own, *_), _ in ranked):
            ranked = [(rank, body) for rank, body in ranked if body.source is site.source]
        declared = [other for other in prototypes if self.sees(site.source, other.source)] or [function]
        if ranked and self._may_link(max(ranked, key=lambda pair: pair[0])[1], function, site):
            implied = [
                Target(other.vertex, Confidence.EXACT, implied=True) for other in declared if other in prototypes
            ]
            return [*choose_best(ranked), *implied]
        others = [Target(other.vertex, Confidence.POSSIBLE) for _, other in ranked[:MAX_ALTERNATIVES]]
        return [*choose_best([((self.odds(other, site), -at), other) for at, other in enumerate(declared)]), *others]

    def _body_rank(self, body: Definition, beside: list[Definition], site: Site) -> tuple[int, ...]:
        source, odds = body.source, self.odds(body, site)
        is_usual, near = odds > RARE, shared_depth(source.folder, site.source.folder)
        is_own = source is site.source and is_usual
        # The build chooses among files, so only within one do fine differences of odds count.
        is_first = all(self.odds(other, site) <= odds for other in beside[:MAX_ALTERNATIVES])
        plausible = min(odds, CERTAIN // 3)
        return is_own, source.role <= site.source.role, is_usual, near, plausible, is_first, is_ordinary(source.path)

    def _may_link(self, body: Definition, declaration: Definition, site: Site) -> bool:
        if body.source is declaration.source or body.source is site.source:
            return True
        return self.runs_with(body.source, site.source)

    def runs_with(self, source: ParsedFile, caller: ParsedFile) -> bool:
        """A test's stand-in, or another platform's version, is not what a call runs."""
        return source.role <= caller.role and self.kept(is_at_home, source.path, caller.path)

    def declaration_odds(self, function: Definition, site: Site) -> int:
        """Those of the likeliest declaration in sight; -1 without one."""
        seen = (other for other in self.namesakes(function) if self.sees(site.source, other.source))
        return max((self.odds(other, site) for other in seen), default=-1)


def at_most(targets: list[Target], limit: Confidence) -> list[Target]:
    return [target._replace(confidence=min(target.confidence, limit)) for target in targets]


def choose_best(ranked: Ranked) -> list[Target]:
    """The likeliest; the others are possible."""
    ranked = sorted(ranked, key=lambda pair: pair[0], reverse=True)
    best = [definition for rank, definition in ranked if rank == ranked[0][0]]
    is_alone = len(ranked) == 1
    confidence = Confidence.EXACT if is_alone else Confidence.LIKELY if len(best) <= MAX_EQUALS else Confidence.POSSIBLE
    return [
        Target(definition.vertex, confidence if rank == ranked[0][0] else Confidence.POSSIBLE)
        for rank, definition in ranked[:MAX_ALTERNATIVES]
    ]
