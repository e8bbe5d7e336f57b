"""What an expression may stand for. Evaluating gives `Values`: every possibility, and none if it cannot be found."""

from __future__ import annotations

from collections.abc import Container, Iterable
from enum import Enum
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, Vertex

MAX_VALUES = 12


class Mark(Enum):
    """A remark that stands among the values, and is handed on to whatever is made of them."""

    UNKNOWN = 1  # It may also be something of which nothing is known.
    GUESSED = 2  # The others rest on good evidence, not on a declaration.
    INDIRECT = 3  # This callee came out of a call or a container, so no name leads from it to this place.
    EXTENDED = 4  # Only a receiver: the function is an extension method, whose first parameter takes the receiver.

    __hash__ = object.__hash__  # That of an enum is written in Python, and every union calls it.


UNKNOWN, GUESSED, INDIRECT, EXTENDED = Mark


class Module(Struct, frozen=True):
    of: Definition


class Package(Struct, frozen=True):
    """A name space that no one file holds. Each language decides what its name means."""

    name: str


class Type(Struct, frozen=True):
    of: Definition
    arguments: tuple[Values, ...] = ()  # Instances, as all type arguments are.
    is_self: bool = False  # It may be a subtype: whichever the running method was called on.


class Instance(Struct, frozen=True):
    of: Definition
    arguments: tuple[Values, ...] = ()
    is_self: bool = False
    exact: bool = False  # It was constructed, so it is of no subtype.


class Super(Struct, frozen=True):
    """An instance of a type, whose members are looked up from that type's bases on."""

    of: Definition


class Generic(Struct, frozen=True):
    """A type parameter, or a value of it."""

    of: Definition
    name: str


class Origin(Struct, frozen=True):
    """How something from outside the repository is reached: by an import, and then through members."""

    module: str
    names: tuple[str, ...] = ()
    is_instance: bool = False  # It is a value of the type that these name.
    is_opaque: bool = False  # It is a member of such a value, so its own type may be any package's.


class Foreign(Struct, frozen=True):
    """Something from outside the repository: a module, a type or a value of it. With an `owner`, a member of that."""

    name: str = ""
    arguments: tuple[Values, ...] = ()
    owner: Foreign | None = None
    origin: Origin | None = None  # Only a policy with `Tracing` sets it.


class Function(Struct, frozen=True):
    of: Definition
    receiver: Value | None = None
    known: tuple[tuple[Generic, Values], ...] = ()  # What type parameters stand for.


class Slot(Struct, frozen=True):
    """The field or constant through which a callee was reached."""

    vertex: Vertex
    receiver: Value | None = None


Value = Mark | Module | Package | Type | Instance | Super | Generic | Foreign | Function | Slot
Values = tuple[Value, ...]
Known = dict[Generic, Values]

_SAY_NOTHING = frozenset((Mark, Slot))

NOT_KNOWN: Values = (UNKNOWN,)
EXTERNAL: Values = (Foreign(),)


def union(parts: Iterable[Values]) -> Values:
    """Return the distinct values in order. UNKNOWN stands for those past the limit."""
    values = tuple(dict.fromkeys(chain.from_iterable(parts)))
    return values if len(values) <= MAX_VALUES else (*values[:MAX_VALUES], UNKNOWN)


def is_known(values: Values) -> bool:
    """Tell whether there is anything among the values but marks and slots."""
    return not _SAY_NOTHING.issuperset(map(type, values))


def first_value(values: Values) -> Value | None:
    """Return the first value that is not a mark."""
    for value in values:
        if type(value) is not Mark:
            return value
    return None


def vertex_of(value: Value) -> Vertex | None:
    """Return the symbol or the file that a value is, if it is one."""
    if isinstance(value, Slot):
        return value.vertex
    if isinstance(value, Function | Type | Module) and (value.of.symbol != NO_SYMBOL or value.of.parent is None):
        return value.of.vertex
    return None


def own_generics(of: Definition) -> tuple[Values, ...]:
    """Return a definition's type parameters as type arguments, which is how its own body sees it."""
    return tuple((Generic(of, name),) for name in of.scope.generics)


def mentions_generic(values: Values, among: Container[Generic] | None = None) -> bool:
    """Tell whether a type parameter, or one of those given, occurs in the values or in their type arguments."""
    for value in values:
        if isinstance(value, Generic):
            if among is None or value in among:
                return True
        elif any(mentions_generic(inner, among) for inner in getattr(value, "arguments", ())):
            return True
    return False


def truncated(values: Values, depth: int, rest: Values = ()) -> Values:
    """Put `rest` in place of the type arguments below a depth. Else each step through a `Pair<T, T>` doubles a type."""
    found = []
    for value in values:
        if isinstance(value, Type | Instance | Foreign) and value.arguments:
            arguments = tuple(truncated(inner, depth - 1, rest) if depth else rest for inner in value.arguments)
            value = replace(value, arguments=arguments)
        found.append(value)
    return tuple(found)


def given(of: Definition, arguments: tuple[Values, ...]) -> Known:
    """Return what these type arguments make of a definition's type parameters."""
    if not arguments:
        return {}
    return {Generic(of, name): values for name, values in zip(of.scope.generics, arguments, strict=False) if values}


def substitute(values: Values, known: Known, receiver: Value | None = None) -> Values:
    """Replace type parameters by what is known of them, and `self` by the receiver."""
    if not known and receiver is None:
        return values
    if len(values) == 1:
        return _substitute(values[0], known, receiver)
    return union(_substitute(value, known, receiver) for value in values)


def substitute_each(values: Values, known: Known, receiver: Value | None = None) -> Values:
    """Substitute as `substitute` does, but keep every value however many there are, as overloads need."""
    if not known and receiver is None:
        return values
    return tuple(each for value in values for each in _substitute(value, known, receiver))


def _substitute(value: Value, known: Known, receiver: Value | None) -> Values:
    if isinstance(value, Generic):
        return known.get(value, (value,))
    if isinstance(value, Function):
        bound = value.receiver if value.receiver and not getattr(value.receiver, "is_self", False) else receiver
        if not known and not value.known:
            return (Function(value.of, bound or value.receiver),)
        own = tuple((generic, substitute(values, known)) for generic, values in value.known) + tuple(known.items())
        return (Function(value.of, bound or value.receiver, tuple(dict(reversed(own)).items())),)
    if isinstance(value, Slot):
        return (Slot(value.vertex, value.receiver or receiver),)
    if not isinstance(value, Type | Instance | Foreign):
        return (value,)
    if not isinstance(value, Foreign) and value.is_self and isinstance(receiver, Type | Instance):
        if type(value) is type(receiver):
            return (receiver,)
        return (type(value)(receiver.of, receiver.arguments, receiver.is_self),)
    if not value.arguments:
        return (value,)
    arguments = tuple(substitute(values, known, receiver) for values in value.arguments)
    if isinstance(value, Foreign):
        return (Foreign(value.name, arguments, value.owner, value.origin),)
    if isinstance(value, Instance):
        return (Instance(value.of, arguments, value.is_self, value.exact),)
    return (Type(value.of, arguments, value.is_self),)


def without_slots(values: Values) -> Values:
    return tuple(each for each in values if type(each) is not Slot)
