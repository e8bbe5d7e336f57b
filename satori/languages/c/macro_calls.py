"""Decides whether a name is a macro at the place where it is used, and what a use of that macro leads to."""

from satori.extract.uses import CALLEE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Target, at_most
from satori.graph.resolving.values import Function
from satori.languages.c.linking import Linker, Ranked, implied, likeliest, ranked_targets
from satori.languages.c.project import CProject, is_header, odds_at
from satori.languages.c.symbols import LIBRARY_NAME
from satori.languages.c.terms import CERTAIN, EVEN, MACRO, RARE, TAKES_ARGUMENTS, renamed_to


class MacroCalls:
    def __init__(self, engine: Engine, project: CProject, linker: Linker) -> None:
        self._engine = engine
        self._project = project
        self._linker = linker

    def in_force(self, site: Site) -> Ranked:
        """Return the macros that a reference may be a use of."""
        name = site.expression
        if not isinstance(name, str) or site.kind == Use.NEW:
            return []
        around = site.where.scope
        in_macro = around.flags & MACRO
        if in_macro and name == around.name:
            return []
        placed = self._engine.kept(self._placed, name, site.source)
        if site.kind == Use.PASS:
            placed = [(at, macro) for at, macro in placed if not macro.scope.flags & TAKES_ARGUMENTS]
        seen = [(at, macro) for at, macro in placed if at < site.at]
        if in_macro and not seen:  # A macro's body is read where it is used, which is further on.
            seen = placed
        ranked = []
        for at, macro in seen:
            odds = self._project.odds(macro, site)
            # Of those that are likely, the last has replaced the others.
            ranked.append(((min(odds, EVEN), at, odds, macro.scope.start), macro))
        return ranked

    def _placed(self, name: str, source: ParsedFile) -> list[tuple[int, Definition]]:
        """Return each macro of a name that a file sees, after the offset at which it comes into sight."""
        macros = self._engine.kept(self._macros_named, name)
        found = []
        for macro in macros:
            if macro.source is source:
                found.append((macro.scope.start, macro))
            elif inclusion := self._project.inclusion(source, macro.source):
                found.append((inclusion.at, macro))
        if macros and not found and is_header(source) and not LIBRARY_NAME.fullmatch(name):
            # The files that include this header may have included the macro's first.
            return [(-1, macro) for macro in macros if is_header(macro.source) and macro.source.role <= source.role]
        return found

    def _macros_named(self, name: str) -> list[Definition]:
        symbols = self._project.symbols_by_owner(name).get("", ())
        return [own for vertex in symbols if vertex.kind == "macro" and (own := vertex.definition)]

    def wins(self, macro: Definition, functions: list[Definition], site: Site) -> bool:
        """Tell whether a macro is likelier than a function of its name, be that the repository's or the system's."""
        is_renaming = renamed_to(macro.scope)
        if site.kind == Use.PASS and not is_renaming:
            return False
        odds = self._project.odds(macro, site)
        rival = max((self._linker.declaration_odds(function, site) for function in functions), default=0)
        may_be_either = RARE < rival < CERTAIN and odds < CERTAIN
        if may_be_either and not (is_renaming or macro.source.sites(Use.CALL, owners=[macro.symbol])):
            return False  # It does nothing, and is for builds without some feature.
        if LIBRARY_NAME.fullmatch(macro.scope.name):
            rival = max(rival, odds_at(site.source, site.at))
        elif macro.scope.name[0].islower():
            rival = max(rival, min(odds_at(site.source, site.at), RARE) // 2)
        return odds >= min(rival, EVEN)

    def targets(self, macros: Ranked, functions: list[Definition], site: Site) -> list[Target]:
        """Return the targets of a use of a macro that hides these functions."""
        best = likeliest(macros)
        renamed = self._renamed(best, site)
        if site.kind == Use.PASS and not renamed:
            return []
        hidden = [target for function in functions for target in self._linker.targets(function, site)]
        is_wrapper = any(inner.where is best for inner in best.source.sites_named(best.scope.name, Use.CALL))
        if is_wrapper:
            return [*ranked_targets(macros), *implied(hidden)]
        chosen = at_most(ranked_targets(macros), Confidence.LIKELY if hidden else Confidence.EXACT)
        return [*chosen, *renamed, *at_most(hidden, Confidence.POSSIBLE)]

    def _renamed(self, macro: Definition, site: Site) -> list[Target]:
        """Count a call of `old` among the callers of `new`, after `#define old new`."""
        name = renamed_to(macro.scope)
        values = self._engine.evaluate(name, site.where, site.at, CALLEE) if name else ()
        functions = (value.of for value in values if isinstance(value, Function))
        return implied([target for function in functions for target in self._linker.targets(function, site)])
