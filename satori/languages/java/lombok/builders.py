"""Adds the builders of `@Builder` and `@SuperBuilder`."""

from satori.extract.expressions import SELF, Apply, Builtin, Defined, Expression, InstanceOf, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, TYPE
from satori.graph.files import Definition
from satori.languages.java.lombok.config import Settings, setting
from satori.languages.java.lombok.making import Members, argument, instance_of, naming_of, settable_fields
from satori.languages.java.lombok.naming import singular_of
from satori.languages.java.terms import CONSTRUCTOR, STATIC, Annotated, Arguments, Field


class Builders:
    """Adds a class's builders. A nested class that is written with a builder's name is filled in."""

    def __init__(self, members: Members, facts: Annotated, settings: Settings) -> None:
        self.members = members
        self.of = members.of
        self.facts = facts
        self.settings = settings
        self.made: dict[Definition, Members] = {}  # What each builder class gets.

    def add_all(self) -> dict[Definition, Members]:
        facts = self.facts
        for name in ("Builder", "SuperBuilder"):
            if name in facts.annotations:
                fields = settable_fields(facts, self.settings)
                self._add(facts.annotations[name], fields, self._constructor(len(fields)), name == "SuperBuilder")
        symbols = {field.name: field.symbol for field in facts.fields}
        for builder in facts.builders:
            method = self.of.source.definition(builder.scope)
            known = symbols if method.scope.returns is None else {}
            own = [Field(p.name, known.get(p.name, method.symbol), p.value, p.annotations) for p in builder.parameters]
            is_compact = not own and method.scope.parameters  # A record's constructor takes its components.
            self._add(builder.arguments, settable_fields(facts, self.settings) if is_compact else own, method)
        return self.made

    def _constructor(self, count: int) -> Definition | None:
        """Return the written constructor that takes all the fields, if the count of its parameters tells which."""
        bindings = self.of.scope.names.get(CONSTRUCTOR, ())
        written = (each.value for each in bindings if each.spaces == CALLEE)
        found = [self.of.source.definition(each.scope) for each in written if type(each) is Defined]
        taking = [each for each in found if len(each.scope.parameters) == count]
        is_generated = self.facts.annotations.keys() & {"AllArgsConstructor", "SuperBuilder"}
        return taking[0] if len(taking) == 1 and not is_generated else None

    def _add(self, arguments: Arguments, fields: list[Field], run: Definition | None, inherits: bool = False) -> None:
        """Add one builder. `run` is the written method or constructor that `build` calls."""
        of = self.of
        generics, result, built = of.scope.generics, instance_of(of, [*of.scope.generics]), of.scope.name
        is_static = True
        if run and run.scope.returns is not None:
            generics, result = run.scope.generics, run.scope.returns
            built = last_name(result.type) if type(result) is InstanceOf else getattr(result, "name", "").title()
            is_static = bool(run.scope.flags & STATIC)
        builder = self._class(argument(arguments, "builderClassName") or self._class_name(built), generics)
        if inherits and of.scope.bases and not builder.of.scope.bases:
            builder.of.scope.bases.append(self._builder_of(of.scope.bases[0]))
        value = instance_of(builder.of, [*generics])
        self._add_once(self.members, argument(arguments, "builderMethodName", "builder"), value, is_static, generics)
        if argument(arguments, "toBuilder") == "true":
            self._add_once(self.members, "toBuilder", value)
        name = argument(arguments, "buildMethodName", "build")
        if not builder.is_written(name, 0):
            builder.add_method(name, run.symbol if run else of.symbol, [], result)
        for field in fields:
            self._add_setters(builder, field, argument(arguments, "setterPrefix"))

    def _class_name(self, built: str) -> str:
        return setting(self.settings, "builder.className", "*Builder").replace("*", built)

    def _class(self, name: str, generics: dict[str, Expression]) -> Members:
        bindings = self.of.scope.names.get(name, ())
        written = next((each.value for each in bindings if each.spaces & TYPE), None)
        if type(written) is Defined:
            of = self.of.source.definition(written.scope)
        else:
            of = self.members.types.setdefault(name, self.members.scope_within(CLASS, name, NO_SYMBOL, generics))
        return self.made.setdefault(of, Members(of))

    def _builder_of(self, base: Expression) -> Expression:
        if type(base) is Apply:
            return Apply(self._builder_of(base.generic), base.arguments)
        return Member(base, self._class_name(last_name(base)))

    @staticmethod
    def _add_once(
        members: Members,
        name: str,
        result: Expression,
        is_static: bool = False,
        generics: dict[str, Expression] | None = None,
    ) -> None:
        if name and name not in members.methods and not members.is_written(name, 0):
            members.add_method(name, NO_SYMBOL, [], result, is_static, generics)

    def _add_setters(self, builder: Members, field: Field, verb: str) -> None:
        naming = naming_of(field, self.of, self.settings)
        stem = naming.stem(field.name) or field.name
        setters = [(naming.joined(verb, stem), [field.value])]
        if "Singular" in field.annotations:
            singular = argument(field.annotations["Singular"], "value") or singular_of(stem)
            setters = [
                (naming.joined(verb, stem), [None]),  # It takes any collection.
                (naming.joined(verb, singular), _elements(field.value)),
                (naming.joined("clear", stem), []),
            ]
        for name, parameters in setters:
            if name and not builder.is_written(name, len(parameters)):
                builder.add_method(name, field.symbol, parameters, SELF)


def _elements(collection: Expression) -> list[Expression]:
    """Return a value of each type argument of a collection: one for a list, and two for a map."""
    named = collection.type if type(collection) is InstanceOf else None
    if type(named) is Apply:
        return [each if type(each) is Builtin else InstanceOf(each) for each in named.arguments]
    return [None, None] if last_name(named).endswith("Map") else [None]
