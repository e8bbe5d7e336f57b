# mypy: ignore-errors
"""Infers a call's type arguments, and from them its result and the parameters of its lambdas."""

from satori.graph.files import Definition, Site
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Slot,
    Type,
    Value,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.java.resolving.callees import Callees
from satori.languages.java.resolving.signatures import Signature
from satori.languages.java.terms import ARRAY, METHOD_REFERENCE, NULL
from satori.legacy.uses import CALLEE, DEFINITION, MEMBER, TYPE, VALUE, Expression, Use


class Inference(Callees):
    def call(self, callee: Value, site: Site) -> Values:
        if isinstance(callee, Slot):
            return self.member(callee.receiver, callee.vertex.name, VALUE) if callee.receiver else NOT_KNOWN
        if isinstance(callee, Function) and not callee.of.scope.generics:
            return self.returned(callee)
        signature = self.signature_of(callee, len(site.arguments or ()), site.where)
        return self._result(signature, site, ()) if signature else super().call(callee, site)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        """A method of which nothing is known may hand back what it, or its owner, was given."""
        given = [(callee.owner or callee,), *(self.argument(site, at) for at in range(len(site.arguments or ())))]
        return NOT_KNOWN if any(map(_may_hold_ours, given)) else EXTERNAL

    def _result(self, signature: Signature, site: Site, expected: Values) -> Values:
        if not _mentions(signature.result, signature.variables):
            return signature.result or NOT_KNOWN
        known = self._infer(signature, site, range(len(site.arguments or ())), expected)
        return self._settle(signature.result, signature, known) or NOT_KNOWN

    def expected(self, site: Site, position: int, around: Values) -> Values:
        """A value of the type that a call takes at that position, given what is expected of the call."""
        callees, arguments = self.callees(site), site.arguments or []
        if site.kind == Use.NEW:
            callees = union(self.constructors(made, site) for made in callees if isinstance(made, Type))
        # Later lambdas and calls may in turn be waiting for this one.
        ready = [at for at, written in enumerate(arguments) if at < position or not _is_contextual(written)]
        for callee in callees:
            if signature := self.signature_of(callee, len(arguments), site.where):
                wanted = signature.parameter(position)
                if _mentions(wanted, signature.variables):
                    return self._settle(wanted, signature, self._infer(signature, site, ready, around))
                return wanted
        return NOT_KNOWN

    def _infer(self, signature: Signature, site: Site, positions: range | list[int], expected: Values) -> Known:
        known: Known = {}
        for at in positions:
            wanted, written = signature.parameter(at), (site.arguments or [])[at]
            if not _mentions(wanted, tuple(variable for variable in signature.variables if variable not in known)):
                continue
            if _is_function(written):
                self.unify(signature.result, expected, known)
                self._infer_from_function(written, wanted, signature, site, known)
                continue
            have = self._in_context(written, site, self._settle(wanted, signature, known))
            is_last = signature.variadic and at == len(signature.parameters) - 1
            is_spread = is_last and any(isinstance(value, Foreign) and value.name == ARRAY for value in have)
            self.unify(wanted, self.item(have[0]) if is_spread else have, known)
        self.unify(signature.result, expected, known)
        return known

    def _in_context(self, written: Expression, site: Site, expected: Values) -> Values:
        """`toList()` takes its type from where it stands."""
        have = self.evaluate(written, site.where, site.at, VALUE)
        inner = site.source.call_ending(written) if isinstance(written, int) else None
        if inner is None or not _has_gaps(have):
            return have
        return self.once(self._result_as, inner, expected) or have

    def _result_as(self, site: Site, expected: Values) -> Values:
        signatures = (self.signature_of(callee, len(site.arguments or ()), site.where) for callee in self.callees(site))
        return union(self._result(signature, site, expected) for signature in signatures if signature)

    def _infer_from_function(
        self, written: Expression, wanted: Values, signature: Signature, site: Site, known: Known
    ) -> None:
        if (function := self.function_type(wanted)) is None or not _mentions(function.result, signature.variables):
            return
        if written[0] == DEFINITION:
            result = self._lambda_result(site.source.definition(written[1]))
        else:
            parameters = tuple(self._settle(parameter, signature, known) for parameter in function.parameters)
            result = self._reference_result(written[1], site, parameters)
        self.unify(function.result, result, known)

    def _lambda_result(self, written: Definition) -> Values:
        results = (self.evaluate(result, written, at, VALUE) for at, result in written.scope.results)
        return next((values for values in results if is_known(values) and Foreign(NULL) not in values), NOT_KNOWN)

    def _reference_result(self, written: Expression, site: Site, parameters: tuple[Values, ...]) -> Values:
        if written[0] != MEMBER:
            return self.instances(self.evaluate(written, site.where, site.at, TYPE))
        callee = next(iter(self.referenced(written, site, parameters)), None)
        owner = self.class_of(self.instances(self.evaluate(written[1], site.where, site.at, VALUE)))
        first = self.class_of(parameters[0]) if parameters else None
        if owner and first and not owner.arguments and (receiver := self.seen_as(first, owner)) and receiver.arguments:
            # The receiver has the type arguments that `Optional::get` leaves out.
            unbound = self.overload(self.member(receiver, written[2], CALLEE), [*parameters[1:]], site.source)
            if is_known(unbound):
                callee, parameters = unbound[0], parameters[1:]
        if isinstance(callee, Slot):
            return self.call(callee, site)
        if callee is None or (signature := self.signature_of(callee, len(parameters), site.where)) is None:
            return NOT_KNOWN
        known: Known = {}
        for at, parameter in enumerate(parameters):
            self.unify(signature.parameter(at), parameter, known)
        return self._settle(signature.result, signature, known)

    def unify(self, wanted: Values, have: Values, known: Known) -> None:
        for want in wanted:
            if isinstance(want, Generic):
                if is_known(have) and Foreign(NULL) not in have:
                    known.setdefault(want, have)
            elif isinstance(want, Instance | Foreign) and want.arguments and (value := self.class_of(have)):
                seen = self.seen_as(value, want)
                for inner, found in zip(want.arguments, seen.arguments if seen else (), strict=False):
                    self.unify(inner, found, known)

    def _settle(self, values: Values, signature: Signature, known: Known) -> Values:
        """A variable that was not inferred stays itself if it has a bound, and else stands for nothing."""
        open_ones = (variable for variable in signature.variables if not variable.of.scope.generics.get(variable.name))
        return substitute(
            values, dict.fromkeys(open_ones, ()) | {v: known[v] for v in signature.variables if v in known}
        )


def _is_function(written: Expression) -> bool:
    return isinstance(written, list) and written[0] in (DEFINITION, METHOD_REFERENCE)


def _is_contextual(written: Expression) -> bool:
    return isinstance(written, int) or _is_function(written)


def _arguments_in(values: Values) -> list[Values]:
    return [inner for value in values if isinstance(value, Instance | Foreign) for inner in value.arguments]


def _mentions(values: Values, variables: tuple[Generic, ...]) -> bool:
    if any(isinstance(value, Generic) and value in variables for value in values):
        return True
    return any(_mentions(inner, variables) for inner in _arguments_in(values))


def _has_gaps(values: Values) -> bool:
    return not is_known(values) or any(map(_has_gaps, _arguments_in(values)))


def _may_hold_ours(values: Values) -> bool:
    return not all(isinstance(value, Foreign) for value in values) or any(map(_may_hold_ours, _arguments_in(values)))
