"""Asks Pyright for the references of a sample of Python symbols."""

from itertools import islice
from pathlib import Path
from random import Random

from benchmarks.graph.oracles.python import Binder
from benchmarks.graph.oracles.python.names import Names
from benchmarks.graph.oracles.python.server import VERSION, Position, Server
from benchmarks.references.python_symbols import Module, candidates, read_modules
from benchmarks.references.truth import SAMPLE_SIZE, SEED, Case, Place, Symbol, Truth


def truth(root: Path, tools: Path) -> Truth:
    modules = read_modules(root)
    symbols = candidates(modules)
    Random(SEED).shuffle(symbols)
    with Server(root, tools) as server:
        oracle = _Oracle(server, modules)
        cases = (case for symbol in symbols if (case := oracle.case(symbol)))
        return Truth(f"Pyright {VERSION}", set(modules), list(islice(cases, SAMPLE_SIZE)))


class _Oracle:
    def __init__(self, server: Server, modules: dict[str, Module]) -> None:
        self._server = server
        self._modules = modules
        self._owners = {at: owner for module in modules.values() for at, owner in module.owners.items()}
        self._aliases = {pair for module in modules.values() for pair in module.aliases}
        parsed = (Names(module.file, module.source) for module in modules.values())
        declared = {at: declaration for names in parsed for at, declaration in names.declarations.items()}
        binder = Binder(server, declared)
        classes = (at for at, declaration in declared.items() if declaration.kind == "type")
        self._lineages = [self._places(binder.lineage(at)) for at in classes]

    def case(self, symbol: Symbol) -> Case | None:
        """Sort the occurrences of a symbol's name. Return None if nothing uses the symbol."""
        name = symbol.name.rpartition(".")[2]
        written = self._occurrences(name)
        if len(written) < 2:
            return None
        own = {each.at for each in self._modules[symbol.at.file].symbols if each.name == symbol.name}
        references = self._places(self._server.references(self._position(symbol.at)))
        for alias in self._aliases_of(name):
            references |= {at for at in self._occurrences(alias) if self._targets(at) & own}
        if references <= own:
            return None
        case = Case(symbol, references - {symbol.at}, in_comments=set(), related=set(), unbound=set())
        relatives = self._relatives(symbol)
        for at in written - references:
            targets = self._targets(at)
            if not self._server.declarations(self._position(at)):
                case.unbound.add(at)
            elif targets & own or any(self._owners.get(target) in relatives for target in targets):
                case.related.add(at)
        return case

    def _aliases_of(self, name: str) -> set[str]:
        return {alias for original, alias in self._aliases if original == name and alias and alias != name}

    def _relatives(self, symbol: Symbol) -> set[Place]:
        """Return the classes whose member of that name overrides the symbol, or is overridden with or by it."""
        name = symbol.name.rpartition(".")[2]
        namesakes = (each for module in self._modules.values() for each in module.symbols)
        holders = {self._owners[each.at] for each in namesakes if each.name.endswith(f".{name}")}
        families = [lineage & holders for lineage in self._lineages]
        found = {self._owners[symbol.at]} if symbol.at in self._owners else set()
        while more := {owner for family in families if family & found for owner in family} - found:
            found |= more
        return found

    def _occurrences(self, word: str) -> set[Place]:
        return {at for module in self._modules.values() for at in module.occurrences(word)}

    def _targets(self, at: Place) -> set[Place]:
        return self._places(self._server.declarations(self._position(at)))

    def _position(self, at: Place) -> Position:
        before = self._modules[at.file].lines[at.line - 1][: at.column - 1]
        return Position(at.file, at.line, len(before.encode("utf-16-le")) // 2)

    def _places(self, positions: list[Position]) -> set[Place]:
        """Convert the positions that lie in the repository from UTF-16 units to characters."""
        places = set()
        for file, line, units in positions:
            if file in self._modules:
                before = self._modules[file].lines[line - 1].encode("utf-16-le")[: 2 * units]
                places.add(Place(file, line, len(before.decode("utf-16-le")) + 1))
        return places
