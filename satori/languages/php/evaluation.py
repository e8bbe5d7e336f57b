"""Evaluates PHP's own kinds of expression, and takes values out of arrays and collections."""

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.uses import CALLEE, TYPE, VALUE, Use
from satori.graph.files import Definition
from satori.graph.resolving import calls, members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator, taken_out
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Type,
    Value,
    Values,
    given,
    is_known,
    substitute,
    union,
)
from satori.languages.php import hierarchy, inference
from satori.languages.php.terms import (
    CLASS_STRING,
    SCALAR,
    SERVICE,
    SHAPE,
    At,
    Callback,
    ClassOf,
    Documented,
    Entry,
    Narrowed,
    Parameter,
    ResultOf,
    Service,
    TraitMethod,
)


def _documented(engine: Engine, node: Documented, where: Definition, at: int, space: int) -> Values:
    """Prefer PHPDoc, unless it names nothing of the repository's or contradicts the declared class."""
    documented = engine.evaluate(node.documented, where, at, VALUE)
    declared = engine.evaluate(node.declared, where, at, VALUE)
    if not inference.is_telling(documented):
        return declared
    classes = [each for each in declared if isinstance(each, Instance)]
    if not classes or any(isinstance(each, Generic) for each in documented):
        return documented
    return documented if any(_is_a(engine, each, wide) for each in documented for wide in classes) else declared


def _is_a(engine: Engine, value: Value, wide: Value) -> bool:
    if not isinstance(value, Instance):
        return False
    if isinstance(wide, Foreign):
        return wide.name in hierarchy.ancestor_names(engine, value.of)
    return isinstance(wide, Instance) and members.is_subtype(engine, value.of, wide.of)


def _narrowed(engine: Engine, node: Narrowed, where: Definition, at: int, space: int) -> Values:
    """Keep what was of the tested type already. A single type that is unrelated to that holds as well."""
    tested = engine.evaluate(node.tested, where, at, VALUE)
    before = engine.evaluate(node.subject, where, at, VALUE)
    known = [each for each in before if isinstance(each, Instance)]
    if len(before) == 1 and known:
        if any(_is_a(engine, known[0], each) for each in tested):
            return before
        if not any(_is_a(engine, each, known[0]) for each in tested):
            return union((tested, before))
    return tested if is_known(tested) else before


def _entry(engine: Engine, node: Entry, where: Definition, at: int, space: int) -> Values:
    def take(value: Value) -> Values:
        if not (isinstance(value, Foreign) and value.name.startswith(SHAPE)):
            return engine.policy.item(value)
        entries = dict(zip(value.name[1:].split(","), value.arguments, strict=False))
        return entries.get(node.key) or NOT_KNOWN

    return taken_out(engine.evaluate(node.of, where, at, VALUE), take)


def instance_named(values: Values) -> Values:
    """Return an instance of each class that these strings name, or that these objects have."""
    found: list[Values] = []
    for value in values:
        if isinstance(value, Foreign) and value.name in (CLASS_STRING, SCALAR):
            found.append(value.arguments[0] if value.arguments else NOT_KNOWN)
        else:
            found.append((value,))
    return union(found)


def _class_of(engine: Engine, node: ClassOf, where: Definition, at: int, space: int) -> Values:
    return instance_named(engine.evaluate(node.value, where, at, VALUE))


def _callback(engine: Engine, node: Callback, where: Definition, at: int, space: int) -> Values:
    found = engine.evaluate(node.callee, where, at, CALLEE)
    return tuple(each for each in found if isinstance(each, Function | Mark)) or NOT_KNOWN


def _trait_method(engine: Engine, node: TraitMethod, where: Definition, at: int, space: int) -> Values:
    traits = [each for written in node.traits for each in engine.evaluate(written, where, at, TYPE)]
    found = union(hierarchy.member_of(engine, each.of, node.name, space) for each in traits if isinstance(each, Type))
    return found or (Foreign(node.name, (), Foreign()),)


def _at(engine: Engine, node: At, where: Definition, at: int, space: int) -> Values:
    return engine.evaluate(node.value, where, node.position, space)


def _result_of(engine: Engine, node: ResultOf, where: Definition, at: int, space: int) -> Values:
    return calls.returned_by_any(engine, engine.evaluate(node.callee, where, at, CALLEE)) or NOT_KNOWN


def _service(engine: Engine, node: Service, where: Definition, at: int, space: int) -> Values:
    return engine.once(_bound_to, engine, node.key)


def _bound_to(engine: Engine, key: str) -> Values:
    """Return what providers bind to a key: a class, an object, or the result of a closure."""
    sites = engine.files.sites_named(SERVICE + key, Use.EXTENDED)
    sites = [site for site in sites if not site.where.vertex.is_test]
    bound = union(engine.evaluate(site.expression, site.where, site.at, VALUE) for site in sites)
    made = union(calls.returned(engine, each) if isinstance(each, Function) else (each,) for each in bound)
    return calls.guessed(instance_named(made))


EVALUATORS: dict[type, Evaluator] = {
    Parameter: inference.parameter,
    Documented: _documented,
    Narrowed: _narrowed,
    Entry: _entry,
    ClassOf: _class_of,
    Callback: _callback,
    TraitMethod: _trait_method,
    At: _at,
    ResultOf: _result_of,
    Service: _service,
}


def element(engine: Engine, value: Value, methods: tuple[str, ...]) -> Values:
    """Return what an array or a collection holds. A class may show that by the result of one of these methods."""
    if isinstance(value, Foreign):
        if value.name.startswith(SHAPE):
            return union(value.arguments) or NOT_KNOWN
        if value.name in (FUNCTION_TYPE, CLASS_STRING) or not value.arguments:
            return NOT_KNOWN
        return value.arguments[:2][-1] if value.name == "Generator" else value.arguments[-1]
    if not isinstance(value, Instance):
        return NOT_KNOWN
    for above in substitute(members.ancestors(engine, value.of), given(value.of, value.arguments)):
        if isinstance(above, Foreign) and above.arguments:
            return element(engine, above, methods)
    if value.arguments and not value.of.scope.generics:
        return value.arguments[-1]
    for name in methods:
        found = calls.returned_by_any(engine, members.find_member(engine, value, name, CALLEE) or ())
        if found:
            return (
                taken_out(found, lambda each: element(engine, each, ("current",))) if name == "getIterator" else found
            )
    return NOT_KNOWN
