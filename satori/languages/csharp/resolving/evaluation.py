# mypy: ignore-errors
"""What C#'s own expressions give, and what comes out of collections, tasks and delegates."""

from satori.graph.files import Definition, Site
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Type,
    Value,
    Values,
    is_known,
    union,
)
from satori.languages.csharp import expressions
from satori.languages.csharp.declarations import INDEXER, INTERFACE, with_arity
from satori.languages.csharp.expressions import ARRAY
from satori.languages.csharp.resolving import library
from satori.languages.csharp.resolving.namespaces import dotted
from satori.languages.csharp.resolving.overloads import Overloads
from satori.legacy.uses import APPLY, CALLEE, MEMBER, TUPLE, TYPE, VALUE, Expression


class Evaluation(Overloads):
    awaitables = library.AWAITABLES

    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        operator = expression[0] if isinstance(expression, list) else None
        if operator == APPLY:
            return self._applied(expression[1], expression[2:], where, at, space)
        if operator != MEMBER:
            return super().evaluate(expression, where, at, space)
        found: list[Value] = []
        for owner in self.evaluate(expression[1], where, at, TYPE if space == TYPE else VALUE):
            inside: Values = ()
            if isinstance(owner, Foreign) and owner.name and not owner.arguments and space != CALLEE:
                inside = self.type_in(tuple(self.meanings(dotted(owner), where)), expression[2], where.source)
            found += inside or self.member(owner, expression[2], space)
        return tuple(dict.fromkeys(found)) if space == CALLEE else union((tuple(found),))

    def _applied(
        self, generic: Expression, written: list[Expression], where: Definition, at: int, space: int
    ) -> Values:
        arguments = tuple(self.instances(self.evaluate(each, where, at, TYPE)) for each in written)
        if space != CALLEE and isinstance(generic, str):
            generic = with_arity(generic, len(written))
        elif space != CALLEE:
            generic = [MEMBER, generic[1], with_arity(generic[2], len(written))]
        found = self.evaluate(generic, where, at, space)
        fitting = (
            each for each in found if not isinstance(each, Function) or len(each.of.scope.generics) == len(written)
        )
        return tuple(value for each in fitting for value in self.apply(each, arguments))

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(generic, Foreign):
            return (Foreign(generic.name.partition("`")[0], arguments, generic.owner),)
        return super().apply(generic, arguments)

    def instance(self, of_type: Value) -> Values:
        return library.normal(of_type) if isinstance(of_type, Foreign) else super().instance(of_type)

    def evaluate_own(self, operator: int, operands: list[Expression], where: Definition, at: int, space: int) -> Values:
        if operator == expressions.BASE_CLASS:
            bases = (base for own in self.self_type(where) if isinstance(own, Type) for base in self.bases(own.of))
            return (
                tuple(base for base in bases if isinstance(base, Type) and not base.of.scope.flags & INTERFACE)[:1]
                or EXTERNAL
            )
        if operator == expressions.OUT:
            site = where.source.call_ending(operands[0])
            found = self.once(self._put_out, site, operands[1]) if site else NOT_KNOWN
        else:
            found = self._derived(operator, operands, where, at)
        return (INDIRECT, *found) if space == CALLEE else found

    def _derived(self, operator: int, operands: list[Expression], where: Definition, at: int) -> Values:
        values = self.evaluate(operands[operator == expressions.NAMED], where, at, VALUE)
        match operator:
            case expressions.ARITHMETIC:
                return _wider(values, self.evaluate(operands[1], where, at, VALUE))
            case expressions.LABELLED:
                labels = " ".join(label or "_" for label in operands[1:])
                return tuple(Foreign(f"{TUPLE} {labels}", v.arguments) for v in values if isinstance(v, Foreign))
            case expressions.TYPE_OF:
                return tuple(Type(v.of, v.arguments) if isinstance(v, Instance) else v for v in values)
            case expressions.DELEGATE_PARAMETER:
                return union(self.parameter_of_type(value, operands[1]) for value in values) or NOT_KNOWN
        return values

    def _put_out(self, site: Site, position: int) -> Values:
        owners = (each.owner for each in self.callees(site) if isinstance(each, Foreign) and each.owner)
        return self.argument_type(site, position) or union(map(self.item, owners)) or NOT_KNOWN

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        found = [self.parameter_of_type(wanted, position) for wanted in self.argument_type(site, argument)]
        for callee in self.callees(site):
            if isinstance(callee, Foreign) and callee.owner and callee.owner.arguments:
                is_element = position == 0 or callee.name == "Sort"
                found.append(library.element(callee.owner) if is_element and argument == 0 else NOT_KNOWN)
        return union(found) or NOT_KNOWN

    def parameter_of_type(self, function_type: Value, position: int) -> Values:
        return union((self.delegate_shape(function_type) or ())[position + 1 : position + 2])

    def call(self, callee: Value, site: Site) -> Values:
        found = super().call(callee, site)
        return library.normal(callee) if isinstance(callee, Foreign) and found == (callee,) else found

    def call_instance(self, callee: Instance | Generic, site: Site) -> Values:
        return (self.delegate_shape(callee) or (NOT_KNOWN,))[0]

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        if isinstance(want, Foreign) and want.name in library.SEQUENCES and len(want.arguments) == 1:
            return (self.element(value),)
        return super().arguments_as(value, want)

    def element(self, value: Value) -> Values:
        collection = self.foreign_base(value) if isinstance(value, Instance) else value
        is_told = isinstance(collection, Foreign) and (collection is value or collection.arguments)
        return library.element(collection) if isinstance(collection, Foreign) and is_told else NOT_KNOWN

    def item(self, value: Value) -> Values:
        if isinstance(value, Instance):
            indexers = (each for each in self.find_member(value, INDEXER, CALLEE) or () if isinstance(each, Function))
            if found := union(map(self.returned, indexers)):
                return found
            value = self.foreign_base(value) or value
        if isinstance(value, Foreign):
            return value.arguments[-1] if value.arguments else library.element(value)
        return NOT_KNOWN

    def nth(self, value: Value, position: int) -> Values:
        if isinstance(value, Foreign):
            return union(value.arguments[position : position + 1]) or EXTERNAL
        return NOT_KNOWN

    def awaited(self, value: Value) -> Values:
        return super().awaited(value) if isinstance(value, Foreign) else NOT_KNOWN

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        name, owner = callee.name, callee.owner or Foreign()
        if name in library.RESULTS:
            return library.named(library.RESULTS[name])
        if callee.arguments:  # As `GetService<T>()` does, it most often gives what it is told to.
            is_plural = name in ("Cast", "OfType", "Empty") or name.endswith("s")
            return library.named("IEnumerable", callee.arguments[0]) if is_plural else (GUESSED, *callee.arguments[0])
        if owner.name in ("string", "String") and name in ("Format", "Join", "Concat", "Replace"):
            return library.named("string")
        if name == "GetValueOrDefault" and owner.name.endswith("?"):
            return library.named(owner.name[:-1])
        return self._collection_result(name, owner, site) if owner.arguments else EXTERNAL

    def _collection_result(self, name: str, owner: Foreign, site: Site) -> Values:
        element = library.element(owner)
        if name in library.TAKING_ELEMENT:
            return element
        if name in library.KEEPING_ELEMENTS or name == "GetEnumerator":
            return library.named("IEnumerable", element)
        if name in ("ToList", "ToArray"):
            return library.named("List" if name == "ToList" else ARRAY, element)
        if name in ("Select", "SelectMany"):
            made = (
                union(self.returned(each) for each in self.argument(site, 0) if isinstance(each, Function)) or NOT_KNOWN
            )
            return library.named("IEnumerable", made if name == "Select" else union(map(self.element, made)))
        if name in ("GetValueOrDefault", "GetOrAdd", "GetResult"):
            return owner.arguments[-1]
        return (owner,) if name in ("ConfigureAwait", "GetAwaiter", "AsTask") else NOT_KNOWN


def _wider(left: Values, right: Values) -> Values:
    """The type of a sum."""
    own, other = (
        next((v.name for v in values if isinstance(v, Foreign) and not v.owner), "") for values in (left, right)
    )
    if "string" in (own, other):
        return library.named("string")
    if own in library.WIDENINGS and other in library.WIDENINGS and own != "DateTime":
        wider = other if other in library.WIDENINGS[own] else own
        return library.named("int" if "int" in library.WIDENINGS[wider] else wider)
    return left if is_known(left) else NOT_KNOWN
