"""Says how Java sees Kotlin: files as classes, properties as accessors, and functions under their JVM names."""

import re
from collections import defaultdict

from msgspec.structs import replace

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CLASS, FINAL, FUNCTION, GETTER, MODULE, TYPE, Scope
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Type, Values
from satori.languages.java.neighbours import MADE, made_method
from satori.languages.java.project import package_of
from satori.languages.java.terms import CONSTRUCTOR, LEAVES_PACKAGE, PRIVATE, STATIC
from satori.languages.kotlin import packages
from satori.languages.kotlin.packages import Declared, declared_in
from satori.languages.kotlin.project import facade_of
from satori.languages.kotlin.reading.statements import UNIT
from satori.languages.kotlin.receivers import header_of
from satori.languages.kotlin.subtyping import singleton
from satori.languages.kotlin.terms import ALIAS, EXPECT, JVM_STATIC, Property

_ACCESSOR = re.compile(r"([gs]et)([A-Z]\w*)")
_IS_NAME = re.compile(r"is(?![a-z])")


def types(engine: Engine, package: str, name: str) -> Values:
    """Return a package's classes of a name, or else the top level of a file that is compiled to such a class."""
    declared = [each.definition for each in packages.in_package(engine, package, name, TYPE)]
    classes = [of for of in declared if of and not of.scope.flags & ALIAS]
    classes = [of for of in classes if not of.scope.flags & EXPECT] or classes
    return tuple(map(Type, classes or _facade(engine, package, name)[:1]))


def _facade(engine: Engine, package: str, name: str) -> list[Definition]:
    """Return the files that make up a class. There are several with `@JvmMultifileClass`."""
    project = packages.project_of(engine)
    stems = {name[:-2], f"{name[:1].lower()}{name[1:-2]}", name[:-2].replace("_", ".")} if name.endswith("Kt") else ()
    named = (source.module for stem in sorted(stems) for source in project.files_called(f"{stem}.kt"))
    found = (*project.declaring(package, name), *named)
    return [each for each in found if package_of(each.source) == package and _class_name(each.source) == name]


def _class_name(source: ParsedFile) -> str:
    return source.module.scope.name or facade_of(source)


def methods(engine: Engine, of: Definition, name: str) -> list[Definition]:
    """Return the methods of a name that a class or a file is compiled to."""
    if of.scope.kind == MODULE:
        parts = _facade(engine, package_of(of.source), _class_name(of.source))
        return [method for part in parts for method in engine.kept(_methods, part).get(name, ())]
    own = engine.kept(_methods, of).get(name, [])
    companion = singleton(of)
    if companion is None or companion is of or name == CONSTRUCTOR:
        return own
    return own + [each for each in engine.kept(_methods, companion).get(name, ()) if each.scope.flags & JVM_STATIC]


def _methods(holder: Definition) -> dict[str, list[Definition]]:
    found = defaultdict(list)
    for name in holder.scope.names:
        for declared in declared_in(holder, name, ANY):
            for method in _compiled(declared):
                found[CONSTRUCTOR if name == CONSTRUCTOR else method.scope.name].append(method)
    return found


def _compiled(declared: Declared) -> list[Definition]:
    own, name, flags = declared.definition, declared.name, declared.flags
    if own and (own.scope.kind == CLASS or not flags & GETTER):
        jvm_name = header_of(own).jvm_name
        return (
            [] if own.scope.kind == CLASS else [_made(declared, replace(own.scope, name=jvm_name)) if jvm_name else own]
        )
    if flags & (PRIVATE | STATIC):
        return []
    value = declared.binding.value
    capitalized = f"{name[:1].upper()}{name[1:]}"
    getter_name = (type(value) is Property and value.jvm_name) or (
        name if _IS_NAME.match(name) else f"get{capitalized}"
    )
    at = declared.binding.at
    getter = own.scope if own else Scope(FUNCTION, MADE, at, at, returns=name)
    own_flags = LEAVES_PACKAGE | (flags & JVM_STATIC) | (STATIC if declared.scope.scope.kind == MODULE else 0)
    getter = replace(getter, name=getter_name, flags=own_flags)
    setter = replace(getter, name=f"set{name[2:] if _IS_NAME.match(name) else capitalized}", returns=UNIT)
    setter.parameters, setter.required = [*getter.parameters, getter.returns], getter.required + 1
    return [_made(declared, scope) for scope in ((getter,) if flags & FINAL else (getter, setter))]


def _made(declared: Declared, scope: Scope) -> Definition:
    """Make a method whose calls are edges to a declaration."""
    return made_method(declared.scope, scope, declared.symbol)


def accessors(engine: Engine, symbol: Vertex) -> list[Definition]:
    """Return the methods that stand for a symbol under another name."""
    declared = declaration_of(symbol) if "java" in engine.kept(engine.files.language_names) else None
    if declared is None:
        return []
    compiled = engine.kept(_methods, declared.scope).values()
    return [each for named in compiled for each in named if each.number == MADE and each.symbol == symbol.symbol]


def properties_behind(engine: Engine, accessor: str) -> list[Vertex]:
    """Return the properties, of any class, that have a getter or a setter of this name."""
    rest = accessor[3:] if accessor.startswith(("get", "set")) else ""
    spellings = dict.fromkeys((f"{rest[:1].lower()}{rest[1:]}", rest, f"is{rest}")) if rest else ()
    named = (
        each for name in spellings for each in engine.files.symbols_named(name) if each.source.language == "kotlin"
    )
    return [each for each in named if any(method.scope.name == accessor for method in accessors(engine, each))]


def property_names(accessor: Vertex) -> list[str]:
    """Return the properties as which Kotlin may use a method of Java's, if that is a getter or a setter."""
    found = _ACCESSOR.fullmatch(accessor.name)
    own = accessor.definition if found else None
    if found is None or own is None:
        return []
    is_setter, rest = found[1] == "set", found[2]
    if len(own.scope.parameters) != int(is_setter):
        return []
    name = rest.lower() if rest.isupper() else f"{rest[0].lower()}{rest[1:]}"
    return [name, f"is{rest}"] if is_setter else [name]


def declaration_of(symbol: Vertex) -> Declared | None:
    """Return the binding of a member or of a top-level symbol."""
    source = symbol.source
    if symbol.symbol == NO_SYMBOL:
        return None
    if own := symbol.definition:
        holders = [own.parent]
    else:
        parent = source.parent_of(symbol.symbol)
        around = source.definition_of(parent) if parent != NO_SYMBOL else source.module
        holders = [around, singleton(around) if around else None]
    found = (each for holder in holders if holder for each in declared_in(holder, symbol.name, ANY))
    return next((each for each in found if each.symbol == symbol.symbol), None)
