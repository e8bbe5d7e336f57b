"""Finds what a reading is bound to: a symbol, a member of a type, a variable, or something from outside."""

from satori.extract.expressions import Expression, Import, Member, TypeNamed, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, FUNCTION, TYPE, VALUE, Binding
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.graph import Graph
from satori.graph.references.bindings import bindings_in_sight, is_import, leads_further
from satori.graph.references.members import Members
from satori.graph.references.proofs import Proofs
from satori.graph.references.records import ANY_TYPE, FOREIGN, MEMBER_KINDS, OPEN, Form, Meaning, Reading, Role
from satori.graph.resolving.values import (
    Foreign,
    Module,
    Package,
    is_known,
)

_FOREIGN_METHOD = Meaning(library_types=(ANY_TYPE,), is_foreign=True)


class Meanings:
    """Answers for the files of one language."""

    def __init__(self, graph: Graph, source: ParsedFile) -> None:
        self._graph = graph
        self._resolver = graph.resolver(source, keeps_slots=True)
        self._rules = source.spec.mentions
        self.members = Members(graph, source)
        self._proofs = Proofs(self._resolver, self.members)

    def of(self, reading: Reading, name: str, where: Definition, at: int) -> Meaning:
        expression = reading.expression
        match reading.form:
            case Form.VARIABLE:
                is_local = reading.role is Role.DEFINITION and where.scope.kind == FUNCTION
                return Meaning(scopes=(where,)) if is_local else Meaning(is_bare=True)
            case Form.KEYWORD:
                return self.members.of_keyword(expression, name, where, at)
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
            meaning = self.members.of_member(owners, expression.name)
            if meaning.is_foreign and self._is_unbound(expression.owner, where, at):
                return OPEN
            if meaning.is_open or meaning.is_guess or self._proofs.is_certain(expression.owner, owners, where, at):
                return meaning
            return meaning._replace(is_replaceable=True)
        meaning = self._evaluated(expression, where, at, is_called)
        if type(expression) is Member and not meaning.symbols and type(expression.owner) is not TypeNamed:
            return self.members.of_unbound_field(expression, where, at) or meaning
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

    # Bare names

    def _of_name(self, name: str, where: Definition, at: int, is_called: bool) -> Meaning:
        scope, bindings, at = bindings_in_sight(name, where, at)
        if scope and not any(map(leads_further, bindings)):
            if self._rules.member_prefixes:
                return self._of_variable(name, scope, bindings)
            return self._of_variable_or_import(name, scope, where, at, is_called)
        meaning = self._evaluated(name, where, at, is_called)
        if scope and not meaning.symbols and (own := [each.symbol for each in bindings if each.symbol != NO_SYMBOL]):
            is_in_sight = scope.scope.kind != CLASS or not self._rules.needs_receiver
            return Meaning(tuple(Vertex(scope.source, symbol) for symbol in own)) if is_in_sight else meaning
        imported = next((each for each in bindings if is_import(each.value)), None)
        if scope and imported and imported.at > at and len(bindings) > 1:  # A later import sets the same variable.
            later = self._evaluated(imported.value, scope, imported.at, is_called)
            return meaning._replace(also=later._replace(is_guess=True))
        if meaning.symbols or (scope and (imported or self._rules.member_prefixes)):
            return meaning
        is_builtin = self._rules.is_builtin
        return FOREIGN if is_builtin and is_builtin(name) else Meaning(is_open=True, is_bare=self._rules.needs_receiver)

    def _is_unbound(self, owner: Expression, where: Definition, at: int) -> bool:
        """Tell whether an owner is a global such as `window`, to which any script may add."""
        if type(owner) is not str or not owner[:1].islower() or self._rules.is_builtin:
            return False
        return bindings_in_sight(owner, where, at)[0] is None

    def _of_variable(self, name: str, scope: Definition, bindings: list[Binding]) -> Meaning:
        """A variable is itself, unless it takes something out of a module, or is a parameter that declares a field."""
        first = bindings[0]
        if len(bindings) == 1 and self.is_taken_from_module(first, scope):
            return self.of_expression(first.value, scope, first.at)._replace(is_guess=True)
        holder = scope.parent if scope.scope.name == self._resolver.constructor_name else None
        if holder and any(field.at == first.at for _, field in self.members.bindings(holder, name)):
            return self.members.declared_member(holder, name)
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
            found = self.members.of_values(self._resolver.evaluate(expression, where, at, space), name)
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
        if type(member.owner) is Import and owners and all(type(owner) is Package for owner in owners):
            return True  # All that the repository adds to a namespace is known.
        return bool(owners) and all(type(owner) is Foreign and self.members.is_closed(owner) for owner in owners)
