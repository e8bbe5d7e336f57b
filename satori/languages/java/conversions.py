"""Says how well an argument fits a parameter, by the phases in which Java looks for an overload.

SAME covers subtyping and the widening of numbers, and CONVERTED covers boxing. UNLIKELY means that it would take a base
that is not listed, or a rare way of writing.
"""

from satori.extract.expressions import FUNCTION_TYPE
from satori.graph.files import Definition
from satori.graph.resolving import calls
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, UNLIKELY
from satori.graph.resolving.values import Foreign, Function, Instance, Values
from satori.languages.java.hierarchy import SOME_FOREIGN, Class, class_of, same_class, seen_as, supertypes
from satori.languages.java.platform import BOXES, NUMBERS, OBJECT, STRING, UNBOXED, VOID, platform_types
from satori.languages.java.signatures import function_type
from satori.languages.java.terms import ARRAY, NULL

METHOD_REFERENCE = Foreign(FUNCTION_TYPE)  # The value of any method reference.

_WITHOUT_SUBTYPES = frozenset((*BOXES, *UNBOXED, ARRAY, STRING.name, "Class"))


def fit(engine: Engine, argument: Values, parameter: Values) -> int:
    have = class_of(engine, argument)
    want = class_of(engine, parameter) or OBJECT
    written = _lambda_in(argument)
    if written or have == METHOD_REFERENCE:
        return _function_fit(engine, written, want)
    if have == SOME_FOREIGN and isinstance(want, Instance):
        return NEVER
    if have is None or have == SOME_FOREIGN:  # Few functions are handed on as plain values.
        return UNLIKELY if function_type(engine, (want,)) else SAME
    if isinstance(have, Instance):
        return _object_fit(engine, have, want)
    if have.name == NULL:
        return NEVER if _is_primitive(want) else SAME
    return _foreign_fit(engine, have, want) if isinstance(want, Foreign) else NEVER


def is_unknown(engine: Engine, argument: Values) -> bool:
    """Tell whether an argument is neither of a known class nor a lambda."""
    return class_of(engine, argument) in (None, SOME_FOREIGN) and not _lambda_in(argument)


def _foreign_fit(engine: Engine, have: Foreign, want: Foreign) -> int:
    if _is_primitive(want):
        if have.name in UNBOXED:
            return CONVERTED if _widens(UNBOXED[have.name], want.name) else NEVER
        return SAME if _widens(have.name, want.name) else NEVER
    if _is_primitive(have):
        return CONVERTED if seen_as(engine, Foreign(BOXES[have.name]), want) else NEVER
    if have.name == want.name == ARRAY:
        elements = [class_of(engine, array.arguments[0]) or OBJECT for array in (have, want)]
        if any(map(_is_primitive, elements)):
            return SAME if same_class(*elements) else NEVER
        return fit(engine, have.arguments[0], want.arguments[0])
    return _object_fit(engine, have, want)


def _object_fit(engine: Engine, have: Class, want: Class) -> int:
    if seen_as(engine, have, want):
        return SAME
    if isinstance(want, Instance) or want.name in _WITHOUT_SUBTYPES:
        return NEVER
    outside = [above.name for above in supertypes(engine, have)[:-1] if isinstance(above, Foreign)]
    if not outside or outside[0] in _WITHOUT_SUBTYPES:
        return NEVER
    # By convention a type is named for its base, as `FileInputStream` is.
    is_named_for_it = any(name.endswith(want.name) and name not in platform_types() for name in outside)
    return SAME if is_named_for_it else UNLIKELY


def _function_fit(engine: Engine, written: Definition | None, want: Class) -> int:
    """Return the fit of a lambda, or of a method reference if no lambda is written."""
    signature = function_type(engine, (want,))
    if signature is None:
        is_ruled_out = isinstance(want, Foreign) and (want.name in platform_types() or want.name in _WITHOUT_SUBTYPES)
        return NEVER if is_ruled_out else UNLIKELY
    if written is None:
        return SAME
    scope = written.scope
    if len(scope.parameters) != len(signature.parameters):
        return NEVER
    if scope.parameters and scope.results:  # Its result depends on its parameters, and they on this choice.
        return SAME
    result = calls.returned(engine, Function(written)) if scope.results else (VOID,)
    wants_void = signature.result == (VOID,)
    return SAME if is_unknown(engine, result) or (VOID in result) == wants_void else UNLIKELY


def _lambda_in(argument: Values) -> Definition | None:
    for value in argument:
        if type(value) is Function:
            return value.of
    return None


def _is_primitive(value: Class) -> bool:
    return isinstance(value, Foreign) and value.name in BOXES


def _widens(have: str, want: str) -> bool:
    if have not in NUMBERS or want not in NUMBERS or want in ("char", "byte"):
        return have == want
    return NUMBERS.index(have) <= NUMBERS.index(want)
