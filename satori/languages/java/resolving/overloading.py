# mypy: ignore-errors
"""Chooses among overloads as the language does: by phase of conversion, and then the most specific."""

from collections.abc import Hashable
from enum import IntEnum
from typing import NamedTuple

from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving.values import GUESSED, Foreign, Function, Instance, Value, Values
from satori.languages.java.resolving.hierarchy import Class, same_class
from satori.languages.java.resolving.packages import package_of
from satori.languages.java.resolving.platform import BOXES, NUMBERS, OBJECT, STRING, UNBOXED, VOID, platform_types
from satori.languages.java.resolving.signatures import Signature, Signatures
from satori.languages.java.terms import ARRAY, LEAVES_PACKAGE, NULL, PRIVATE
from satori.legacy import overloads
from satori.legacy.uses import FUNCTION_TYPE

_MAX_COMPARED = 64  # Every pair of them is.
_WITHOUT_SUBTYPES = frozenset((*BOXES, *UNBOXED, ARRAY, STRING.name, "Class"))


class Fit(IntEnum):
    """How an argument can be passed. The worst of a call's arguments decides, and the lowest is chosen."""

    DIRECTLY = 0
    BOXED = 1
    SPREAD = 2
    UNLIKELY = 3  # It would take a base that is not listed, or a rare way of writing.
    NEVER = 4


class _Candidate(NamedTuple):
    function: Function
    fit: Fit
    parameters: list[Values]  # One for each argument.


