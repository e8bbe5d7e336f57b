"""Says how well an argument suits a parameter, by C#'s implicit conversions. A higher score is a closer match."""

import re

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.uses import CALLEE
from satori.graph.resolving import calls, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, SPREAD, UNLIKELY, UNTOLD
from satori.graph.resolving.values import (
    Foreign,
    Function,
    Generic,
    Instance,
    Type,
    Value,
    Values,
    first_value,
    given,
    substitute,
    union,
)
from satori.languages.csharp import library
from satori.languages.csharp.library import OBJECT, SEALED, SEQUENCES, VALUE_TYPES, VOID, WIDENINGS
from satori.languages.csharp.terms import (
    ANY_PARAMETERS,
    ARRAY,
    COLLECTION,
    CONVERTS,
    EXPRESSION_BODY,
    INTERFACE,
    INVOKE,
    NULL,
    VALUE_TYPE,
)

# Further steps on the engine's scale.
AS_OBJECT = 10
PLAUSIBLE = 20
INFERRED = SAME - 1  # The parameter's type is inferred from the argument.

_NULL = Foreign(NULL)
_IMPLICIT_BASES = (Foreign("Enum"), Foreign("Delegate"))
_LAST_WORD = re.compile(r"[A-Z][a-z]+$")


def fit(engine: Engine, argument: Values, parameter: Values) -> int:
    have, want = first_value(argument), first_value(parameter)
    if have is None or want is None:
        return UNTOLD
    if isinstance(have, Foreign) and have.name == COLLECTION:
        return _fit_of_collection(engine, have, want)
    if isinstance(want, Generic):
        return SAME if have == want else _fit_of_inference(engine, have, want)
    if isinstance(have, Foreign) and _is_untyped(have):
        return _fit_of_untyped(have, want)
    if isinstance(have, Function):
        return _fit_of_function(engine, have, want)
    if have == _NULL:
        return _fit_of_null(want)
    if want == OBJECT:
        return SAME if have == want else AS_OBJECT
    if isinstance(have, Generic):
        bounds = (each for each in members.bounds(engine, have) if isinstance(each, Instance | Foreign))
        return max((fit(engine, (bound,), parameter) for bound in bounds), default=UNLIKELY)
    if not isinstance(have, Instance | Foreign) or not isinstance(want, Instance | Foreign):
        return UNTOLD
    score = _fit_of_type(engine, have, want)
    return UNLIKELY if score == NEVER and (_converts(have) or _converts(want)) else score


def _converts(value: Value) -> bool:
    return isinstance(value, Instance) and bool(value.of.scope.flags & CONVERTS)


def _is_untyped(value: Foreign) -> bool:
    """Tell whether all that is known of a value's type is that it comes from outside the repository."""
    return not value.name or value.owner is not None


def _fit_of_untyped(have: Foreign, want: Value) -> int:
    """Take `Colour.Red` and `Guid.Empty` to be of the type that has them."""
    if isinstance(want, Instance):
        return UNLIKELY if _converts(want) else NEVER
    owner = have.owner.name if have.owner else ""
    return PLAUSIBLE if isinstance(want, Foreign) and want.name == owner and have.name[:1].isupper() else UNTOLD


def _fit_of_null(want: Value) -> int:
    if isinstance(want, Foreign):
        if want.name in VALUE_TYPES:
            return NEVER
        return AS_OBJECT if want.name == "object" else PLAUSIBLE
    return UNLIKELY if isinstance(want, Instance) and want.of.scope.flags & VALUE_TYPE else PLAUSIBLE


def _fit_of_collection(engine: Engine, have: Foreign, want: Value) -> int:
    """Score a collection expression by its first element, and then by its target: a span is the best."""
    if isinstance(want, Instance):
        return PLAUSIBLE if members.ancestors(engine, want.of) else UNLIKELY
    if not isinstance(want, Foreign) or want == OBJECT or (want.name in SEALED and want.name != ARRAY):
        return NEVER
    if not want.arguments:
        return UNLIKELY
    of_element = fit(engine, have.arguments[0], library.element(want)) if have.arguments else SAME
    if of_element <= UNTOLD:
        return of_element
    order = ("ReadOnlySpan", "Span", "" if want.name in SEQUENCES else want.name, *SEQUENCES)
    return (CONVERTED if of_element >= INFERRED else SPREAD) - order.index(want.name)


def _fit_of_inference(engine: Engine, have: Value, want: Generic) -> int:
    """Let a type parameter take anything that is within its bounds."""
    if isinstance(have, Foreign) and _is_untyped(have):
        return UNTOLD
    if not isinstance(have, Instance | Foreign) or have == _NULL:
        return INFERRED
    bounds = (each.of for each in members.bounds(engine, want) if isinstance(each, Instance))
    is_within = all(isinstance(have, Instance) and members.is_subtype(engine, have.of, bound) for bound in bounds)
    return INFERRED if is_within else NEVER


