# mypy: ignore-errors
"""How well an argument suits a parameter. Only the order of the scores matters."""

import re

from satori.graph.resolving.values import (
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Type,
    Value,
    Values,
    given,
    substitute,
)
from satori.languages.csharp.declarations import CONVERTS, EXPRESSION_BODY, INTERFACE, INVOKE, VALUE_TYPE
from satori.languages.csharp.expressions import NULL
from satori.languages.csharp.resolving import library
from satori.languages.csharp.resolving.members import Members
from satori.legacy.uses import CALLEE, FUNCTION_TYPE, VALUE

NEVER, UNLIKELY, UNTOLD, AS_OBJECT, PLAUSIBLE, CONVERTED, INFERRED, SAME = 0, 1, 2, 10, 20, 80, 99, 100

_LAST_WORD = re.compile(r"[A-Z][a-z]+$")


class Conversions(Members):
    def fit(self, argument: Values, parameter: Values) -> int:
        have, want = (next((v for v in values if not isinstance(v, Mark)), None) for values in (argument, parameter))
        if have is None or want is None:
            return UNTOLD
        if isinstance(want, Generic):
            return SAME if have == want else self._fit_of_inference(have, want)
        if isinstance(have, Foreign) and not _is_told(have):
            return _fit_of_unnamed(have, want)
        if isinstance(have, Function):
            return self._fit_of_function(have, want)
        if have == Foreign(NULL):
            return _fit_of_null(want)
        if want == Foreign("object"):
            return SAME if have == want else AS_OBJECT
        if isinstance(have, Generic):
            return max((self.fit((each,), parameter) for each in self._bounds(have)), default=UNLIKELY)
        if isinstance(have, Instance | Foreign) and isinstance(want, Instance | Foreign):
            converts = any(isinstance(each, Instance) and each.of.scope.flags & CONVERTS for each in (have, want))
            return self._fit_of_type(have, want) or (UNLIKELY if converts else NEVER)
        return UNTOLD

    def _bounds(self, generic: Generic) -> list[Instance | Foreign]:
        found = self.evaluate(generic.of.scope.generics.get(generic.name), generic.of, generic.of.scope.start, VALUE)
        return [each for each in found if isinstance(each, Instance | Foreign)]

    def _fit_of_inference(self, have: Value, want: Generic) -> int:
        if not _is_told(have):
            return UNTOLD
        if not isinstance(have, Instance | Foreign) or have == Foreign(NULL):
            return INFERRED
        bounds = (each.of for each in self._bounds(want) if isinstance(each, Instance))
        return INFERRED if all(isinstance(have, Instance) and self.is_subtype(have.of, of) for of in bounds) else NEVER

    def _fit_of_type(self, have: Instance | Foreign, want: Instance | Foreign) -> int:
        if isinstance(have, Foreign):
            return self._fit_of_foreign(have, want) if isinstance(want, Foreign) else NEVER
        if isinstance(want, Instance) and have.of is want.of:
            return self._with_arguments(SAME, have.arguments, want.arguments)
        best = NEVER
        for distance, above in enumerate(self.ancestors(have.of)):
            (above, *_), score = (
                substitute((above,), given(have.of, have.arguments)),
                max(CONVERTED - distance, PLAUSIBLE),
            )
            if isinstance(above, Type) and isinstance(want, Instance) and above.of is want.of:
                return self._with_arguments(score, above.arguments, want.arguments)
            if isinstance(above, Foreign) and isinstance(want, Foreign):
                best = max(best, min(score, self._fit_of_foreign(above, want) - 1))
        return best or (PLAUSIBLE if want in (Foreign("Enum"), Foreign("Delegate")) else NEVER)

    def _fit_of_foreign(self, have: Foreign, want: Foreign) -> int:
        own, other = have.name, want.name
        if own == other and len(have.arguments) == len(want.arguments):
            return self._with_arguments(SAME, have.arguments, want.arguments)
        if own.endswith("?") and other in library.VALUE_TYPES:
            return NEVER
        if (plain := other.rstrip("?")) in (wider := (own.rstrip("?"), *library.WIDENINGS.get(own.rstrip("?"), ()))):
            return CONVERTED - 2 * wider.index(plain) - other.endswith("?") if not want.arguments else PLAUSIBLE
        if other in library.SEQUENCES and (have.arguments or own == "string"):
            score = CONVERTED - library.SEQUENCES.index(other) - (not want.arguments)
            if own in library.SEQUENCES and library.SEQUENCES.index(own) > library.SEQUENCES.index(other):
                return NEVER
            if own == "string" and other not in ("IEnumerable", "ReadOnlySpan"):
                return NEVER
            held = have.arguments if len(want.arguments) > 1 else (library.element(have),)
            return self._with_arguments(score, held, want.arguments)
        if own == "int" and other in library.WIDENINGS and other not in ("char", "DateTime"):
            return UNLIKELY  # A constant converts to any integer type that holds it.
        if own == "object" or plain in library.SEALED:
            return NEVER
        alike = (word := _LAST_WORD.search(own)) is not None and other.endswith(word[0])
        return PLAUSIBLE if alike else NEVER if own in library.SEALED and not other.startswith("I") else UNLIKELY

    def _with_arguments(self, score: int, have: tuple[Values, ...], want: tuple[Values, ...]) -> int:
        fits = [self.fit(own, other) for own, other in zip(have, want, strict=False)]
        return NEVER if not all(fits) else score if all(each == SAME for each in fits) else score - 1

    def _fit_of_function(self, function: Function, want: Value) -> int:
        if (shape := self.delegate_shape(want)) is not None:
            return CONVERTED if function.of.scope.name else self._fit_of_lambda(function, shape)
        return UNLIKELY if isinstance(want, Foreign) and want.name not in library.SEALED else NEVER

    def _fit_of_lambda(self, function: Function, shape: tuple[Values, ...]) -> int:
        scope = function.of.scope
        if scope.extra is not None and len(scope.extra) != len(shape) - 1:
            return NEVER
        # With parameters, what its body gives would depend on the choice that is being made.
        gives = bool(scope.results) and (bool(scope.extra) or library.VOID[0] not in self.returned(function))
        if gives != (shape[0] == library.VOID):
            return CONVERTED
        return PLAUSIBLE if gives and scope.flags & EXPRESSION_BODY else UNLIKELY

    def delegate_shape(self, value: Value) -> tuple[Values, ...] | None:
        """Its result, then its parameters."""
        if isinstance(value, Foreign):
            return value.arguments if value.name == FUNCTION_TYPE else None
        if not isinstance(value, Instance) or value.of.scope.flags & INTERFACE:
            return None
        for invoke in self.find_member(value, INVOKE, CALLEE) or ():
            if isinstance(invoke, Function) and not invoke.of.scope.name:
                return self.returned(invoke), *(
                    self.parameter(invoke, at) for at in range(len(invoke.of.scope.parameters))
                )
        return None


def _is_told(value: Value) -> bool:
    return not isinstance(value, Foreign) or (bool(value.name) and value.owner is None)


def _fit_of_unnamed(have: Foreign, want: Value) -> int:
    """It comes from outside the repository. `Colour.Red` and `Guid.Empty` are likely of the type that has them."""
    if isinstance(want, Instance):
        return UNLIKELY if want.of.scope.flags & CONVERTS else NEVER
    owner = have.owner.name if have.owner else ""
    return PLAUSIBLE if isinstance(want, Foreign) and want.name == owner and have.name[:1].isupper() else UNTOLD


def _fit_of_null(want: Value) -> int:
    if isinstance(want, Foreign):
        return NEVER if want.name in library.VALUE_TYPES else AS_OBJECT if want.name == "object" else PLAUSIBLE
    return UNLIKELY if isinstance(want, Instance) and want.of.scope.flags & VALUE_TYPE else PLAUSIBLE
