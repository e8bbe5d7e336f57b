"""Says how well a value suits a parameter's type."""

from satori.extract.expressions import FUNCTION_TYPE
from satori.graph.files import Definition
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, UNLIKELY, UNTOLD
from satori.graph.resolving.values import (
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Slot,
    Type,
    Value,
    Values,
    first_value,
)
from satori.languages.swift import hierarchy, library
from satori.languages.swift.hierarchy import identity, is_protocol
from satori.languages.swift.terms import ANY_PARAMETERS, CLOSURE, NIL

BOUNDED = 65  # It fits the bounds of a type parameter.
UNBOUNDED = 60
ANYTHING = 55  # The parameter is of the type `Any`.

_MAX_DEPTH = 4
_LITERAL_PROTOCOLS = {
    "String": ("ExpressibleByStringLiteral", "ExpressibleByStringInterpolation"),
    "Int": ("ExpressibleByIntegerLiteral",),
    "Double": ("ExpressibleByFloatLiteral",),
    "Bool": ("ExpressibleByBooleanLiteral",),
    "Array": ("ExpressibleByArrayLiteral", "OptionSet", "SetAlgebra"),
    "Dictionary": ("ExpressibleByDictionaryLiteral",),
}
_LITERAL_TYPES = {
    "String": frozenset(("Character", "Substring", "StaticString")),
    "Int": library.NUMBERS,
    "Double": frozenset(("Float", "CGFloat")),
    "Array": frozenset(("Set", "ArraySlice", "ContiguousArray", "InlineArray")),
    "Range": frozenset(("ClosedRange",)),
}


def fit(engine: Engine, argument: Values, parameter: Values, depth: int = 0) -> int:
    """Rate a value. It must suit each type of a composition, with any of its own."""
    haves = [each for each in argument if not isinstance(each, Mark | Slot)]
    wants = [each for each in parameter if not isinstance(each, Mark | Slot)]
    if not haves or not wants or depth > _MAX_DEPTH:
        return UNTOLD
    return min(max(_fit(engine, have, want, depth) for have in haves) for want in wants)


def literal_fit(engine: Engine, literal: Foreign, parameter: Values) -> int:
    """Rate a literal, which may also be of any type that is expressible by one."""
    plain = fit(engine, (literal,), parameter)
    if plain > UNTOLD:
        return plain
    for want in parameter:
        if identity(want) == literal.name and isinstance(want, Foreign) and literal.arguments and want.arguments:
            last = first_value(literal.arguments[-1])  # Its elements are nearly always literals too.
            return literal_fit(engine, last, want.arguments[-1]) if isinstance(last, Foreign) else plain
        if identity(want) in _LITERAL_TYPES.get(literal.name, ()):
            return CONVERTED - 2 if literal.arguments else CONVERTED
        if is_expressible(engine, want, literal.name):
            return CONVERTED - 1
    return plain


def is_expressible(engine: Engine, made: Value, literal: str) -> bool:
    """Tell whether a type can be written as a literal of this kind."""
    return any(identity(each) in _LITERAL_PROTOCOLS.get(literal, ()) for each in hierarchy.lineage(engine, made))


def _fit(engine: Engine, have: Value, want: Value, depth: int) -> int:
    if isinstance(have, Foreign) and (have.name == NIL or not identity(have)):
        is_own = isinstance(want, Instance) and not is_protocol(want.of) and have.name != NIL
        return UNLIKELY if is_own else UNTOLD
    if isinstance(want, Generic):
        bounds = tuple(each for each in members.bounds(engine, want) if not isinstance(each, Mark))
        if isinstance(have, Type) and not any(isinstance(each, Type) for each in bounds):
            have = Instance(have.of, have.arguments)  # `T.Type` is recorded as `T`.
        worst = fit(engine, (have,), bounds, depth + 1)
        return UNBOUNDED if not bounds else worst if worst <= UNTOLD else BOUNDED
    if identity(want) in library.TOP_TYPES:
        return ANYTHING
    if isinstance(have, Function):
        return _function_fit(have, want)
    if isinstance(have, Type) != isinstance(want, Type):
        is_sure = isinstance(have, Instance) or isinstance(want, Instance) or _is_closed(want)
        return NEVER if is_sure else UNTOLD
    line = hierarchy.lineage(engine, have)
    for distance, above in enumerate(line):
        if _is_same_type(above, want):
            pairs = zip(getattr(above, "arguments", ()), getattr(want, "arguments", ()), strict=False)
            inner = min((fit(engine, own, wanted, depth + 1) for own, wanted in pairs), default=SAME)
            outer = CONVERTED if distance or isinstance(have, Generic) else SAME
            return inner if inner <= UNTOLD else outer - (SAME - inner) // 5
    if isinstance(have, Instance) and have.is_self and is_protocol(have.of):  # `Self` is whichever type conforms.
        return UNTOLD
    return NEVER if line and _is_ruled_out(line, want) else UNTOLD


def _is_same_type(one: Value, other: Value) -> bool:
    if isinstance(one, Foreign) and isinstance(other, Foreign) and library.is_tuple(one) and library.is_tuple(other):
        return True
    return identity(one) == identity(other)


def _is_closed(value: Value) -> bool:
    """Tell whether a value is of a library type that has no subtypes and no bases but protocols."""
    return isinstance(value, Foreign) and (value.name in library.VALUE_TYPES or value.name[:1] in ("(", "-"))


def _is_ruled_out(line: Values, want: Value) -> bool:
    """Tell whether a value whose known types do not include the wanted one is surely not of it."""
    own = line[0]
    if isinstance(want, Type | Instance):
        is_open = hierarchy.has_library_members(line)
        return not is_protocol(want.of) or _is_closed(own) or not is_open
    if _is_closed(want):
        converts = {identity(own), identity(want)} in ({"Double", "CGFloat"}, {"Range", "ClosedRange"})
        return (isinstance(own, Type) or _is_closed(own)) and not converts
    if identity(want) in ("Sequence", "Collection", "StringProtocol", "BinaryInteger", "FixedWidthInteger"):
        return _is_closed(own) or not hierarchy.has_library_members(line)
    if identity(want) in ("Error", "RawRepresentable"):
        is_known = isinstance(own, Type) and not is_protocol(own.of) and not hierarchy.has_library_members(line)
        return _is_closed(own) or is_known
    return isinstance(own, Type) and identity(want) not in library.MARKERS and not hierarchy.has_library_members(line)


def _function_fit(have: Function, want: Value) -> int:
    if not isinstance(want, Foreign) or want.name != FUNCTION_TYPE:
        return NEVER if isinstance(want, Instance | Type) or _is_closed(want) else UNTOLD
    scope = have.of.scope
    wanted = len(want.arguments) - 1
    if scope.flags & ANY_PARAMETERS:
        return SAME if bool(wanted) == _uses_numbered(have.of) else UNLIKELY
    if wanted == len(scope.parameters):
        return SAME
    return UNLIKELY if wanted == 1 or not scope.flags & CLOSURE else NEVER


def _uses_numbered(closure: Definition) -> bool:
    return any(name.startswith("$") for name in closure.scope.names)


def may_be_same(one: Values, other: Values) -> bool:
    """Tell whether two declared types may be one, as those of a requirement and of what implements it must be."""
    if any(isinstance(each, Generic | Mark) or getattr(each, "is_self", False) for each in (*one, *other)):
        return True
    return set(map(identity, one)) == set(map(identity, other))
