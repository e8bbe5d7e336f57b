"""Compares types: how well an argument suits a parameter, and which type several branches have in common."""

from satori.extract.expressions import FUNCTION_TYPE, TUPLE
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, UNLIKELY, UNTOLD
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Type,
    Value,
    Values,
    first_value,
    given,
    is_known,
    substitute,
)
from satori.languages.scala import hierarchy
from satori.languages.scala.library_types import ANCESTRY, NUMBERS, scala_name
from satori.languages.scala.terms import SPREAD

TOP = ("Any", "AnyRef", "Matchable")
_BOTTOM = ("Nothing", "Null")
_VALUES = (*NUMBERS, "Boolean", "Unit")
_KNOWN = frozenset((*ANCESTRY, *_VALUES, *TOP, TUPLE, FUNCTION_TYPE, "BigInt", "BigDecimal", "Class"))


def typed_parts(engine: Engine, values: Values) -> list[Value]:
    """Return the parts of a value's type that are known."""
    found = hierarchy.classes(engine, values)
    return [
        each for each in found if isinstance(each, Instance | Function) or (type(each) is Foreign and _is_type(each))
    ]


def _is_type(value: Foreign) -> bool:
    return value.owner is None and value.name not in ("", SPREAD)


def is_familiar(value: Foreign) -> bool:
    return scala_name(value) in _KNOWN


def fit(engine: Engine, argument: Values, parameter: Values) -> int:
    """A subtype fits as well as the type itself. So does what is not known, since it rules nothing out."""
    haves, wants = typed_parts(engine, argument), typed_parts(engine, parameter)
    if not wants:
        return SAME
    if not haves:
        is_variable = type(first_value(argument)) is Generic
        is_top = type(wants[0]) is Foreign and scala_name(wants[0]) in TOP
        return UNLIKELY if is_variable and not is_top else SAME
    return min(max(_fit(engine, have, want) for have in haves) for want in wants)


def _fit(engine: Engine, have: Value, want: Value) -> int:
    own = scala_name(have) if type(have) is Foreign else ""
    wanted = scala_name(want) if type(want) is Foreign else ""
    if wanted == "AnyRef" and own in (*_VALUES, "Any"):
        return NEVER
    if wanted in TOP or own == "Nothing" or (own == "Null" and wanted not in _VALUES):
        return SAME
    if type(have) is Function:
        return _fit_of_lambda(have, want, wanted)
    if type(want) is Instance:
        if type(have) is not Instance:
            return UNLIKELY if own == FUNCTION_TYPE else NEVER
        return SAME if members.is_subtype(engine, have.of, want.of) else NEVER
    if type(want) is not Foreign:
        return SAME
    if type(have) is Instance:
        above = (each for each in members.ancestors(engine, have.of) if type(each) is Foreign)
        return max((_fit(engine, Foreign(each.name), want) for each in above), default=NEVER)
    if wanted in ANCESTRY.get(own, (own,)):
        return _fit_of_arguments(engine, have, want) if type(have) is Foreign else SAME
    if own in NUMBERS and wanted in NUMBERS:
        return CONVERTED if NUMBERS.index(own) < NUMBERS.index(wanted) else NEVER
    if own in ("String", "Array") and wanted in ANCESTRY["Seq"]:
        return UNLIKELY
    return NEVER if own in _KNOWN or wanted in (*_VALUES, "String") else UNTOLD


def _fit_of_lambda(have: Function, want: Value, wanted: str) -> int:
    """A lambda may also stand for a type with one abstract method."""
    if type(want) is not Foreign or wanted != FUNCTION_TYPE:
        return NEVER if wanted in _KNOWN else UNLIKELY
    scope = have.of.scope
    return SAME if scope.required < 0 or len(scope.parameters) == len(want.arguments) - 1 else UNLIKELY


def _fit_of_arguments(engine: Engine, have: Foreign, want: Foreign) -> int:
    if len(have.arguments) != len(want.arguments):
        return NEVER if have.name == TUPLE == want.name else SAME
    pairs = list(zip(have.arguments, want.arguments, strict=True))[: 1 if have.name == FUNCTION_TYPE else None]
    return UNLIKELY if any(fit(engine, own, theirs) == NEVER for own, theirs in pairs) else SAME


def common_type(engine: Engine, options: list[Values]) -> Values:
    """Return the nearest type that all the options have. If one is not known, then neither is that."""
    left = [values for values in dict.fromkeys(options) if values and not _is_bottom(values)]
    if len(left) < 2:
        return left[0] if left else next(iter(options), NOT_KNOWN)
    if not all(map(is_known, left)):
        return NOT_KNOWN
    firsts = [next(iter(typed_parts(engine, values)), None) for values in left]
    foreign = [each for each in firsts if type(each) is Foreign]
    if len(foreign) == len(firsts):
        return _common_foreign(engine, foreign)
    own = [each for each in firsts if type(each) is Instance]
    if len(own) < len(firsts):
        return NOT_KNOWN
    above = substitute(members.ancestors(engine, own[0].of)[:11], given(own[0].of, own[0].arguments))
    found: list[Instance] = []
    for each in (Type(own[0].of, own[0].arguments), *above):
        is_shared = type(each) is Type and all(members.is_subtype(engine, other.of, each.of) for other in own)
        if is_shared and type(each) is Type and not any(members.is_subtype(engine, it.of, each.of) for it in found):
            found.append(Instance(each.of, each.arguments))
    return tuple(found) or NOT_KNOWN


def _is_bottom(values: Values) -> bool:
    return type(values[0]) is Foreign and values[0].name in _BOTTOM


def _common_foreign(engine: Engine, options: list[Foreign]) -> Values:
    lines = [ANCESTRY.get(scala_name(each), (scala_name(each),)) for each in options]
    name = next((name for name in lines[0] if all(name in line for line in lines)), None)
    if name is None:
        return (Foreign("Any"),)
    written = [each.arguments for each in options if each.arguments]
    if len(set(map(len, written))) > 1:
        return (Foreign(name),)
    return (Foreign(name, tuple(common_type(engine, list(column)) for column in zip(*written, strict=True))),)
