# mypy: ignore-errors
"""Calls in JavaScript, TypeScript, Vue and Svelte: overloads, construction, and the types that a place expects."""

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, Site
from satori.graph.resolving.values import (
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Module,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.languages.javascript.reading import terms
from satori.languages.javascript.resolving.objects import Objects, shallow
from satori.legacy import overloads
from satori.legacy.resolver import Target
from satori.legacy.uses import CALLEE, VALUE, Expression, Use

# Function types whose first type argument is that of their props.
_COMPONENT_TYPES = frozenset(("FC", "VFC", "FunctionComponent", "FunctionalComponent", "ComponentType"))


class JavaScriptResolver(Objects):
    def _callees(self, site: Site) -> Values:
        values = self.whole(self.evaluate(site.expression, site.where, site.at, CALLEE), CALLEE)
        # A callback, and the `f` of `f.call()`, have no arguments, and count only if they are functions.
        if site.arguments is None and (INDIRECT in values or not any(isinstance(v, Function) for v in values)):
            return ()
        return union(self.bases(value.of)[:1] if isinstance(value, Super) else (value,) for value in values)

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        """A mere function type hides no target, so it must not hide those of `options.compare || byName`."""
        values = super().binding_value(scope, name, position, space)
        if INDIRECT in values and not any(isinstance(value, Function | Type | Module) for value in values):
            return tuple(value for value in values if value is not INDIRECT)
        return values

    def targets(self, callee: Value, site: Site) -> list[Target]:
        found = super().targets(callee, site)
        if not found or not isinstance(callee, Function):
            return found
        signatures = (of for of in _signatures(callee.of) if of is not callee.of and of.symbol != NO_SYMBOL)
        return found + [Target(of.vertex, found[0].confidence, implied=True) for of in signatures]

    def call(self, callee: Value, site: Site) -> Values:
        if not isinstance(callee, Function):
            return super().call(callee, site)
        if site.kind == Use.NEW and not callee.of.scope.flags & terms.SIGNATURE:
            return (Instance(callee.of, exact=True),)
        return shallow(super().call(self._fitting(callee, site)[0], site))

    def _fitting(self, function: Function, site: Site) -> list[Function]:
        """The overloads that take so many arguments."""
        options = [_in_place_of(function, of) for of in _signatures(function.of)]
        return [option for option in options if overloads.takes(option, len(site.arguments or ()))] or [function]

    def call_instance(self, callee: Instance | Generic, site: Site) -> Values:
        found = self._signatures_of(callee, site.kind == Use.NEW)
        return union(self.call(signature, site) for signature in found) or NOT_KNOWN

    def _signatures_of(self, value: Value, constructs: bool = False) -> list[Function]:
        """The functions that take the arguments when this is called."""
        if isinstance(value, Type):
            found = self.find_member(value, self.constructor_name, VALUE) or ()
        elif isinstance(value, Instance):
            found = self.find_member(value, terms.CONSTRUCTED if constructs else terms.CALLED, VALUE) or ()
        else:
            found = (value,)
        return [function for function in found if isinstance(function, Function)]

    def results(self, of: Definition) -> Values:
        found = super().results(of)
        if of.scope.flags & terms.ASYNC and of.scope.returns is None:
            return (Foreign("Promise", (union(map(self.awaited, found)),)),)
        return found

    def evaluate_own(self, operator: int, operands: list[Expression], where: Definition, at: int, space: int) -> Values:
        if operator == terms.VALUE_OF:
            return self.evaluate(operands[0], where, at, VALUE)
        if operator == terms.PARAMETER_OF:
            expected = self.evaluate(operands[0], where, at, VALUE)
            found = union(self.parameter_of_type(value, operands[1]) for value in expected)
        elif (site := where.source.call_ending(operands[0])) is None:
            found = ()
        elif operator == terms.EXPECTED:
            found = self.once(self._expected, site, operands[1])
        else:
            found = union(self._guarded(callee) for callee in self.callees(site) if isinstance(callee, Function))
        return (INDIRECT, *found) if space == CALLEE else found or NOT_KNOWN

    def _guarded(self, guard: Function) -> Values:
        scope = guard.of.scope
        return self.evaluate((scope.extra or {}).get(terms.GUARDS), guard.of, scope.start - 1, VALUE)

    def _expected(self, site: Site, position: int) -> Values:
        found = []
        for callee in self.callees(site):
            if isinstance(callee, Foreign):
                found.append(super().parameter_of_type(callee, position))
            for function in self._signatures_of(callee, site.kind == Use.NEW):
                for option in self._fitting(function, site):
                    known = self.inferred(option, site, position) if option.of.scope.generics else {}
                    found.append(substitute(self.parameter(option, position), known))
        return union(found)

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        found = [self.parameter_of_type(value, position) for value in self.once(self._expected, site, argument)]
        outside = (callee for callee in self.callees(site) if isinstance(callee, Foreign) and callee.owner)
        found += [self.foreign_callback_parameter(callee, site, argument, position) for callee in outside]
        return union(found) or NOT_KNOWN

    def parameter_of_type(self, function_type: Value, position: int) -> Values:
        if isinstance(function_type, Function | Instance):
            return union(self.parameter(function, position) for function in self._signatures_of(function_type))
        if isinstance(function_type, Foreign) and function_type.name in _COMPONENT_TYPES and position == 0:
            return union(function_type.arguments[:1])
        return super().parameter_of_type(function_type, position)


def _signatures(function: Definition) -> list[Definition]:
    return [function.source.definition(number) for number in (function.scope.extra or {}).get(terms.OVERLOADS, ())]


def _in_place_of(function: Function, signature: Definition) -> Function:
    """Type arguments were given to the function by position, and go to its signature likewise."""
    known = dict(function.known)
    arguments = tuple(known.get(Generic(function.of, name), ()) for name in function.of.scope.generics)
    return Function(signature, function.receiver, (*given(signature, arguments).items(), *function.known))


RESOLVER = JavaScriptResolver
