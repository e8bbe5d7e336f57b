"""One record for what a method takes and gives, whether it is the repository's or the platform's."""

from string import ascii_uppercase
from typing import NamedTuple

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.uses import VARIADIC
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Function, Generic, Instance, Value, Values
from satori.languages.java.hierarchy import Class, class_of, declared_methods, supertypes
from satori.languages.java.platform import Method, listed_methods, platform_types
from satori.languages.java.terms import ABSTRACT, INTERFACE


class Signature(NamedTuple):
    parameters: tuple[Values, ...]  # `T...` stands as `T`.
    variadic: bool
    result: Values
    variables: tuple[Generic, ...]  # The type variables that a call must infer.
    of: Definition | None = None  # The repository's method.

    def takes(self, count: int) -> bool:
        return count >= len(self.parameters) - 1 if self.variadic else count == len(self.parameters)

    def parameter(self, position: int) -> Values:
        if position < len(self.parameters):
            return self.parameters[position]
        return self.parameters[-1] if self.variadic else ()


def signature_of(engine: Engine, callee: Value, site: Site, count: int | None = None) -> Signature | None:
    """Return a callee's signature for a call with the site's number of arguments, or else with `count`."""
    if isinstance(callee, Function):
        return _declared(engine, callee)
    if not isinstance(callee, Foreign) or not callee.owner:
        return None
    if count is None:
        count = len(site.arguments or ())
    for method in listed_methods(callee.owner, callee.name):
        module = site.source.module  # A platform method has no scope, so its type variables borrow the file's.
        signature = _listed(method, callee.owner, {letter: Generic(module, letter) for letter in ascii_uppercase})
        if signature.takes(count):
            return signature
    return None


def function_type(engine: Engine, target: Values) -> Signature | None:
    """Return the signature that a lambda must have to stand for this value, if it is of a functional interface."""
    interface = class_of(engine, target)
    found = engine.once(_abstract_method, engine, interface) if interface else ()
    return found[0] if found else None


def _abstract_method(engine: Engine, interface: Class) -> tuple[Signature, ...]:
    if isinstance(interface, Foreign) and interface.name.endswith(FUNCTION_TYPE) and interface.arguments:
        return (Signature(interface.arguments[1:], False, interface.arguments[0], ()),)  # It is another language's.
    if isinstance(interface, Instance) and not interface.of.scope.flags & INTERFACE:
        return ()
    implemented = set(platform_types()["Object"].methods)
    for above in supertypes(engine, interface):
        if isinstance(above, Instance):
            for name in above.of.scope.names:
                if name in implemented:
                    continue
                for method in declared_methods(above, name):
                    if method.of.scope.flags & ABSTRACT:
                        return (_declared(engine, method),)
            implemented.update(above.of.scope.names)
        elif (listed := platform_types().get(above.name)) and listed.functional:
            first_overloads = next(iter(listed.methods.values()))
            return (_listed(first_overloads[0], above, {}),)
    return ()


def _declared(engine: Engine, function: Function) -> Signature:
    scope = function.of.scope
    return Signature(
        tuple(overloads.parameter(engine, function, at) for at in range(len(scope.parameters))),
        bool(scope.flags & VARIADIC and scope.parameters),
        calls.returned(engine, function),
        tuple(Generic(function.of, name) for name in scope.generics),
        function.of,
    )


def _listed(method: Method, owner: Foreign, variables: dict[str, Generic]) -> Signature:
    known: dict[str, Values] = {letter: (variable,) for letter, variable in variables.items()}
    known |= platform_types()[owner.name].given(owner)
    parameters = tuple(written.value(known) for written in method.parameters)
    return Signature(parameters, method.variadic, method.result.value(known), tuple(variables.values()))
