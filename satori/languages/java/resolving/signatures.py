# mypy: ignore-errors
"""One record for what a method takes and gives, whether it is the repository's or the platform's."""

from string import ascii_uppercase
from typing import NamedTuple

from satori.graph.files import Definition
from satori.graph.resolving.values import Foreign, Function, Generic, Instance, Value, Values
from satori.languages.java.resolving.hierarchy import Class, Hierarchy
from satori.languages.java.resolving.platform import Method, platform_types
from satori.languages.java.terms import ABSTRACT, INTERFACE
from satori.legacy.uses import VARIADIC


class Signature(NamedTuple):
    parameters: tuple[Values, ...]  # `T...` stands as `T`.
    variadic: bool
    result: Values
    variables: tuple[Generic, ...] = ()  # Those that a call must infer.

    def takes(self, count: int) -> bool:
        return count >= len(self.parameters) - 1 if self.variadic else count == len(self.parameters)

    def parameter(self, position: int) -> Values:
        if position < len(self.parameters):
            return self.parameters[position]
        return self.parameters[-1] if self.variadic else ()


class Signatures(Hierarchy):
    def signature(self, function: Function) -> Signature:
        scope = function.of.scope
        return Signature(
            tuple(self.parameter(function, at) for at in range(len(scope.parameters))),
            bool(scope.flags & VARIADIC and scope.parameters),
            self.returned(function),
            tuple(Generic(function.of, name) for name in scope.generics),
        )

    def signature_of(self, callee: Value, count: int, where: Definition) -> Signature | None:
        """For a call with so many arguments. A platform method has no scope, so its variables borrow the file's."""
        if isinstance(callee, Function):
            return self.signature(callee)
        if not isinstance(callee, Foreign) or not callee.owner:
            return None
        listed = platform_types().get(callee.owner.name)
        for method in listed.methods.get(callee.name, ()) if listed else ():
            variables = {letter: Generic(where.source.module, letter) for letter in ascii_uppercase}
            if (signature := _listed(method, callee.owner, variables)).takes(count):
                return signature
        return None

    def function_type(self, expected: Values) -> Signature | None:
        """What a lambda must be, to stand for a value of this type."""
        interface = self.class_of(expected)
        return next(iter(self.once(self._abstract_method, interface)), None) if interface else None

    def _abstract_method(self, interface: Class) -> tuple[Signature, ...]:
        if isinstance(interface, Instance) and not interface.of.scope.flags & INTERFACE:
            return ()
        implemented = set(platform_types()["Object"].methods)
        for above in self.supertypes(interface):
            if isinstance(above, Instance):
                for name in above.of.scope.names:
                    for method in () if name in implemented else self.declared(above, name):
                        if method.of.scope.flags & ABSTRACT:
                            return (self.signature(method),)
                implemented.update(above.of.scope.names)
            elif (listed := platform_types().get(above.name)) and listed.functional:
                return (_listed(next(iter(listed.methods.values()))[0], above, {}),)
        return ()


def _listed(method: Method, owner: Foreign, variables: dict[str, Generic]) -> Signature:
    known: dict[str, Values] = {letter: (variable,) for letter, variable in variables.items()}
    known |= platform_types()[owner.name].given(owner)
    parameters = tuple(written.value(known) for written in method.parameters)
    return Signature(parameters, method.variadic, method.result.value(known), tuple(variables.values()))
