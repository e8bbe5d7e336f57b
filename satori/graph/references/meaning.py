"""Finds what a reading is bound to: a symbol, a member of a type, a variable, or something from outside."""

from collections.abc import Iterable, Iterator

from satori.extract.expressions import Await, Defined, Expression, Import, Member, TypeNamed, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CALLEE, CLASS, FUNCTION, TYPE, VALUE, Binding
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.graph import Graph
from satori.graph.references.records import NO_MEANING, OPEN, Form, Meaning, Reading, Role
from satori.graph.relations import TYPE_KINDS
from satori.graph.resolving.names import visible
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
    is_known,
    vertex_of,
)

MEMBER_KINDS = ("method", "field")
ANY_TYPE = "*"  # Stands for a library's type that is not known, and which any type of the repository may implement.

_FOREIGN = Meaning(is_foreign=True)
_FOREIGN_METHOD = Meaning(library_types=(ANY_TYPE,), is_foreign=True)
_GUESS = Meaning(is_guess=True)
_DYNAMIC = Meaning(is_open=True, is_dynamic=True)


class Meanings:
    """Answers for the files of one language."""

    def __init__(self, graph: Graph, source: ParsedFile) -> None:
        self._graph = graph
        self._source = source
        self._resolver = graph.resolver(source, keeps_slots=True)
        self._rules = source.spec.mentions
        self._of_owners: dict[tuple[Values, str], Meaning] = {}
        self._members: dict[tuple[Definition, str, bool], Meaning] = {}

    def of(self, reading: Reading, name: str, where: Definition, at: int) -> Meaning:
        expression = reading.expression
        match reading.form:
            case Form.VARIABLE:
                return Meaning(scopes=(where,))
            case Form.KEYWORD:
                return self._of_keyword(expression, name, where, at)
            case Form.SHORTHAND:
                key = self.of_expression(expression, where, at)
                return key._replace(also=self._of_name(name, where, at, False))
        return self.of_expression(expression, where, at, reading.role is Role.CALL)

    def of_expression(self, expression: Expression, where: Definition, at: int, is_called: bool = False) -> Meaning:
        if type(expression) is str:
            return self._of_name(expression, where, at, is_called)
        if type(expression) is Member and self._rules.member_prefixes:
            owners = self._resolver.evaluate(expression.owner, where, at, VALUE)
            if self._rules.whole_module and not is_known(owners):  # It may be a module that holds only types.
                owners += self._resolver.evaluate(expression.owner, where, at, TYPE)
            meaning = self._of_member(owners, expression.name)
            return OPEN if meaning.is_foreign and self._is_unbound(expression.owner, where, at) else meaning
        meaning = self._evaluated(expression, where, at, is_called)
        if type(expression) is Member and not meaning.symbols and type(expression.owner) is not TypeNamed:
            return self._of_unbound_field(expression, where, at) or meaning
        return meaning

    def of_call(self, site: Site) -> Meaning | None:
        """Return what the graph says of a call, which knows overloads. Return None for a bare name with no target."""
        name = last_name(site.expression)
        targets, is_open = self._graph.resolve(site)
        targets = tuple(target for target in targets if target.vertex.name == name) or targets
        if not targets:
            return None if type(site.expression) is str else OPEN if is_open else _FOREIGN_METHOD
        surest = max(target.confidence for target in targets)
        return Meaning(
            symbols=tuple(target.vertex for target in targets),
            receivers=tuple(target.receiver for target in targets if target.receiver),
            is_guess=surest < Confidence.EXACT,
            is_open=surest < Confidence.LIKELY,
        )

    def of_definition(self, symbol: Vertex) -> Meaning:
        """Return what the name in a symbol's own definition means.

        A constant may only hand on its namesake, and any symbol may be the fallback for an import of one.
        """
        holder = self._resolver.holder(symbol)
        if holder is not None:
            is_constructor = symbol.kind == "method" and symbol.name == holder.scope.name and holder.symbol != NO_SYMBOL
            return Meaning((symbol, holder.vertex) if is_constructor else (symbol,), (holder,), (holder,))
        symbols = [symbol]
        if symbol.source.parent_of(symbol.symbol) == NO_SYMBOL:
            name, module = symbol.name, symbol.source.module
            for prefix in ("", *self._rules.member_prefixes):
                for binding in module.scope.names.get(prefix + name, ()):
                    is_own = binding.symbol == symbol.symbol or is_import(binding.value)
                    if is_own and last_name(binding.value) == name:
                        symbols += self.of_expression(binding.value, module, binding.at).symbols
        return Meaning(tuple(dict.fromkeys(symbols)))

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

    # Bare names

    def _of_name(self, name: str, where: Definition, at: int, is_called: bool) -> Meaning:
        scope, bindings, at = _bindings_in_sight(name, where, at)
        if scope and not any(map(_leads_further, bindings)):
            if self._rules.member_prefixes:
                return self._of_variable(name, scope, bindings)
            return self._of_variable_or_import(name, scope, where, at, is_called)
        meaning = self._evaluated(name, where, at, is_called)
        if scope and not meaning.symbols and (own := [each.symbol for each in bindings if each.symbol != NO_SYMBOL]):
            is_in_sight = scope.scope.kind != CLASS or not self._rules.needs_receiver
            return Meaning(tuple(Vertex(scope.source, symbol) for symbol in own)) if is_in_sight else meaning
        imported = next((each for each in bindings if is_import(each.value)), None)
        if scope and imported and imported.at > at and not meaning.symbols:  # A later import sets the same variable.
            return self._evaluated(imported.value, scope, imported.at, is_called)._replace(is_open=True)
        if meaning.symbols or (scope and (imported or self._rules.member_prefixes)):
            return meaning
        is_builtin = self._rules.is_builtin
        return (
            _FOREIGN if is_builtin and is_builtin(name) else Meaning(is_open=True, is_bare=self._rules.needs_receiver)
        )

    def _is_unbound(self, owner: Expression, where: Definition, at: int) -> bool:
        """Tell whether an owner is a global such as `window`, to which any script may add."""
        if type(owner) is not str or not owner[:1].islower() or self._rules.is_builtin:
            return False
        return _bindings_in_sight(owner, where, at)[0] is None

    def _of_variable(self, name: str, scope: Definition, bindings: list[Binding]) -> Meaning:
        """A variable is itself, unless it takes something out of a module, or is a parameter that declares a field."""
        first = bindings[0]
        if len(bindings) == 1 and self.is_taken_from_module(first, scope):
            return self.of_expression(first.value, scope, first.at)._replace(is_guess=True)
        holder = scope.parent if scope.scope.name == self._resolver.constructor_name else None
        if holder and any(field.at == first.at for _, field in self.bindings(holder, name)):
            return self.declared_member(holder, name)
        return Meaning(scopes=(scope,))

    def _of_variable_or_import(
        self, name: str, scope: Definition, where: Definition, at: int, is_called: bool
    ) -> Meaning:
        """Tell them apart by their values, since a language may have its own kind of expression for an import."""
        meaning = self._evaluated(name, where, at, is_called)
        if scope.scope.kind != FUNCTION:
            return meaning if meaning.symbols or not self._rules.is_linked else OPEN._replace(is_bare=meaning.is_bare)
        is_imported = any(symbol.name == name and symbol.kind not in MEMBER_KINDS for symbol in meaning.symbols)
        return meaning._replace(is_guess=True) if is_imported else Meaning(scopes=(scope,))

    def is_taken_from_module(self, binding: Binding, scope: Definition) -> bool:
        value = binding.value
        if type(value) is not Member or type(value.owner) is not str:
            return False
        return any(type(owner) is Module for owner in self._resolver.evaluate(value.owner, scope, binding.at, VALUE))

    def _evaluated(self, expression: Expression, where: Definition, at: int, is_called: bool) -> Meaning:
        name = last_name(expression)
        meaning = OPEN
        for space in (CALLEE, VALUE, TYPE) if is_called and not self._rules.member_prefixes else (VALUE, TYPE, CALLEE):
            found = self._of_values(self._resolver.evaluate(expression, where, at, space), name)
            if found.symbols:
                return found
            meaning = found if space == VALUE else meaning
        if type(expression) is not str and meaning.is_foreign and not self._has_foreign_owner(expression, where, at):
            return OPEN
        return meaning._replace(is_bare=True) if type(expression) is str and self._rules.needs_receiver else meaning

    def _has_foreign_owner(self, member: Expression, where: Definition, at: int) -> bool:
        if type(member) is not Member or type(member.owner) not in (str, Member, TypeNamed, Import):
            return type(member) is Import
        owners = self._resolver.evaluate(member.owner, where, at, VALUE)
        return bool(owners) and all(type(owner) is Foreign and self._is_closed(owner) for owner in owners)

    def _of_values(self, values: Values, name: str) -> Meaning:
        """Values also hold what a constant or a field is set to. That counts only if nothing has the name itself."""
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
            return _FOREIGN
        return OPEN

    # Members

    def _of_member(self, owners: Values, name: str) -> Meaning:
        key = owners, name
        if key not in self._of_owners:
            self._of_owners[key] = self._of_each(owners, name)
        return self._of_owners[key]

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
            case Instance() | Type() | Super():
                yield self.declared_member(owner.of, name, type(owner) is Super)
            case Module() | Package():
                found = (self._resolver.member(owner, name, space) for space in (VALUE, TYPE))
                meanings = [self._of_values(values, name) for values in found]
                yield next((meaning for meaning in meanings if meaning.symbols), meanings[0])
            case Function():
                declared = self.declared_member(owner.of, name)
                yield declared if declared.symbols else OPEN
            case Generic():
                bound = owner.of.scope.generics.get(owner.name)
                bounds = self._resolver.evaluate(bound, owner.of, owner.of.scope.start, VALUE)
                yield self._of_member(tuple(each for each in bounds if type(each) is not Generic), name)
            case Foreign():
                yield (
                    Meaning(library_types=(owner.name,), is_foreign=True)
                    if self._is_closed(owner)
                    else self._through(owner)
                )
            case Slot() if owner.vertex.kind == "type":  # An enum, whose members are symbols but have no bindings.
                source = owner.vertex.source
                symbol = source.find_symbol(f"{owner.vertex.qualified}.{name}")
                yield OPEN if symbol is None else Meaning((Vertex(source, symbol),))
            case Mark() if owner in (UNKNOWN, GUESSED):
                yield OPEN if owner is UNKNOWN else _GUESS

    def _is_closed(self, owner: Foreign) -> bool:
        """Tell whether all members of a value are a library's own: it is a module, or of one of the library's types.

        Any other object of a library, or a call's result, may be anything. So may a type that the repository also
        defines, since the import that leads to it may not have been understood.
        """
        if owner.arguments:
            return owner.name in self._rules.containers
        if any(symbol.kind in TYPE_KINDS for symbol in self._graph.symbols_named(owner.name, self._source)):
            return False
        if owner.name[:1].isupper():
            return not self._graph.symbols_named(owner.name, self._source)
        if owner.owner is None:
            return bool(owner.name)
        return owner.owner.owner is None and owner.owner.name in self._rules.standard_modules

    def _through(self, library: Foreign) -> Meaning:
        """A library's object or function may answer to any name, in a language that lets it."""
        return _DYNAMIC._replace(library_types=(library.name,)) if self._rules.catch_all_member else OPEN

    def _of_unbound_field(self, member: Member, where: Definition, at: int) -> Meaning | None:
        """Find a field among a type's symbols. A reader need not bind one that can hold nothing with members."""
        owners = self._resolver.evaluate(member.owner, where, at, VALUE)
        named = self._graph.symbols_named(member.name, self._source)
        for holder in (holder for owner in owners if type(owner) is Instance for holder in self.lineage(owner.of)):
            in_file = (each for each in named if each.source is holder.source)
            if own := tuple(each for each in in_file if each.source.parent_of(each.symbol) == holder.symbol >= 0):
                return Meaning(own, is_guess=GUESSED in owners or UNKNOWN in owners)
        return None

    def _declared_member(self, of: Definition, name: str, only_bases: bool) -> Meaning:
        """A literal that has a declared type only fills in the members of that."""
        literal = None
        for holder in self.lineage(of, only_bases):
            bindings = self.bindings(holder, name)
            if not bindings:
                continue
            symbols = tuple(filter(None, (_symbol_of(part, binding) for part, binding in bindings)))
            if not self._rules.is_literal(holder.scope):
                return Meaning((*(literal.symbols if literal else ()), *symbols), (holder,), (of,))
            if literal is None:
                for part, binding in bindings:
                    # As in `{ parse }`, which hands on a function.
                    if type(binding.value) is str or last_name(binding.value) == name:
                        symbols += self.of_expression(binding.value, part.parent or part, binding.at).symbols
                literal = Meaning(symbols, (holder,), (of,), is_open=True)
        if literal:
            return literal
        catch_all = self._rules.catch_all_member
        is_dynamic = bool(catch_all) and any(self.bindings(holder, catch_all) for holder in self.lineage(of))
        return Meaning(receivers=(of,), is_open=True, is_dynamic=is_dynamic)

    def lineage(self, of: Definition, only_bases: bool = False) -> Iterator[Definition]:
        if not only_bases:
            yield of
        yield from (ancestor.of for ancestor in self._resolver.ancestors(of) if type(ancestor) is Type)

    # Keyword arguments

    def _of_keyword(self, callee: Expression, name: str, where: Definition, at: int) -> Meaning:
        values = self._resolver.evaluate(callee, where, at, VALUE)
        meanings = [self._of_label(value, name) for value in values if type(value) is not Slot]
        joined = _joined(meanings)
        return joined if joined.symbols or joined.scopes or joined.is_open else OPEN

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