class Overloading(Signatures):
    def overload(self, callees: Values, arguments: list[Values], source: ParsedFile) -> Values:
        """What is left of the callees, for these arguments in that file."""
        if (exact := self._exact_match(callees, arguments)) and is_accessible(exact.of, source):
            return (exact, GUESSED) if GUESSED in callees else (exact,)
        functions = [callee for callee in callees if isinstance(callee, Function)]
        others = tuple(callee for callee in callees if not isinstance(callee, Function))
        suited = [function for function in functions if overloads.takes(function, len(arguments))]
        suited = [function for function in suited if is_accessible(function.of, source)] or suited
        candidates = [self._candidate(function, arguments) for function in suited]
        best = min((candidate.fit for candidate in candidates), default=Fit.NEVER)
        if best == Fit.NEVER:
            return others if any(isinstance(other, Foreign) for other in others) else (*suited, GUESSED)
        unknown = [self._is_unknown(argument) for argument in arguments]
        left = [candidate for candidate in candidates if candidate.fit == best][:_MAX_COMPARED]
        left = [one for one in left if not any(self._beats(other, one, unknown) for other in left if other is not one)]
        is_guess = len(suited) > 1 and (best == Fit.UNLIKELY or any(unknown) or any(map(_is_unlisted, arguments)))
        marks = (GUESSED,) if is_guess or GUESSED in others else ()
        return *(candidate.function for candidate in left), *marks

    def _exact_match(self, callees: Values, arguments: list[Values]) -> Function | None:
        """None is more specific, so a visitor's hundreds of overloads need not be weighed at each call."""
        if not all(map(self.class_of, arguments)):
            return None
        indexes = self.once(self._by_erasure, callees)
        return indexes[0].get(tuple(map(self.erased, arguments))) if indexes else None

    def _by_erasure(self, callees: Values) -> tuple[dict[Hashable, Function | None]]:
        index: dict[Hashable, Function | None] = {}
        for callee in callees:
            if isinstance(callee, Function):
                erasure = self.erasure(callee)
                index[erasure] = None if erasure in index else callee
        return (index,)

    def is_applicable(self, callee: Value, arguments: list[Values]) -> bool:
        if not isinstance(callee, Function) or not overloads.takes(callee, len(arguments)):
            return False
        return self._candidate(callee, arguments).fit != Fit.NEVER

    def _is_unknown(self, argument: Values) -> bool:
        return self.class_of(argument) in (None, Foreign()) and not _lambda_in(argument)

    def _candidate(self, function: Function, arguments: list[Values]) -> _Candidate:
        signature = self.signature(function)
        parameters = [signature.parameter(at) for at in range(len(arguments))]
        if signature.variadic and len(arguments) == len(signature.parameters) and not self._is_unknown(arguments[-1]):
            whole: list[Values] = [*parameters[:-1], (Foreign(ARRAY, (parameters[-1],)),)]
            if (fit := max(map(self.passing, arguments, whole))) < Fit.SPREAD:
                return _Candidate(function, fit, whole)
        least = Fit.SPREAD if signature.variadic else Fit.DIRECTLY
        return _Candidate(function, max([least, *map(self.passing, arguments, parameters)]), parameters)

    def _beats(self, one: _Candidate, other: _Candidate, unknown: list[bool]) -> bool:
        return self._is_as_specific(one, other, unknown) and not self._is_as_specific(other, one, unknown)

    def _is_as_specific(self, one: _Candidate, other: _Candidate, unknown: list[bool]) -> bool:
        """Where an argument's type is unknown, a narrower parameter may well not take it."""
        for own, theirs, is_unknown in zip(one.parameters, other.parameters, unknown, strict=True):
            if self.passing(own, theirs) != Fit.DIRECTLY or (is_unknown and self.passing(theirs, own) != Fit.DIRECTLY):
                return False
        return True

    def passing(self, argument: Values, parameter: Values) -> Fit:
        have, want = self.class_of(argument), self.class_of(parameter) or OBJECT
        if (written := _lambda_in(argument)) or have == Foreign(FUNCTION_TYPE):
            return self._passing_function(written, want)
        if have is None or have == Foreign():  # Few functions are handed on as plain values.
            is_foreign_to_it = have is not None and isinstance(want, Instance)
            return Fit.NEVER if is_foreign_to_it else Fit.UNLIKELY if self.function_type((want,)) else Fit.DIRECTLY
        if isinstance(have, Instance):
            return self._passing_object(have, want)
        if have.name == NULL:
            return Fit.NEVER if isinstance(want, Foreign) and want.name in BOXES else Fit.DIRECTLY
        return self._passing_foreign(have, want) if isinstance(want, Foreign) else Fit.NEVER

    def _passing_foreign(self, have: Foreign, want: Foreign) -> Fit:
        if want.name in BOXES:
            if have.name in UNBOXED:
                return Fit.BOXED if _widens(UNBOXED[have.name], want.name) else Fit.NEVER
            return Fit.DIRECTLY if _widens(have.name, want.name) else Fit.NEVER
        if have.name in BOXES:
            return Fit.BOXED if self.seen_as(Foreign(BOXES[have.name]), want) else Fit.NEVER
        if have.name == want.name == ARRAY:
            elements = [self.class_of(array.arguments[0]) or OBJECT for array in (have, want)]
            if any(isinstance(element, Foreign) and element.name in BOXES for element in elements):
                return Fit.DIRECTLY if same_class(*elements) else Fit.NEVER
            return self.passing(have.arguments[0], want.arguments[0])
        return self._passing_object(have, want)

    def _passing_object(self, have: Class, want: Class) -> Fit:
        if self.seen_as(have, want):
            return Fit.DIRECTLY
        if isinstance(want, Instance) or want.name in _WITHOUT_SUBTYPES:
            return Fit.NEVER
        outside = [above.name for above in self.supertypes(have)[:-1] if isinstance(above, Foreign)]
        if not outside or outside[0] in _WITHOUT_SUBTYPES:
            return Fit.NEVER
        # By convention a type is named for its base, as `FileInputStream` is.
        is_named_for_it = any(name.endswith(want.name) and name not in platform_types() for name in outside)
        return Fit.DIRECTLY if is_named_for_it else Fit.UNLIKELY

    def _passing_function(self, written: Definition | None, want: Class) -> Fit:
        """A lambda, or with none a method reference."""
        signature = self.function_type((want,))
        if signature is None:
            may_be_functional = isinstance(want, Foreign) and want.name not in (*platform_types(), *_WITHOUT_SUBTYPES)
            return Fit.UNLIKELY if may_be_functional or isinstance(want, Instance) else Fit.NEVER
        return Fit.DIRECTLY if written is None else self._passing_lambda(written, signature)

    def _passing_lambda(self, written: Definition, signature: Signature) -> Fit:
        scope, is_void = written.scope, signature.result == (VOID,)
        if len(scope.parameters) != len(signature.parameters):
            return Fit.NEVER
        if scope.parameters and scope.results:  # Its result depends on its parameters, and they on this choice.
            return Fit.DIRECTLY
        result = self.returned(Function(written)) if scope.results else (VOID,)
        if self._is_unknown(result):
            return Fit.DIRECTLY
        return Fit.DIRECTLY if (VOID in result) == is_void else Fit.UNLIKELY


def _lambda_in(argument: Values) -> Definition | None:
    return next((value.of for value in argument if isinstance(value, Function)), None)


def _is_unlisted(argument: Values) -> bool:
    names = (value.name for value in argument if isinstance(value, Foreign))
    return any(name[:1].isupper() and name not in platform_types() for name in names)


def _widens(have: str, want: str) -> bool:
    if have not in NUMBERS or want not in NUMBERS or want in ("char", "byte"):
        return have == want
    return NUMBERS.index(have) <= NUMBERS.index(want)


def is_accessible(method: Definition, source: ParsedFile) -> bool:
    if method.scope.flags & PRIVATE:
        return method.source is source
    return bool(method.scope.flags & LEAVES_PACKAGE) or package_of(method.source) == package_of(source)
