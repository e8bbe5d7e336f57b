# mypy: ignore-errors
"""Java. Its resolver is a chain of classes: packages, hierarchy, signatures, overloading, callees, inference."""

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Slot,
    Super,
    Type,
    Value,
    Values,
    union,
)
from satori.languages.java import terms
from satori.languages.java.resolving.hierarchy import component_of
from satori.languages.java.resolving.inference import Inference
from satori.languages.java.resolving.overloading import is_accessible
from satori.languages.java.resolving.platform import NUMBERS, STRING, UNBOXED
from satori.legacy import overloads
from satori.legacy.resolver import Confidence, Resolution, Target
from satori.legacy.uses import FUNCTION_TYPE, TYPE, VALUE, Expression, Use


class JavaResolver(Inference):
    def evaluate_own(self, operator: int, operands: list[Expression], where: Definition, at: int, space: int) -> Values:
        match operator:
            case terms.METHOD_REFERENCE:
                return (Foreign(FUNCTION_TYPE),)
            case terms.EXPECTED:
                site = where.source.call_ending(operands[0])
                around = self.evaluate(operands[2], where, at, VALUE)
                return self.once(self.expected, site, operands[1], around) if site else NOT_KNOWN
            case terms.LAMBDA_PARAMETER:
                signature = self.function_type(self.evaluate(operands[0], where, at, VALUE))
                return (signature.parameter(operands[1]) if signature else ()) or NOT_KNOWN
            case terms.ARITHMETIC:
                return self._promoted([self.evaluate(operand, where, at, VALUE) for operand in operands])
            case terms.VALUE_NAMED:
                return self.evaluate(operands[0], where, at, VALUE)
        named = [found.of for found in self.evaluate(operands[0], where, at, TYPE) if isinstance(found, Type)]
        if operator == terms.QUALIFIED_THIS:
            return union(self.instances(self.self_type(of)) for of in named)
        supers = (Instance(of, exact=True) if of.scope.flags & terms.INTERFACE else Super(of) for of in named)
        return tuple(supers) or (Foreign(),)

    def _promoted(self, operands: list[Values]) -> Values:
        classes = map(self.class_of, operands)
        names = [UNBOXED.get(found.name, found.name) if isinstance(found, Foreign) else "" for found in classes]
        for name in (STRING.name, "boolean"):
            if name in names:
                return (Foreign(name),)
        if not all(name in NUMBERS for name in names):
            return (Foreign(),)
        return (Foreign(max("int", *names, key=NUMBERS.index)),)

    def resolve(self, site: Site) -> Resolution:
        """Of overloads that cannot be told apart only one is called, so none is more than possible."""
        callees = self.callees(site)
        if site.kind == Use.PASS and (components := [callee for callee in callees if isinstance(callee, Slot)]):
            return Resolution(tuple(Target(component.vertex, Confidence.LIKELY) for component in components))
        resolution = super().resolve(site)
        if sum(not target.implied for target in resolution.targets) < 2:
            return resolution
        return Resolution(tuple(Target(t.vertex, Confidence.POSSIBLE, None, t.implied) for t in resolution.targets))

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Type) and callee.of.symbol != NO_SYMBOL:
            return self.constructed(callee, site)
        return super().targets(callee, site)

    def constructed(self, made: Type, site: Site) -> list[Target]:
        """The constructor stands for its class; the class for those that are implicit or cannot be told apart."""
        found = self.constructors(made, site)
        chosen = [value.of.vertex for value in found if isinstance(value, Function) and value.of.symbol != NO_SYMBOL]
        if len(chosen) == 1:
            confidence = Confidence.LIKELY if GUESSED in found else Confidence.EXACT
            return [Target(chosen[0], confidence), Target(made.of.vertex, Confidence.EXACT, implied=True)]
        if not chosen and made.of.vertex.kind == "type":  # An enum's constant is no use of the enum.
            return []
        implied = [Target(vertex, Confidence.POSSIBLE, implied=True) for vertex in chosen]
        return [Target(made.of.vertex, Confidence.EXACT), *implied]

    def overrides(self, method: Vertex, target: Target) -> bool:
        own, base = method.source.definition_of(method.symbol), target.vertex.source.definition_of(target.vertex.symbol)
        if base is None or base.parent is None or not super().overrides(method, target):
            return False
        if own is None:  # A record's component implements an interface's accessor; any other field does not.
            holder = self.holder(method)
            return not base.scope.parameters and bool(holder and component_of(holder, method.name) == method)
        if (
            own.parent is None
            or own.scope.flags & (terms.PRIVATE | terms.STATIC)
            or not is_accessible(base, own.source)
        ):
            return False
        above = self.seen_as(Instance(own.parent), Instance(base.parent))
        inherited = self.declared(above, base.scope.name) if isinstance(above, Instance) else []
        erasure = self.erasure(Function(own))
        return any(function.of is base and self.erasure(function) == erasure for function in inherited)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        own = symbol.source.definition_of(symbol.symbol)
        if site.kind == Use.NEW or own is None or own.scope.returns is None:
            return site.kind == Use.NEW and symbol.kind == "class"
        return overloads.takes(Function(own), len(site.arguments or ()))


RESOLVER = JavaResolver
