"""Evaluates names, members and the kinds of expression that Kotlin adds."""

from satori.extract.expressions import (
    Defined,
    Either,
    Element,
    Expression,
    Import,
    Item,
    Member,
    Nth,
    SelfValue,
    SuperValue,
    TypeNamed,
    last_name,
)
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CALLEE, CLASS, TYPE, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import evaluation, members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.overloads import SAME
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Package,
    Slot,
    Super,
    Type,
    Value,
    Values,
    is_known,
    union,
    without_slots,
)
from satori.languages.java.inference import may_hold_ours
from satori.languages.java.project import package_of
from satori.languages.java.terms import ARRAY, CONSTRUCTOR, Given
from satori.languages.kotlin import (
    callees,
    inference,
    lambdas,
    library,
    packages,
    receivers,
    setters,
    subtyping,
    terms,
    tower,
)
from satori.languages.kotlin.choice import unspelled

_PACKAGE_ROOTS = ("java", "javax", "kotlin", "kotlinx", "android", "androidx", "com", "org", "io", "net")
_COMPONENTS = ("List", ARRAY)  # Library types whose every component is an element.


def name(engine: Engine, written: str, where: Definition, at: int, space: int) -> Values:
    """Return what a bare name means as a value or a callee."""
    if found := _read(engine, written, where, at, space):
        return found
    module = where.source.module
    imported = (each.value for each in module.scope.names.get(written, ()) if each.spaces == ANY)
    original = next((each.name for each in imported if type(each) is Member), written)
    if original[:1].isupper():
        return packages.outside(original)
    is_root = written in _PACKAGE_ROOTS or written == package_of(where.source).partition(".")[0]
    return (Package(written),) if is_root else NOT_KNOWN


def _read(engine: Engine, written: Expression, where: Definition, at: int, space: int) -> Values:
    """Return a variable, or as a callee all the functions of the first rank.

    Whoever looks for references also asks for a function as a value, to find the parameter that an argument names.
    """
    site = unspelled(written, (), where, at)
    found = () if space == CALLEE else callees.read(engine, written, site)
    if space == CALLEE or (engine.keeps_slots and not found):
        named = callees.referenced(engine, site)
        return tuple(_as_named(each) for each in named if type(each) is Function and not library.is_library(each.of))
    slots = [each for each in found if type(each) is Slot] if engine.keeps_slots else []
    if slots:
        slots = setters.accessors_run(engine, slots[-1], last_name(written), where.source, at)
    return *without_slots(found), *slots


def _as_named(function: Function) -> Value:
    return function.receiver if type(function.receiver) is Type else function


