"""Narrows a search of the whole repository by how types are spelled, before anything is evaluated.

Evaluating may meet a cycle, and no result that has met one is kept. An index that is built from names alone is.
"""

from satori.extract.expressions import Apply, Builtin, Defined, Either, Expression, InstanceOf, last_name
from satori.extract.uses import CLASS, Use
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Instance, Type, Value
from satori.languages.scala.conformance import TOP
from satori.languages.scala.hierarchy import has_flag
from satori.languages.scala.library_types import ANCESTRY, scala_name
from satori.languages.scala.terms import ALIAS, IMPLICIT_LIST, RENAMED

UNTOLD = "?"  # Stands among the names of a type that only evaluation can tell.


def of_value(engine: Engine, value: Expression, source: ParsedFile) -> frozenset[str]:
    """Return the names of all the types that a value may have, if it declares or constructs one."""
    if type(value) is Builtin and value.name == IMPLICIT_LIST:
        value = value.arguments[0]
    if type(value) is InstanceOf and type(value.type) is Defined:
        return of_class(engine, source.definition(value.type.scope))
    if type(value) is InstanceOf:
        return _above(engine, _written(value.type))
    site = source.call_ending(value) if type(value) is int else None
    return _above(engine, _written(site.expression)) if site and site.kind == Use.NEW else frozenset([UNTOLD])


def of_class(engine: Engine, of: Definition) -> frozenset[str]:
    return _above(engine, _next_names(of)) | {of.scope.name}


def of_parts(engine: Engine, parts: list[Value]) -> set[str]:
    """Return the names of the types that a value has been found to have."""
    above = (each for part in parts if type(part) is Instance for each in members.ancestors(engine, part.of))
    found: set[str] = set()
    for each in (*parts, *above):
        if type(each) is Foreign:
            found.update((each.name, *ANCESTRY.get(scala_name(each), (scala_name(each),))))
        elif isinstance(each, Instance | Type):
            found.add(each.of.scope.name)
    return found


def class_taken_by(engine: Engine, of: Definition) -> str:
    """Return the type's name in a first parameter, if it can only be that of a class. Else return nothing."""
    first = next(iter(of.scope.parameters), None)
    names = _written(first.type) if type(first) is InstanceOf else []
    if len(names) != 1 or names[0] in (*TOP, *engine.kept(renames, engine)) or has_variable(frozenset(names), of):
        return ""
    named = [own for symbol in engine.files.symbols_named(names[0]) if (own := symbol.definition)]
    return names[0] if named and not any(has_flag(own, ALIAS) for own in named) else ""


def has_variable(names: frozenset[str], where: Definition | None) -> bool:
    """Tell whether one of these names is that of a type parameter in a scope."""
    while where and names.isdisjoint(where.scope.generics):
        where = where.parent
    return where is not None


def _above(engine: Engine, names: list[str]) -> frozenset[str]:
    return frozenset().union(*(engine.kept(_lineage, engine, name) for name in names))


def _lineage(engine: Engine, name: str) -> frozenset[str]:
    """Return a name, and those of all that any type of that name extends or stands for."""
    found = [name]
    seen = {name}
    for each in found:
        further = engine.kept(_bases_of_any, engine, each) - seen
        seen |= further
        found += further
    return frozenset(seen)


def _bases_of_any(engine: Engine, name: str) -> set[str]:
    found: set[str] = set()
    for symbol in engine.files.symbols_named(name):
        if symbol.source.family == "java" and (of := symbol.definition):
            found.update(_next_names(of))
    return found | engine.kept(renames, engine).get(name, set())


def renames(engine: Engine) -> dict[str, set[str]]:
    """Return the names that imports replace, by their new names."""
    found: dict[str, set[str]] = {}
    for site in engine.files.sites_named(RENAMED, Use.EXTENDED):
        for alias in site.arguments or ():
            found.setdefault(last_name(alias), set()).add(last_name(site.expression))
    return found


def _next_names(of: Definition) -> list[str]:
    if has_flag(of, ALIAS):
        values = (of.scope.returns, of.scope.subject)
        return [name for value in values if type(value) is InstanceOf for name in _written(value.type)]
    return [name for base in of.scope.bases for name in _written(base)] if of.scope.kind == CLASS else []


def _written(written: Expression) -> list[str]:
    if type(written) is Either:
        return [name for part in written.options for name in _written(part)]
    if type(written) is Builtin:
        return []
    return [last_name(written.generic if type(written) is Apply else written) or UNTOLD]