def _bindings_in_sight(name: str, where: Definition, at: int) -> tuple[Definition | None, list[Binding], int]:
    """Find the scope that binds a bare name, and those of its bindings that are in sight.

    A binding that only narrows the name's type is passed over: the position returned is then before it.
    """
    scope: Definition | None = where
    while scope is not None:
        bindings = scope.scope.names.get(name)
        if bindings and (scope is where or scope.scope.kind != CLASS):
            narrowing = [each for each in bindings if _narrows(each)]
            at = min([at, *(each.at for each in narrowing if each.start <= at < each.end)])
            declaring = [each for each in bindings if not _narrows(each)] if narrowing else bindings
            if seen := visible(declaring, at, ANY, True):
                is_one_variable = scope.parent is None or declaring[0].assigned
                return scope, declaring if is_one_variable else [declaring[each] for each in seen], at
        scope = scope.parent
    return None, [], at


def _narrows(binding: Binding) -> bool:
    return binding.start > binding.at + 1 and not binding.assigned


def _leads_further(binding: Binding) -> bool:
    """Tell whether a binding is more than a variable: a symbol, a definition or an import."""
    return binding.symbol != NO_SYMBOL or type(binding.value) is Defined or is_import(binding.value)


def is_import(value: Expression) -> bool:
    while isinstance(value, Member | Await):
        value = value.owner if isinstance(value, Member) else value.of
    return type(value) is Import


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
