"""Infers the type of a parameter that declares none, from what the function's callers pass.

A reader binds the parameter to a `Passed`, and records the arguments of its calls. The answer is a guess, and there is
one only if every caller is in sight and they all agree. So it is unknown for a function that is handed on as a value,
that has too many references to resolve, or that is given anything of an unknown type.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satori.extract.expressions import SPREAD, Expression, NamedArgument, Passed
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import FUNCTION, VALUE, Use, use_key
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Instance,
    Module,
    Slot,
    Type,
    Value,
    Values,
    vertex_of,
)

# How many references a function may have: the one that is asked about, a caller that only hands on its own parameter,
# and a caller of that. The limits shrink because they multiply.
MAX_REFERENCES = (40, 16, 8)

_CALLS = (Use.CALL, Use.NEW)
_REFERENCES = (*_CALLS, Use.PASS, Use.KEPT, Use.HANDLER, Use.UNREAD, Use.ALIAS)


class _Untraceable(Exception):
    """Some callers are out of sight, or there are too many."""


def passed(engine: Engine, parameter: Passed, function: Definition) -> Values:
    """Return the type on which a function's callers agree for a parameter, marked as a guess."""
    if function.symbol == NO_SYMBOL:
        return NOT_KNOWN
    return engine.memo.hop(len(MAX_REFERENCES), _agreed, engine, parameter, function) or NOT_KNOWN


def _agreed(engine: Engine, parameter: Passed, function: Definition) -> Values:
    """Compare the callers one by one. Most searches end at the first, so nothing is opened before it is needed."""
    agreed: Value | None = None
    is_called = False
    try:
        for site, is_sure in _Search(engine, function, MAX_REFERENCES[engine.memo.hops - 1]).callers():
            values = _given(engine, parameter, function, site)
            if values is None and not is_sure:
                continue  # Its arguments do not fit, so it calls a namesake.
            for value in _detached(NOT_KNOWN if values is None else values):
                agreed = _covering(engine, agreed or value, value) if _is_own(value) else None
                if agreed is None:
                    return ()
                is_called |= is_sure
    except _Untraceable:
        return ()
    return (GUESSED, agreed) if agreed and is_called else ()


def _given(engine: Engine, parameter: Passed, function: Definition, site: Site) -> Values | None:
    """Return what one call gives a parameter, or None if it leaves out one that has no default."""
    arguments = engine.of(site.source).policy.arguments_for(function, site)
    if arguments is None:
        return NOT_KNOWN
    position = _position(parameter, arguments)
    if position is None:
        if any(argument == SPREAD for argument in arguments):
            return NOT_KNOWN
        if not parameter.is_optional:
            return None
        return engine.evaluate(parameter.default, function, function.scope.start - 1, VALUE)
    argument = arguments[position]
    value = argument.value if type(argument) is NamedArgument else argument
    own = function.scope.names.get(value, ()) if site.where is function and type(value) is str else ()
    if [binding.value for binding in own] == [parameter]:
        return ()  # It calls itself with what it was given.
    return engine.evaluate(value, site.where, site.at, VALUE)


def _position(parameter: Passed, arguments: Sequence[Expression]) -> int | None:
    """Find the argument that surely is a parameter's."""
    unnamed = []
    is_spread = False
    for position, argument in enumerate(arguments):
        if argument == SPREAD:
            is_spread = True
        elif type(argument) is NamedArgument:
            if argument.label == parameter.label:
                return position
        elif not is_spread:
            unnamed.append(position)
    return unnamed[parameter.position] if 0 <= parameter.position < len(unnamed) else None


def _detached(values: Values) -> Values:
    """Return values as they are outside the caller, whose `self` is not that of the function."""
    found: list[Value] = []
    for value in values:
        if isinstance(value, Instance | Type) and value.is_self:
            value = replace(value, is_self=False)
        if isinstance(value, Instance | Type | Foreign) and value.arguments:
            value = replace(value, arguments=tuple(map(_detached, value.arguments)))
        if value is not GUESSED and type(value) is not Slot:
            found.append(value)
    return tuple(found)


def _is_own(value: Value) -> bool:
    """Tell whether a value is the repository's, or a container of one such. Others would only hide `possible` edges."""
    if isinstance(value, Foreign):
        return bool(value.arguments) and len(value.arguments[-1]) == 1 and _is_own(value.arguments[-1][0])
    return isinstance(value, Instance | Type | Module)


def _covering(engine: Engine, one: Value, other: Value) -> Value | None:
    """Return the value whose type includes that of the other.

    Two heirs of one base have none. With both, a result or a field would have each caller's type for the other too.
    """
    if one == other:
        return one
    if isinstance(one, Instance) and isinstance(other, Instance):
        for wide, narrow in ((one, other), (other, one)):
            if not wide.exact and members.is_subtype(engine, narrow.of, wide.of):
                return wide if wide.arguments == narrow.arguments else Instance(wide.of)
    return None


