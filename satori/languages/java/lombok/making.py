"""Makes definitions that no file holds, so that generated members are resolved as written ones are."""

from collections.abc import Sequence

from satori.extract.expressions import Apply, Defined, Expression, InstanceOf
from satori.extract.uses import CALLEE, FINAL, FUNCTION, VARIADIC, Scope
from satori.graph.files import Definition
from satori.graph.resolving.values import Type
from satori.languages.java.lombok.config import Settings, is_on, setting
from satori.languages.java.lombok.naming import Naming
from satori.languages.java.terms import LEAVES_PACKAGE, STATIC, Annotated, Arguments, Field, Given

_GENERATED = -1  # The number of a scope that no file holds.


class Members:
    """What Lombok adds to one class."""

    def __init__(self, of: Definition) -> None:
        self.of = of
        self.methods: dict[str, list[Definition]] = {}
        self.types: dict[str, Definition] = {}
        self.fields: dict[str, Expression] = {}

    def add_method(
        self,
        name: str,
        symbol: int,
        parameters: Sequence[Expression],
        returns: Expression,
        is_static: bool = False,
        generics: dict[str, Expression] | None = None,
    ) -> None:
        """Add a method. Calls of it are edges to `symbol`."""
        flags = LEAVES_PACKAGE | (STATIC | FINAL if is_static else 0)
        method = self.scope_within(FUNCTION, name, symbol, generics or {})
        scope = method.scope
        scope.flags, scope.returns, scope.parameters, scope.required = flags, returns, [*parameters], len(parameters)
        self.methods.setdefault(name, []).append(method)

    def scope_within(self, kind: int, name: str, symbol: int, generics: dict[str, Expression]) -> Definition:
        """Make a scope at the start of the class's body."""
        start = self.of.scope.start + 1
        scope = Scope(kind, _GENERATED, start, start, name, generics=generics)
        made = Definition(self.of.source, _GENERATED, scope, symbol)
        made.parent = self.of
        return made

    def is_written(self, name: str, count: int | None = None) -> bool:
        """Tell whether the class has a method that keeps Lombok from making one. Case and types play no part."""
        facts = annotated(self.of)
        for written, bindings in self.of.scope.names.items():
            for binding in bindings if written.lower() == name.lower() else ():
                if binding.spaces != CALLEE or type(binding.value) is not Defined:
                    continue
                scope = self.of.source.definition(binding.value.scope).scope
                takes = count in (None, scope.required) or (scope.flags & VARIADIC and (count or 0) > scope.required)
                if takes and not (facts and binding.value.scope in facts.tolerated):
                    return True
        return False


def annotated(of: Definition | None) -> Annotated | None:
    """Return what the reader has recorded of a class, if its file uses Lombok."""
    extra = of.scope.extra if of else None
    return extra if type(extra) is Annotated else None


def instance_of(of: Definition, generics: Sequence[str]) -> Expression:
    """Return a value of a class, with the type variables of these names as its arguments."""
    named = Given((Type(of),))
    return InstanceOf(Apply(named, tuple(generics)) if generics else named)


def argument(arguments: Arguments, name: str, default: str = "") -> str:
    return (arguments.get(name) or [default])[0]


def naming_of(field: Field, of: Definition, settings: Settings) -> Naming:
    """Take each setting from the nearest `@Accessors` that gives it, or else from the configuration."""
    arguments = field.annotations.get("Accessors", {})
    outer: Definition | None = of
    while outer is not None:
        if facts := annotated(outer):
            arguments = facts.annotations.get("Accessors", {}) | arguments
        outer = outer.parent
    is_fluent = argument(arguments, "fluent", setting(settings, "accessors.fluent")).lower() == "true"
    is_chained = is_fluent or is_on(settings, "accessors.chain")
    return Naming(
        prefixes=arguments.get("prefix", settings.get("lombok.accessors.prefix", [])),
        is_fluent=is_fluent,
        is_chained=argument(arguments, "chain") == "true" if "chain" in arguments else is_chained,
        follows_beans=setting(settings, "accessors.capitalization").lower() == "beanspec",
        uses_is=not is_on(settings, "getter.noIsPrefix"),
    )


def is_final(field: Field, facts: Annotated, settings: Settings) -> bool:
    if field.is_final or "NonFinal" in field.annotations or field.is_static:
        return field.is_final
    makes_final = argument(facts.annotations.get("FieldDefaults", {}), "makeFinal") == "true"
    return makes_final or "Value" in facts.annotations or is_on(settings, "fieldDefaults.defaultFinal")


def settable_fields(facts: Annotated, settings: Settings) -> list[Field]:
    """Return the fields that a builder, or a constructor of all arguments, sets."""
    return [
        field
        for field in facts.fields
        if not field.is_static
        and not (field.has_value and is_final(field, facts, settings) and "Default" not in field.annotations)
    ]
