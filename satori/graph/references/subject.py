"""Describes what references are wanted of: a symbol with its other declarations, an attribute, a variable or a word."""

from msgspec import Struct

from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.uses import CLASS
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.references.members import Members
from satori.source.filetypes import stem_of


class Subject(Struct, frozen=True):
    name: str
    symbols: tuple[Vertex, ...] = ()  # The one that was asked for comes first.
    holder: Definition | None = None  # The type whose member it is, or the function whose variable it is.

    @property
    def source(self) -> ParsedFile | None:
        """Return the file that declares it. A mere word has none."""
        if self.symbols:
            return self.symbols[0].source
        return self.holder.source if self.holder else None

    @property
    def kind(self) -> str:
        return self.symbols[0].kind if self.symbols else "field" if self.holder else ""


def subject_of(graph: Graph, symbol: Vertex) -> Subject:
    source = symbol.source
    if symbol.symbol == NO_SYMBOL:
        return Subject(stem_of(source.path), (symbol,))
    if not source.spec.has_references or symbol.kind in ("test", "route"):  # No code can name it.
        return Subject(symbol.name)
    twins = [other for other in graph.symbols_named(symbol.name, source) if _is_twin(symbol, other)]
    holder = graph.resolver(source, keeps_slots=True).holder(symbol) if source.spec.is_resolved else None
    return Subject(symbol.name, tuple(dict.fromkeys((symbol, *twins))), holder)


def subject_within(graph: Graph, outer: Vertex, name: str) -> Subject | None:
    """Find what a type, a function or a file declares under a name that is no symbol's, such as `self.name`.

    A type that only sets an attribute shares it with the bases that have it too.
    """
    scope = outer.source.module if outer.symbol == NO_SYMBOL else outer.definition
    if scope is None or not outer.source.spec.is_resolved:
        return None
    if scope.scope.kind != CLASS:
        return Subject(name, (), scope) if name in scope.scope.names else None
    members = Members(graph, outer.source)
    declared = [members.declared_member(holder, name) for holder in members.lineage(scope)]
    if symbols := [symbol for member in declared for symbol in member.symbols]:
        return subject_of(graph, symbols[0])
    holders = [holder for member in declared for holder in member.scopes]
    return Subject(name, (), holders[-1]) if holders else None


def _is_twin(symbol: Vertex, other: Vertex) -> bool:
    """Tell whether two symbols declare one thing, as a getter and its setter do, or a function and its prototype."""
    if unnumbered(symbol.qualified) != unnumbered(other.qualified):
        return False
    rules = symbol.source.spec.mentions
    if rules.fields_are_apart and (symbol.kind == "method") != (other.kind == "method"):
        return False
    if rules.has_overloads and symbol.kind in ("function", "method") and not _has_same_arity(symbol, other):
        return False
    is_paired = symbol.facts.prototype or other.facts.prototype
    if symbol.source is other.source:
        return is_paired or not rules.has_overloads or symbol.kind not in ("function", "method")
    return bool(rules.is_linked and rules.is_linked(symbol.facts, other.facts))


def _has_same_arity(symbol: Vertex, other: Vertex) -> bool:
    own, others = symbol.definition, other.definition
    return own is None or others is None or len(own.scope.parameters) == len(others.scope.parameters)