class _Search:
    """Looks for the callers of one function, within a limit on the references that it opens."""

    def __init__(self, engine: Engine, function: Definition, limit: int) -> None:
        self._engine = engine
        self._function = function
        self._symbol = function.vertex
        self._room = limit
        self._meant = {self._symbol}  # What may be called to run it: itself, or the types that it constructs.

    def callers(self) -> Iterator[tuple[Site, bool]]:
        """Yield the calls that may run the function, each with whether it is known to. Raise if any is hidden."""
        is_constructor = self._function.scope.name == self._engine.policy.constructor_name
        for site in self._constructions() if is_constructor else self._references(self._symbol):
            if site.kind not in _CALLS:
                if self._hands_on(site):
                    raise _Untraceable
                continue
            policy = self._engine.of(site.source).policy
            targets, is_open = policy.resolve(site)
            namesakes = [target for target in targets if target.vertex.name == self._symbol.name]
            if any(each.vertex == self._symbol or policy.overrides(self._symbol, each) for each in namesakes):
                yield site, True
            elif is_open and any(policy.could_be(site, symbol) for symbol in self._meant):
                yield site, False

    def _references(self, symbol: Vertex) -> Iterator[Site]:
        """Yield the references that have the name of a symbol, or of an alias."""
        waiting: list[tuple[str, ParsedFile | None]] = [(name, None) for name in self._engine.policy.names_of(symbol)]
        for name, within in waiting:
            for site in self._sites(name, within, *_REFERENCES):
                if site.kind != Use.ALIAS:
                    yield site
                    continue
                own = self._engine.of(site.source).policy
                if any(map(self._is_meant, own.alias_values(site))):
                    local = site.source if site.where.scope.kind == FUNCTION else None
                    waiting += [(other, local) for other in own.alias_names(site) if (other, local) not in waiting]

    def _constructions(self) -> Iterator[Site]:
        """Yield the references to the types that a constructor makes, and its calls by the constructors of heirs."""
        policy = self._engine.policy
        holder = policy.holder(self._symbol)
        if holder is None or holder.symbol == NO_SYMBOL:
            raise _Untraceable
        self._meant = set()
        types = [holder]
        for base in types:
            self._meant.add(base.vertex)
            yield from self._references(base.vertex)
            for heir in self._heirs(base):
                if policy.constructor_name in heir.scope.names:
                    named = heir.source.sites_named(policy.constructor_name, *_CALLS)
                    yield from (site for site in named if heir.scope.start <= site.at < heir.scope.end)
                elif heir not in types:
                    types.append(heir)

    def _heirs(self, base: Definition) -> Iterator[Definition]:
        for site in self._sites(base.scope.name, None, Use.BASE):
            for heir, above in self._engine.of(site.source).policy.inheritance(site):
                if above == base.vertex and heir.symbol != NO_SYMBOL and heir.definition:
                    yield heir.definition

    def _sites(self, name: str, within: ParsedFile | None, *kinds: Use) -> Iterator[Site]:
        """Yield the references of a name: those in the function's own file, which is open already, then by path."""
        home = within or self._function.source
        near = home.rows_keyed(use_key(name), *kinds)
        self._take_room(len(near))
        yield from map(home.site, near)
        if within:
            return
        index = self._engine.files
        files, rows = index.uses_named(name, *kinds)
        self._take_room(len(rows) - len(near))
        places = zip(map(index.snapshot.path, files.tolist()), rows.tolist(), files.tolist(), strict=True)
        for path, row, file in sorted(places):
            if path != home.path and (source := index.open(file)).family == home.family:
                yield source.site(row)

    def _take_room(self, references: int) -> None:
        self._room -= references
        if self._room < 0:
            raise _Untraceable

    def _hands_on(self, site: Site) -> bool:
        """Tell whether a reference that is no call may let other code call the function."""
        if site.kind in (Use.UNREAD, Use.HANDLER):
            return True
        policy = self._engine.of(site.source).policy
        values = calls.callees(self._engine, site)
        if values == NOT_KNOWN:
            return self._symbol in self._meant and policy.could_be(site, self._symbol)
        return any(map(self._is_meant, values)) and policy.hands_on(site)

    def _is_meant(self, value: Value) -> bool:
        """Tell whether a value is the function, a type that it constructs, or a method that it may override."""
        vertex = vertex_of(value)
        if vertex is None or vertex in self._meant:
            return vertex is not None
        if vertex.kind != "method" or vertex.name != self._symbol.name:
            return False
        own, other = map(self._engine.policy.holder, (self._symbol, vertex))
        return own is not None and other is not None and members.is_subtype(self._engine, own, other)
