"""Answers which members Lombok generates for a class, and which symbols they stand for."""

from collections.abc import Iterator

from satori.extract.expressions import last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import TYPE, VALUE, Use
from satori.graph.files import Definition, Vertex
from satori.graph.resolving.engine import Engine, Family
from satori.graph.resolving.values import Type, Values
from satori.languages.java.lombok import config
from satori.languages.java.lombok.builders import Builders
from satori.languages.java.lombok.classes import add_members
from satori.languages.java.lombok.making import Members, annotated
from satori.languages.java.lombok.naming import field_names
from satori.languages.java.terms import LOMBOK_CLASS, LOMBOK_PREFIX


def generated_methods(engine: Engine, of: Definition, name: str) -> list[Definition]:
    """Return the generated methods of a name. The symbol of each is the field, class or method that it stands for."""
    return [method for members in _members_of(engine, of) for method in members.methods.get(name, ())]


def generated_member(engine: Engine, of: Definition, name: str, space: int) -> Values | None:
    """Return a builder's class or a logger, or None if there is none of this name."""
    for members in _members_of(engine, of):
        if space & (TYPE | VALUE) and name in members.types:
            return (Type(members.types[name]),)
        if space & VALUE and name in members.fields:
            return engine.evaluate(members.fields[name], of, of.scope.start, VALUE)
    return None


def standing_for(engine: Engine, symbol: Vertex) -> list[Definition]:
    """Return the generated methods whose calls are edges to a symbol."""
    source = symbol.source
    if symbol.symbol == NO_SYMBOL or not engine.kept(_is_used, engine):
        return []
    is_class = symbol.kind == "class"
    holder = symbol.definition if is_class else source.definition_of(source.parent_of(symbol.symbol))
    return engine.kept(_by_symbol, engine, holder).get(symbol.symbol, []) if holder and annotated(holder) else []


def fields_behind(engine: Engine, name: str) -> list[Vertex]:
    """Return the fields, in any class, that have a generated method of this name."""
    return engine.kept(_fields_behind, engine, name) if engine.kept(_is_used, engine) else []


def _fields_behind(engine: Engine, name: str) -> list[Vertex]:
    spellings = dict.fromkeys(field_names(name, engine.kept(_all_prefixes, engine)))
    named = (symbol for spelling in spellings for symbol in engine.files.symbols_named(spelling))
    fields = (symbol for symbol in named if symbol.kind in ("field", "constant"))
    return [field for field in fields if any(each.scope.name == name for each in standing_for(engine, field))]


def _members_of(engine: Engine, of: Definition) -> Iterator[Members]:
    """Yield what a class gets by its own annotations, and as a builder by those of the class around it."""
    for holder in (of, of.parent):
        if holder and annotated(holder) and (members := engine.kept(_generate, engine.family, holder).get(of)):
            yield members


def _generate(family: Family, of: Definition) -> dict[Definition, Members]:
    """Generate the members of a class and of its builders. All languages of the family must see the same ones."""
    facts = annotated(of)
    assert facts
    settings = family.memo.kept(
        config.settings_in, family.engine("java", of.source.top).policy.project, of.source.folder
    )
    members = Members(of)
    add_members(members, facts, settings)
    return Builders(members, facts, settings).add_all() | {of: members}


def _by_symbol(engine: Engine, of: Definition) -> dict[int, list[Definition]]:
    found: dict[int, list[Definition]] = {}
    for members in engine.kept(_generate, engine.family, of).values():
        for methods in members.methods.values():
            for method in methods:
                found.setdefault(method.symbol, []).append(method)
    return found


def _is_used(engine: Engine) -> bool:
    return len(engine.files.uses_named(LOMBOK_CLASS, Use.EXTENDED)[0]) > 0


def _all_prefixes(engine: Engine) -> list[str]:
    """Return the prefixes of fields that any annotation or configuration names."""
    project = engine.policy.project
    found = {last_name(site.expression) for site in engine.files.sites_named(LOMBOK_PREFIX, Use.EXTENDED)}
    for source in project.files_called(config.CONFIG):
        found.update(engine.kept(config.settings_in, project, source.folder).get("lombok.accessors.prefix", ()))
    return sorted(found)
