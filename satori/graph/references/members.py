"""Finds what a member or an argument's label is bound to, given the values of its owner or callee."""

from collections.abc import Iterable, Iterator

from satori.extract.expressions import Defined, Expression, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import FUNCTION, TYPE, VALUE, Binding
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.references.records import FOREIGN, MEMBER_KINDS, NO_MEANING, OPEN, Meaning
from satori.graph.relations import TYPE_KINDS
from satori.graph.resolving.values import (
    GUESSED,
    UNKNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Module,
    Package,
    Slot,
    Super,
    Type,
    Value,
    Values,
    vertex_of,
)

_GUESS = Meaning(is_guess=True)
_DYNAMIC = Meaning(is_open=True, is_dynamic=True)


class Members:
    """Answers for the files of one language, and remembers its answers."""

    def __init__(self, graph: Graph, source: ParsedFile) -> None:
        self._graph = graph
        self._source = source
        self._resolver = graph.resolver(source, keeps_slots=True)
        self._rules = source.spec.mentions
        self._of_owners: dict[tuple[Values, str], Meaning] = {}
        self._members: dict[tuple[Definition, str, bool], Meaning] = {}

    def declared_member(self, of: Definition, name: str, only_bases: bool = False) -> Meaning:
        """Find the nearest of a type and its ancestors that declares a member. What that holds is not evaluated."""
        key = of, name, only_bases
        if key not in self._members:
            self._members[key] = self._declared_member(of, name, only_bases)
        return self._members[key]

    def bindings(self, holder: Definition, name: str) -> list[tuple[Definition, Binding]]:
        """Return the bindings by which a type itself declares a member, each with the part of the type that has it."""
        return [
            (part, binding)
            for part in self._resolver.parts(holder)
            for prefix in self._rules.member_prefixes or ("",)
            for binding in part.scope.names.get(prefix + name, ())
        ]

    def lineage(self, of: Definition, only_bases: bool = False) -> Iterator[Definition]:
        """Yield a type and its ancestors in the repository, the nearest first."""
        if not only_bases:
            yield of
        yield from (ancestor.of for ancestor in self._resolver.ancestors(of) if type(ancestor) is Type)

    def of_member(self, owners: Values, name: str) -> Meaning:
        """Return the member of this name, given all that its owner may be."""
        key = owners, name
        if key not in self._of_owners:
            self._of_owners[key] = self._of_each(owners, name)
        return self._of_owners[key]

    def of_unbound_field(self, member: Member, where: Definition, at: int) -> Meaning | None:
        """Find a field among a type's symbols. A reader need not bind one that can hold nothing with members."""
        owners = self._resolver.evaluate(member.owner, where, at, VALUE)
        named = self._graph.symbols_named(member.name, self._source)
        for holder in (holder for owner in owners if type(owner) is Instance for holder in self.lineage(owner.of)):
            in_file = (each for each in named if each.source is holder.source)
            if own := tuple(each for each in in_file if each.source.parent_of(each.symbol) == holder.symbol >= 0):
                return Meaning(own, is_guess=GUESSED in owners or UNKNOWN in owners)
        return None

    def of_keyword(self, callee: Expression, name: str, where: Definition, at: int) -> Meaning:
        """Return the parameter or the field that an argument's label names."""
        values = self._resolver.evaluate(callee, where, at, VALUE)
        meanings = [self._of_label(value, name) for value in values if type(value) is not Slot]
        joined = _joined(meanings)
        return joined if joined.symbols or joined.scopes or joined.is_open else OPEN

    def is_closed(self, owner: Foreign) -> bool:
        """Tell whether all members of a value are a library's own: it is a module, or of one of the library's types.

        Any other object of a library, or a call's result, may be anything. So may a type that the repository also
        defines, since the import that leads to it may not have been understood.
        """
        if owner.arguments:
            return owner.name in self._rules.containers
        if any(symbol.kind in TYPE_KINDS for symbol in self._graph.symbols_named(owner.name, self._source)):
            return False
        if owner.name[:1].isupper() and owner.owner is None and self._rules.library_globals:
            return owner.name in self._rules.library_globals or owner.name in self._rules.containers
        if owner.name[:1].isupper():
            return not self._graph.symbols_named(owner.name, self._source)
        if owner.owner is None:
            return bool(owner.name)
        return owner.owner.owner is None and owner.owner.name in self._rules.standard_modules

    def of_values(self, values: Values, name: str) -> Meaning:
        """Return the symbols among some values. What a field is set to does not count, but a constant's value does."""
        if self._rules.whole_module and any(type(value) is Module for value in values):
            modules = [value for value in values if type(value) is Module]
            values += self._resolver.member(modules[0], self._rules.whole_module, VALUE)
        symbols = tuple(dict.fromkeys(filter(None, map(vertex_of, values))))
        if symbols:
            slots = [value.vertex for value in values if type(value) is Slot and value.vertex.kind == "field"]
            if slots and slots[-1].name == (name or slots[-1].name):
                symbols = tuple(each for each in symbols if each.name == slots[-1].name and each.kind == "field")
            is_declared = any(type(value) is Slot and value.vertex.name == name for value in values[-1:])
            is_plain = is_declared and not any(symbol.kind in MEMBER_KINDS for symbol in symbols)
            return Meaning(symbols, is_guess=GUESSED in values and not is_plain)
        if values and all(type(value) in (Foreign, Package, Generic) for value in values):
            return FOREIGN
        return OPEN

    def _of_each(self, owners: Values, name: str) -> Meaning:
        meanings = [meaning for owner in owners for meaning in self._of_owner(owner, name)]
        if len(meanings) == 1:
            return OPEN if meanings[0] is _GUESS else meanings[0]
        if any(type(owner) is Slot and owner.vertex.kind == "type" for owner in owners):  # An enum has no other value.
            meanings = [meaning for meaning in meanings if meaning.symbols] or meanings
        joined = _joined(meanings)
        return joined if joined.symbols or joined.scopes or joined.is_foreign or joined.is_open else OPEN

    def _of_owner(self, owner: Value, name: str) -> Iterator[Meaning]:
        match owner:
            case Instance() | Foreign() if owner.arguments and (lent := self._by_convention(owner, name)):
                yield lent
            case Instance() | Type() | Super():
                yield self.declared_member(owner.of, name, type(owner) is Super)
            case Module() | Package():
                found = (self._resolver.member(owner, name, space) for space in (VALUE, TYPE))
                meanings = [self.of_values(values, name) for values in found]
                yield next((meaning for meaning in meanings if meaning.symbols), meanings[0])
            case Function():
                declared = self.declared_member(owner.of, name)
                yield declared if declared.symbols else OPEN
            case Generic():
                bound = owner.of.scope.generics.get(owner.name)
                bounds = self._resolver.evaluate(bound, owner.of, owner.of.scope.start, VALUE)
                yield self.of_member(tuple(each for each in bounds if type(each) is not Generic), name)
            case Foreign():
                own = Meaning(library_types=(owner.name,), is_foreign=True)
                yield own if self.is_closed(owner) else self._through(owner)
            case Slot() if owner.vertex.kind == "type":  # An enum, whose members are symbols but have no bindings.
                source = owner.vertex.source
                symbol = source.find_symbol(f"{owner.vertex.qualified}.{name}")
                yield OPEN if symbol is None else Meaning((Vertex(source, symbol),))
            case Mark() if owner in (UNKNOWN, GUESSED):
                yield OPEN if owner is UNKNOWN else _GUESS

    def _by_convention(self, owner: Instance | Foreign, name: str) -> Meaning | None:
        """Return a method that the owner does not declare, but that the policy finds through its type arguments."""
        if type(owner) is Instance and self.declared_member(owner.of, name).scopes:
            return None
        values = self._resolver.member(owner, name, VALUE)
        meaning = self.of_values(values, name) if GUESSED in values else OPEN
        return meaning if meaning.symbols else None

    def _through(self, library: Foreign) -> Meaning:
        """A library's object or function may answer to any name, in a language that lets it."""
        return _DYNAMIC._replace(library_types=(library.name,)) if self._rules.catch_all_member else OPEN

    def _declared_member(self, of: Definition, name: str, only_bases: bool) -> Meaning:
        """A literal only fills in the members of its declared type, and of all that is spread into it."""
        literal = None
        filled = []
        for holder in self.lineage(of, only_bases):
            bindings = self.bindings(holder, name)
            if not bindings:
                continue
            symbols = tuple(filter(None, (_symbol_of(part, binding) for part, binding in bindings)))
            if not self._rules.is_literal(holder.scope):
                filled.append(Meaning((*(literal.symbols if literal else ()), *symbols), (holder,), (of,)))
                if not self._rules.is_literal(of.scope):
                    break
            elif literal is None:
                for part, binding in bindings:
                    # As in `{ parse }`, which hands on a function.
                    if type(binding.value) is str or last_name(binding.value) == name:
                        values = self._resolver.evaluate(binding.value, part.parent or part, binding.at, VALUE)
                        symbols += tuple(filter(None, map(vertex_of, values)))
                literal = Meaning(symbols, (holder,), (of,), is_open=True)
        if filled:
            return _joined(filled)
        if literal:
            return literal
        catch_all = self._rules.catch_all_member
        is_dynamic = bool(catch_all) and any(self.bindings(holder, catch_all) for holder in self.lineage(of))
        return Meaning(receivers=(of,), is_open=True, is_dynamic=is_dynamic)

    def _of_label(self, callee: Value, name: str) -> Meaning:
        """A label names a parameter. A type whose constructor has none of that name may take its fields instead."""
        if type(callee) is Function:
            return Meaning(scopes=(callee.of,)) if _has_parameter(callee.of, name) else _DYNAMIC
        if type(callee) is Foreign:
            return self._through(callee)
        if type(callee) is not Type:
            return _GUESS if callee is GUESSED else OPEN
        constructor = self.declared_member(callee.of, self._resolver.constructor_name or callee.of.scope.name)
        for symbol in constructor.symbols:
            if (own := symbol.definition) and _has_parameter(own, name):
                return Meaning(scopes=(own,))
        field = self.declared_member(callee.of, name)
        if not field.scopes:
            return _DYNAMIC
        return field._replace(is_guess=bool(constructor.symbols))


def _has_parameter(function: Definition, name: str) -> bool:
    scope = function.scope
    is_bound_at_once = any(binding.start <= scope.start for binding in scope.names.get(name, ()))
    return scope.kind == FUNCTION and (is_bound_at_once or name in scope.labels)


def _symbol_of(scope: Definition, binding: Binding) -> Vertex | None:
    symbol = binding.symbol
    if symbol == NO_SYMBOL and type(binding.value) is Defined:
        symbol = scope.source.definition(binding.value.scope).symbol
    return None if symbol == NO_SYMBOL else Vertex(scope.source, symbol)


def _joined(meanings: Iterable[Meaning]) -> Meaning:
    joined = NO_MEANING
    for each in meanings:
        joined = Meaning(
            tuple(dict.fromkeys((*joined.symbols, *each.symbols))),
            tuple(dict.fromkeys((*joined.scopes, *each.scopes))),
            tuple(dict.fromkeys((*joined.receivers, *each.receivers))),
            (*joined.library_types, *each.library_types),
            is_open=joined.is_open or each.is_open,
            is_foreign=joined.is_foreign or each.is_foreign,
            is_guess=joined.is_guess or each.is_guess,
            is_dynamic=joined.is_dynamic or each.is_dynamic,
        )
    return joined
