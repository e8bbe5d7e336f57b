# mypy: ignore-errors
"""Which of the alternatives under different `cfg`s the usual build compiles. None is dropped: it only comes later."""

from bisect import bisect_right

from satori.graph.files import Definition, ParsedFile
from satori.languages.rust.resolving.modules import Modules
from satori.languages.rust.terms import MACRO_RULES, TURNS_OFF
from satori.legacy.uses import MODULE


class Builds(Modules):
    def is_off(self, source: ParsedFile, at: int) -> bool:
        return self._is_off_within(source, at) or self.kept(self._is_file_off, source)

    def is_definition_off(self, of: Definition) -> bool:
        return self.is_off(of.source, of.scope.start)

    def _is_off_within(self, source: ParsedFile, at: int) -> bool:
        return bisect_right(self.kept(self._switches, source), at) % 2 == 1

    def _switches(self, source: ParsedFile) -> list[int]:
        """The offsets at which the file's code is turned off and on again."""
        switches: list[int] = []
        for start, end, macro in source.module.scope.extra or ():
            is_inner = switches and start < switches[-1]
            if not is_inner and (not macro or self.kept(self._turns_off, macro)):
                switches += start, end
        return switches

    def _turns_off(self, name: str) -> bool:
        macros = self.kept(self.macros_called, name)
        return bool(macros) and all(macro.scope.flags & TURNS_OFF for macro in macros)

    def _is_file_off(self, source: ParsedFile) -> bool:
        files = (module.source for module in self.lineage(source.module) if module.parent is None)
        declared = filter(None, map(self.declarations, files))
        return any(all(self._is_off_within(site.source, site.at) for site in sites) for sites in declared)

    def macros_called(self, name: str) -> list[Definition]:
        """Those outside functions."""
        macros = [macro for macro in self.definitions_named(name) if macro.scope.flags & MACRO_RULES]
        return [macro for macro in macros if macro.parent and macro.parent.scope.kind == MODULE]

    def definitions_named(self, name: str) -> list[Definition]:
        symbols = [symbol for symbol in self.files.symbols_named(name) if symbol.source.language == "rust"]
        return [found for symbol in symbols if (found := symbol.source.definition_of(symbol.symbol))]
