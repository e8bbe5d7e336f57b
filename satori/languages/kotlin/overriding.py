"""Tells which functions and properties run in place of others: overrides, and the `actual` for an `expect`."""

from satori.extract.expressions import last_name
from satori.extract.facts import unnumbered
from satori.extract.uses import CLASS, GETTER
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import Function, Instance, given, own_generics
from satori.languages.java.heirs import fulfils_through_heir
from satori.languages.java.project import package_of
from satori.languages.kotlin import subtyping
from satori.languages.kotlin.java_view import declaration_of
from satori.languages.kotlin.receivers import erasure, functions_of
from satori.languages.kotlin.terms import ACTUAL, EXPECT, OVERRIDE


def overrides(engine: Engine, method: Vertex, target: Target) -> bool:
    declared = declaration_of(method)
    if declared is None or method == target.vertex or target.receiver is None:
        return False
    own, base = method.definition, target.vertex.definition
    if declared.flags & ACTUAL and _is_actual_for(method, target.vertex):
        return True
    holder = declared.scope
    if holder is target.receiver or not members.is_subtype(engine, holder, target.receiver):
        return bool(
            own and base and holder.scope.kind == CLASS and fulfils_through_heir(engine, own, base, target.receiver)
        )
    if not declared.flags & OVERRIDE:
        return False
    if own is None or own.scope.flags & GETTER:
        return target.vertex.kind in ("field", "constant", "function")
    if base is None:  # A Java field, for which Lombok makes the method.
        return target.vertex.source.language == "java"
    return _has_signature(engine, own, base)


def _has_signature(engine: Engine, own: Definition, base: Definition) -> bool:
    if own.parent is None or base.parent is None or len(own.scope.parameters) != len(base.scope.parameters):
        return False
    above = subtyping.seen_as(engine, Instance(own.parent, own_generics(own.parent)), Instance(base.parent))
    if not isinstance(above, Instance):
        return False
    known = tuple(given(above.of, above.arguments).items())
    wanted = erasure(engine, Function(base, None, known))
    if erasure(engine, Function(own)) == wanted:
        return True
    # The two may spell one library type differently. That is so if neither has a rival.
    rivals = (each for of in (own, base) if of.parent for each in functions_of(engine, of.parent, of.scope.name))
    is_alone = sum(len(each.scope.parameters) == len(own.scope.parameters) for each in rivals) == 2
    pairs = zip(erasure(engine, Function(own)), wanted, strict=True)
    return (
        is_alone
        and own.source.language != base.source.language
        and all(
            one == other or not (isinstance(one, Definition) or isinstance(other, Definition)) for one, other in pairs
        )
    )


def _is_actual_for(actual: Vertex, other: Vertex) -> bool:
    expected = other.definition
    if other.source.language != "kotlin" or package_of(actual.source) != package_of(other.source):
        return False
    if unnumbered(actual.qualified) != unnumbered(other.qualified):
        return False
    own = actual.definition
    if own is None or expected is None:
        declared = declaration_of(other)
        return declared is not None and bool(declared.flags & EXPECT or is_expected(declared.scope))
    return is_expected(expected) and _type_names(own) == _type_names(expected)


def _type_names(of: Definition) -> list[str]:
    """Name the parameters' types as they are written, since each platform may have its own of a name."""
    return [last_name(getattr(each, "type", None)) for each in of.scope.parameters]


def is_expected(of: Definition | None) -> bool:
    """Tell whether a declaration, or a class around it, is marked `expect`."""
    while of is not None and of.source.language == "kotlin":
        if of.scope.flags & EXPECT:
            return True
        of = of.parent
    return False
