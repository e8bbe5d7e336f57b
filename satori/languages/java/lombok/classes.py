"""Adds the accessors, constructors and logger of an annotated class."""

from satori.extract.expressions import Builtin, Expression, Import, InstanceOf
from satori.extract.facts import NO_SYMBOL
from satori.languages.java.lombok.config import Settings, setting
from satori.languages.java.lombok.making import Members, argument, instance_of, is_final, naming_of, settable_fields
from satori.languages.java.terms import CONSTRUCTOR, Annotated, Field

_BOOLEAN = Builtin("boolean")
_VOID = Builtin("void")
# For each verb, the annotations that ask for it. The first that is present decides.
_ASKING = {"get": ("Getter", "Data", "Value"), "set": ("Setter", "Data"), "with": ("With", "Wither")}
_OF_OBJECT: dict[str, tuple[str, list[Expression], Expression]] = {
    "toString": ("ToString", [], Builtin("String")),
    "hashCode": ("EqualsAndHashCode", [], Builtin("int")),
    "equals": ("EqualsAndHashCode", [Builtin("Object")], _BOOLEAN),
}
_CONSTRUCTORS = ("NoArgsConstructor", "RequiredArgsConstructor", "AllArgsConstructor")


def add_members(members: Members, facts: Annotated, settings: Settings) -> None:
    for field in facts.fields:
        for verb in _ASKING:
            if _is_asked(verb, field, facts, settings):
                _add_accessor(members, verb, field, settings)
    _add_constructors(members, facts, settings)
    _add_logger(members, facts, settings)
    for name, (annotation, parameters, result) in _OF_OBJECT.items():  # They hide those of a base.
        if facts.annotations.keys() & {annotation, "Data", "Value"} and not members.is_written(name, len(parameters)):
            members.add_method(name, NO_SYMBOL, parameters, result)


def _is_asked(verb: str, field: Field, facts: Annotated, settings: Settings) -> bool:
    """Tell whether a field gets an accessor. Its own annotation wins, and its class's passes over static fields."""
    if verb != "get" and is_final(field, facts, settings) and (verb == "set" or field.has_value):
        return verb == "with" and "Default" in field.annotations and _has_access(verb, field, facts)
    return _has_access(verb, field, facts)


def _has_access(verb: str, field: Field, facts: Annotated) -> bool:
    for annotations in (field.annotations, {} if field.is_static else facts.annotations):
        for name in _ASKING[verb]:
            if name in annotations:
                return argument(annotations[name], "value") != "NONE"
    return False


def _add_accessor(members: Members, verb: str, field: Field, settings: Settings) -> None:
    of = members.of
    naming = naming_of(field, of, settings)
    is_boolean = field.value == _BOOLEAN
    name = naming.accessor(verb, field.name, is_boolean)
    rivals = {name}
    if is_boolean and naming.uses_is and not naming.is_fluent:  # A written `getOpen` stands for `isOpen`.
        rivals.add(naming.accessor(verb, field.name, is_boolean=False))
        rivals.add(verb + name.removeprefix("is" if verb == "get" else verb))
    parameters = [] if verb == "get" else [field.value]
    if not name or any(members.is_written(rival, len(parameters)) for rival in rivals):
        return
    gives_owner = verb == "with" or (naming.is_chained and not field.is_static)
    result = field.value if verb == "get" else instance_of(of, [*of.scope.generics]) if gives_owner else _VOID
    members.add_method(name, field.symbol, parameters, result, field.is_static)


def _add_constructors(members: Members, facts: Annotated, settings: Settings) -> None:
    """Add the constructors and their static factories. The class stands for all of them."""
    of, annotations = members.of, facts.annotations
    asked = {name: argument(annotations[name], "staticName") for name in _CONSTRUCTORS if name in annotations}
    if not asked and CONSTRUCTOR not in of.scope.names:
        if "Value" in annotations or "Builder" in annotations:
            asked["AllArgsConstructor"] = argument(annotations.get("Value", {}), "staticConstructor")
        elif "Data" in annotations:
            asked["RequiredArgsConstructor"] = argument(annotations["Data"], "staticConstructor")
    settable = settable_fields(facts, settings)
    unset = (field for field in settable if not field.has_value)
    required = [field for field in unset if is_final(field, facts, settings) or "NonNull" in field.annotations]
    for name, fields in zip(_CONSTRUCTORS, ([], required, settable), strict=True):
        parameters = [field.value for field in fields]
        if name in asked:
            members.add_method(CONSTRUCTOR, NO_SYMBOL, parameters, None)
        if factory := asked.get(name):
            generics = of.scope.generics
            members.add_method(factory, of.symbol, parameters, instance_of(of, [*generics]), True, generics)


def _add_logger(members: Members, facts: Annotated, settings: Settings) -> None:
    name = setting(settings, "log.fieldName", "log")
    if "CustomLog" in facts.annotations:
        # It is `TYPE FACTORY.METHOD(...)`, or without the type if that is the factory's.
        words = setting(settings, "log.custom.declaration").partition("(")[0].split() or [""]
        logger = words[0] if len(words) > 1 else words[0].rpartition(".")[0]
        members.fields[name] = InstanceOf(Import(logger)) if logger else None
    elif any("Log" in annotation or annotation.endswith(("Slf4j", "Flogger")) for annotation in facts.annotations):
        members.fields[name] = Builtin("Logger")