def _member(engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
    if space == TYPE:
        owners = engine.evaluate(node.owner, where, at, TYPE)
        return union(packages.member_type(engine, owner, node.name, where.source) for owner in without_slots(owners))
    owners = without_slots(engine.evaluate(node.owner, where, at, VALUE))
    extensions = _imported_extensions(engine, owners, node.name, where, space) if type(node.owner) is Import else ()
    return extensions or member_of(engine, owners, node.name, where, at, space)


def _imported_extensions(engine: Engine, owners: Values, written: str, where: Definition, space: int) -> Values:
    """Return all the functions or getters that an import names, if any is an extension. No other place can name one."""
    imported = tuple((owner, written) for owner in owners)
    spaces = (space, CALLEE) if engine.keeps_slots else (space,)
    found = [each.function for wanted in spaces for each in tower.top_level(engine, imported, wanted, where)]
    return tuple(dict.fromkeys(found)) if any(receivers.is_extension(each.of) for each in found) else ()


def member_of(engine: Engine, owners: Values, written: str, where: Definition, at: int, space: int) -> Values:
    """Return a member of a value that has been evaluated."""
    if found := _read(engine, Member(Given(owners), written), where, at, space):
        return found
    if not is_known(owners):
        return NOT_KNOWN
    if engine.keeps_slots and written == "copy":  # Its parameters are the properties of the class.
        return tuple(Type(each.of) for each in owners if type(each) is Instance) or NOT_KNOWN
    if type(owners[0]) is Package or (type(owners[0]) is Foreign and written[:1].isupper() and not written.isupper()):
        return packages.member_type(engine, owners[0], written, where.source)
    getter = f"get{written[:1].upper()}{written[1:]}"
    if space == VALUE and library.declared(getter, CALLEE):
        found = _operation(engine, terms.Operation(Given(owners), getter), where, at, space)
    if is_known(found):
        return found
    is_generated = any(isinstance(each, Foreign) and each.name.endswith("Binding") for each in owners)  # Of a layout.
    return NOT_KNOWN if is_generated or may_hold_ours(owners) else EXTERNAL


def _defined(engine: Engine, node: Defined, where: Definition, at: int, space: int) -> Values:
    """Replace an alias by the type that it stands for. Its type parameters are filled in by `Policy.apply`."""
    of = where.source.definition(node.scope)
    if of.scope.kind != CLASS or not of.scope.flags & terms.ALIAS:
        return evaluation.defined(of)
    found = engine.once(_aliased, engine, of) or NOT_KNOWN
    return (*found, Slot(of.vertex)) if engine.keeps_slots and of.symbol != NO_SYMBOL else found


def _aliased(engine: Engine, alias: Definition) -> Values:
    return without_slots(engine.evaluate(alias.scope.subject, alias, alias.scope.start - 1, TYPE))


def _value(engine: Engine, written: Expression, where: Definition, at: int) -> Values:
    return tuple(map(subtyping.as_value, without_slots(engine.evaluate(written, where, at, VALUE))))


def _either(engine: Engine, node: Either, where: Definition, at: int, space: int) -> Values:
    return subtyping.common(engine, (_value(engine, option, where, at) for option in node.options))


def _this(engine: Engine, node: SelfValue | terms.LabeledThis, where: Definition, at: int, space: int) -> Values:
    return receivers.this(engine, where, at, getattr(node, "label", ""))


def _super(engine: Engine, node: SuperValue, where: Definition, at: int, space: int) -> Values:
    return tuple(Super(own.of) if isinstance(own, Type) else own for own in members.self_type(engine, where))


def _super_of(engine: Engine, node: terms.SuperOf, where: Definition, at: int, space: int) -> Values:
    named = engine.evaluate(node.type, where, at, TYPE)
    return tuple(Instance(each.of, exact=True) if isinstance(each, Type) else each for each in named)


def _smart_cast(engine: Engine, node: terms.SmartCast, where: Definition, at: int, space: int) -> Values:
    """Put the new type first. It takes its type arguments from the old one, unless that is already a subtype."""
    before = engine.evaluate(node.value, where, at, VALUE)
    added = _value(engine, node.also, where, at)
    if is_known(before) and is_known(added) and subtyping.fit(engine, before, added) == SAME:
        return before
    added = tuple(subtyping.with_arguments_from(engine, each, before) for each in added)
    return union((added, tuple(each for each in before if each not in NOT_KNOWN)))


def _operation(engine: Engine, node: terms.Operation, where: Definition, at: int, space: int) -> Values:
    return engine.once(_operation_result, engine, node, where, at) or NOT_KNOWN


def _operation_result(engine: Engine, node: terms.Operation, where: Definition, at: int) -> Values:
    site = unspelled(Member(node.receiver, node.name), node.arguments, where, at)
    return union(inference.call(engine, callee, site) for callee in callees.called(engine, site))


def _element(engine: Engine, node: Element, where: Definition, at: int, space: int) -> Values:
    return _operation(engine, terms.Operation(terms.Operation(node.of, "iterator"), "next"), where, at, space)


def _nth(engine: Engine, node: Nth, where: Definition, at: int, space: int) -> Values:
    """Return a component: a data class's property, an element of a list, or what `componentN` gives."""
    whole = _value(engine, node.of, where, at)
    for each in subtyping.classes_of(engine, whole):
        if isinstance(each, Instance) and each.of.source.language == "kotlin" and each.of.scope.flags & terms.DATA:
            primary = receivers.functions_of(engine, each.of, CONSTRUCTOR)[:1]
            for label in primary[0].scope.labels[node.position :][:1] if primary else ():
                return without_slots(member_of(engine, whole, label, where, at, VALUE))
        if any(subtyping.seen_as(engine, each, Foreign(kind)) for kind in _COMPONENTS):
            return _element(engine, Element(Given(whole)), where, at, space)
    component = f"component{node.position + 1}"
    listed = _read(engine, Member(Given(whole), component), where, at, VALUE)
    return listed or _operation(engine, terms.Operation(Given(whole), component), where, at, space)


def _expected(engine: Engine, node: terms.Expected, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    return engine.once(inference.expected, engine, site, node.position) if site else NOT_KNOWN


def _lambda_parameter(engine: Engine, node: terms.LambdaParameter, where: Definition, at: int, space: int) -> Values:
    shape = lambdas.expected_shape(engine, where)
    return union(shape.parameters[node.position :][:1] if shape else ()) or NOT_KNOWN


def _reference(engine: Engine, node: terms.CallableReference, where: Definition, at: int, space: int) -> Values:
    """Return a function whose result is that of the function or the property that is named."""
    site = unspelled(node.named, (), where, at)
    functions = [each for each in callees.referenced(engine, site) if isinstance(each, Function)]
    result = subtyping.common(engine, (inference.call(engine, each, site) for each in functions))
    if not functions:
        result = _value(engine, node.named, where, at)
    return (Foreign(subtyping.REFERENCE, (result,)),)


def _item(engine: Engine, node: Item, where: Definition, at: int, space: int) -> Values:
    return _operation(engine, terms.Operation(node.of, "get", (None,)), where, at, space)


def _before_colons(engine: Engine, node: TypeNamed, where: Definition, at: int, space: int) -> Values:
    """Return what stands before `::`. After a class may come a member of its instances."""
    values = engine.evaluate(node.type, where, at, VALUE)
    return *values, *(Instance(each.of, each.arguments) for each in values if type(each) is Type)


def _placed(engine: Engine, node: terms.Placed, where: Definition, at: int, space: int) -> Values:
    return _value(engine, node.value, where, node.at)


def _property(engine: Engine, node: terms.Property, where: Definition, at: int, space: int) -> Values:
    return engine.evaluate(node.value, where, at, VALUE)


def _given(engine: Engine, node: Given, where: Definition, at: int, space: int) -> Values:
    values: Values = node.values
    return values


EVALUATORS: dict[type, Evaluator] = evaluation.EVALUATORS | {
    Member: _member,
    Defined: _defined,
    Import: packages.evaluate_import,
    Either: _either,
    SelfValue: _this,
    SuperValue: _super,
    Element: _element,
    Item: _item,
    Nth: _nth,
    TypeNamed: _before_colons,
    Given: _given,
    terms.LabeledThis: _this,
    terms.SuperOf: _super_of,
    terms.SmartCast: _smart_cast,
    terms.Operation: _operation,
    terms.Expected: _expected,
    terms.LambdaParameter: _lambda_parameter,
    terms.CallableReference: _reference,
    terms.Placed: _placed,
    terms.Property: _property,
}
