"""Says how Java and Kotlin see Scala: a `val` as its accessors, and a companion's members as static methods."""

import re

from satori.extract.expressions import Defined, Expression, InstanceOf, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, END, FUNCTION, Scope, Use
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Function, Instance, Type
from satori.languages.java.neighbours import MADE, made_method, neighbours
from satori.languages.java.terms import CONSTRUCTOR, LEAVES_PACKAGE
from satori.languages.scala import hierarchy
from satori.languages.scala.hierarchy import has_flag
from satori.languages.scala.terms import CASE, OBJECT, Local

_BEAN = re.compile(rb"(Boolean)?BeanProperty\s++(?:\w++\s++)*\Z")
_MAX_MODIFIERS = 100  # The bytes between an annotation and the name of its field.


def methods(engine: Engine, of: Definition, name: str) -> list[Definition]:
    """Return the methods of a name that a class has. It has a static one for each of its companion's."""
    found = _own(engine, of, name)
    companion = None if found or has_flag(of, OBJECT) or name == CONSTRUCTOR else hierarchy.companion(of)
    if companion:
        inherited = hierarchy.select(engine, (Instance(companion),), name, CALLEE)
        found = [each.of for each in inherited if type(each) is Function and hierarchy.is_method(each)]
        line = (companion, *(each.of for each in members.ancestors(engine, companion) if type(each) is Type))
        found = found or [method for holder in line for method in _accessors_named(engine, holder, name)][:1]
    return found or ([engine.kept(_apply, of)] if name == "apply" and has_flag(of, CASE) else [])


def _own(engine: Engine, of: Definition, name: str) -> list[Definition]:
    values = engine.policy.own_member(of, name, CALLEE) or ()
    found = [each.of for each in values if type(each) is Function and hierarchy.is_method(each)]
    return found or _accessors_named(engine, of, name)


def _accessors_named(engine: Engine, holder: Definition, name: str) -> list[Definition]:
    made = engine.kept(_accessors, holder) if holder.source.language == "scala" else ()
    return [method for method in made if method.scope.name == name]


def accessors(engine: Engine, symbol: Vertex) -> list[Definition]:
    """Return the methods that stand for a `val` or a `var`, if there is another language to call them."""
    is_alone = len(neighbours(engine)) < 2 and "java" not in engine.kept(engine.files.language_names)
    holder = None if is_alone or symbol.kind not in ("field", "constant") else members.holder(engine, symbol)
    return [each for each in engine.kept(_accessors, holder) if each.symbol == symbol.symbol] if holder else []


def _accessors(holder: Definition) -> list[Definition]:
    found = []
    text = holder.source.text
    for name, bindings in holder.scope.names.items():
        for binding in bindings:
            if binding.symbol == NO_SYMBOL or binding.end != END or type(binding.value) is Defined:
                continue
            at, value = binding.at, Local(holder.number, name, binding.at)
            getters, setters = [name], [f"{name}_$eq"]
            if bean := _BEAN.search(text, max(0, at - _MAX_MODIFIERS), at):
                capitalized = f"{name[:1].upper()}{name[1:]}"
                getters.append(f"is{capitalized}" if bean[1] else f"get{capitalized}")
                setters.append(f"set{capitalized}")
            if not hierarchy.is_variable(Vertex(holder.source, binding.symbol)):
                setters = []
            scopes = [_scope(each, at, [], value) for each in getters]
            scopes += [_scope(each, at, [value], None) for each in setters]
            found += [made_method(holder, scope, binding.symbol) for scope in scopes]
    return found


def _scope(name: str, at: int, parameters: list[Expression], returns: Expression) -> Scope:
    return Scope(
        FUNCTION,
        MADE,
        at,
        at,
        name,
        flags=LEAVES_PACKAGE,
        returns=returns,
        parameters=parameters,
        required=len(parameters),
    )


def applied_by_others(engine: Engine) -> set[str]:
    """Return each `A` of which another language calls `A.apply`. Scala's own calls of that go by the name `A`."""
    files, rows = engine.files.uses_named("apply", Use.CALL, Use.PASS)
    places = ((engine.files.open(file), row) for file, row in zip(files.tolist(), rows.tolist(), strict=True))
    callees = (source.site(row).expression for source, row in places if source.language in ("java", "kotlin"))
    return {last_name(callee.owner) for callee in callees if type(callee) is Member}


def _apply(of: Definition) -> Definition:
    """Make the `apply` that the compiler gives a case class. Its calls are edges to the class."""
    scope = _scope("apply", of.scope.start, of.scope.parameters, InstanceOf(Defined(of.number)))
    return made_method(of, scope, of.symbol)