def _fit_of_type(engine: Engine, have: Instance | Foreign, want: Instance | Foreign) -> int:
    """Score a value as its own type or as an ancestor. The nearer ancestor is the better."""
    if isinstance(have, Foreign):
        return _fit_of_foreign(engine, have, want) if isinstance(want, Foreign) else NEVER
    if isinstance(want, Instance) and have.of is want.of:
        return _with_arguments(engine, SAME, have.arguments, want.arguments)
    known = given(have.of, have.arguments)
    best = NEVER
    for distance, ancestor in enumerate(members.ancestors(engine, have.of)):
        above = substitute((ancestor,), known)[0]
        score = max(CONVERTED - distance, PLAUSIBLE)
        if isinstance(above, Type) and isinstance(want, Instance) and above.of is want.of:
            return _with_arguments(engine, score, above.arguments, want.arguments)
        if isinstance(above, Foreign) and isinstance(want, Foreign):
            best = max(best, min(score, _fit_of_foreign(engine, above, want) - 1))
    return PLAUSIBLE if best == NEVER and want in _IMPLICIT_BASES else best


def _fit_of_foreign(engine: Engine, have: Foreign, want: Foreign) -> int:
    """Score one type from outside the repository as another, of which little more than the names is known."""
    if have.name == want.name and len(have.arguments) == len(want.arguments):
        return _with_arguments(engine, SAME, have.arguments, want.arguments)
    if have.name.endswith("?") and want.name in VALUE_TYPES:
        return NEVER
    own, wanted = have.name.rstrip("?"), want.name.rstrip("?")
    wider = (own, *WIDENINGS.get(own, ()))
    if wanted in wider:
        if want.arguments:
            return PLAUSIBLE
        score = CONVERTED - 2 * wider.index(wanted)
        return score - 1 if want.name.endswith("?") else score
    if want.name in SEQUENCES and (have.arguments or have.name == "string"):
        return _fit_of_sequence(engine, have, want)
    if have.name == "int" and want.name in WIDENINGS and want.name not in ("char", "DateTime"):
        return UNLIKELY  # A constant converts to any integer type that holds it.
    if have.name == "object" or wanted in SEALED:
        return NEVER
    word = _LAST_WORD.search(have.name)
    if word and want.name.endswith(word[0]):
        return PLAUSIBLE  # A `MemoryStream` is likely to be a `Stream`.
    return NEVER if have.name in SEALED and not want.name.startswith("I") else UNLIKELY


def _fit_of_sequence(engine: Engine, have: Foreign, want: Foreign) -> int:
    generality = SEQUENCES.index(want.name)
    if have.name in SEQUENCES and SEQUENCES.index(have.name) > generality:
        return NEVER
    if have.name == "string" and want.name not in ("IEnumerable", "ReadOnlySpan"):
        return NEVER
    score = CONVERTED - generality
    if not want.arguments:
        return score - 1
    held = have.arguments if len(want.arguments) > 1 else (library.element(have),)
    return _with_arguments(engine, score, held, want.arguments)


def _with_arguments(engine: Engine, score: int, have: tuple[Values, ...], want: tuple[Values, ...]) -> int:
    """Lower the score of a generic type unless its type arguments are the same."""
    fits = [fit(engine, own, other) for own, other in zip(have, want, strict=False)]
    if NEVER in fits:
        return NEVER
    return score if all(each == SAME for each in fits) else score - 1


def _fit_of_function(engine: Engine, function: Function, want: Value) -> int:
    """Score a method group or a lambda as a delegate."""
    delegate = delegate_signature(engine, want)
    if delegate is None:
        return UNLIKELY if isinstance(want, Foreign) and want.name not in SEALED else NEVER
    scope = function.of.scope
    if scope.name:
        return CONVERTED
    if not scope.flags & ANY_PARAMETERS and len(scope.parameters) != len(delegate) - 1:
        return NEVER
    # With parameters, what a lambda's body gives would depend on the choice that is being made.
    has_result = bool(scope.results) and (bool(scope.parameters) or VOID not in calls.returned(engine, function))
    wants_result = delegate[0] != (VOID,)
    if has_result == wants_result:
        return CONVERTED
    return PLAUSIBLE if has_result and scope.flags & EXPRESSION_BODY else UNLIKELY


def delegate_signature(engine: Engine, value: Value) -> tuple[Values, ...] | None:
    """Return the result and then the parameters of a delegate, and None for any other value."""
    if isinstance(value, Foreign):
        return value.arguments if value.name == FUNCTION_TYPE else None
    if not isinstance(value, Instance) or value.of.scope.flags & INTERFACE:
        return None
    for invoke in engine.policy.find_member(value, INVOKE, CALLEE) or ():
        if isinstance(invoke, Function) and not invoke.of.scope.name:
            parameters = (overloads.parameter(engine, invoke, at) for at in range(len(invoke.of.scope.parameters)))
            return calls.returned(engine, invoke), *parameters
    return None


def delegate_parameter(engine: Engine, delegates: Values, position: int) -> Values:
    """Return the parameter at a position of each delegate among some values."""
    signatures = (delegate_signature(engine, value) or () for value in delegates)
    return union(signature[position + 1] for signature in signatures if position + 1 < len(signature))
