"""Finds what the top level of a file sees: its imports, its package and its wildcards."""

from collections.abc import Iterator
from typing import NamedTuple, cast

from satori.extract.expressions import Defined, Import, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, TYPE, Binding, Use
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import members, names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Package, Type, Value, Values, union, vertex_of
from satori.languages.java.neighbours import types_in as java_types_in
from satori.languages.java.project import package_of
from satori.languages.java.terms import ARRAY, PRIVATE
from satori.languages.kotlin import library
from satori.languages.kotlin.project import KotlinProject, is_script
from satori.languages.kotlin.terms import Property

_MAX_PARTS = 32  # Of a qualified name.


class Declared(NamedTuple):
    """One binding of a name, which is not evaluated until it is needed."""

    scope: Definition
    name: str
    position: int

    @property
    def binding(self) -> Binding:
        return self.scope.scope.names[self.name][self.position]

    @property
    def definition(self) -> Definition | None:
        value = self.binding.value
        return self.scope.source.definition(value.scope) if type(value) is Defined else None

    @property
    def symbol(self) -> int:
        return own.symbol if (own := self.definition) else self.binding.symbol

    @property
    def flags(self) -> int:
        value = self.binding.value
        return value.flags if type(value) is Property else own.scope.flags if (own := self.definition) else 0

    def is_visible(self, user: ParsedFile) -> bool:
        source = self.scope.source
        return user is source or not (self.flags & PRIVATE or is_script(source))

    def values(self, engine: Engine, space: int) -> Values:
        return names.binding(engine, self.scope, self.name, self.position, space)


Imported = tuple[tuple[Value, str], ...]  # Packages, objects or classes, each with the name that is looked for in it.


def project_of(engine: Engine) -> KotlinProject:
    return cast(KotlinProject, engine.policy.project)


def declared_in(scope: Definition, name: str, space: int) -> list[Declared]:
    """Return what a file or a type declares under a name, without its imports and smart casts."""
    bindings = enumerate(scope.scope.names.get(name, ()))
    return [Declared(scope, name, at) for at, each in bindings if each.spaces & space and _declares(each)]


def _declares(binding: Binding) -> bool:
    return binding.spaces != ANY and not binding.start


def in_package(engine: Engine, package: str, name: str, space: int, user: ParsedFile | None = None) -> list[Declared]:
    """Return a package's top-level declarations of a name in Kotlin: all of them, or those that a file may use."""
    modules = project_of(engine).declaring(package, name)
    found = (each for module in modules for each in declared_in(module, name, space))
    return [each for each in found if user is None or each.is_visible(user)]


def types_in(engine: Engine, package: str, name: str, user: ParsedFile | None = None) -> Values:
    """Return a package's top-level type of a name in any language, with an alias replaced by what it stands for."""
    own = {each.definition: each for each in in_package(engine, package, name, TYPE, user) if each.definition}
    others = (each.of for each in java_types_in(engine, package, name, "kotlin") if isinstance(each, Type))
    found = [*filter(None, own), *others]
    if user is not None:
        found = [each for each in found if each.source is user] or project_of(engine).visible(found, user)
    return union(own[each].values(engine, TYPE) if each in own else (Type(each),) for each in found)


def imports(engine: Engine, source: ParsedFile, name: str) -> tuple[Imported, ...]:
    """Return where a file looks for a name: in its imports of that name, then its package, then its wildcards."""
    module = source.module
    written = (each.value for each in module.scope.names.get(name, ()) if each.spaces == ANY)
    single = tuple(
        (owner, each.name)
        for each in written
        if type(each) is Member
        for owner in engine.evaluate(each.owner, module, 0, TYPE)
    )
    wildcards = tuple((owner, name) for owner in engine.once(_wildcards, engine, module))
    return tuple(filter(None, (single, ((Package(package_of(source)), name),), wildcards)))


def is_imported(source: ParsedFile, name: str) -> bool:
    return any(each.spaces == ANY for each in source.module.scope.names.get(name, ()))


def _wildcards(engine: Engine, module: Definition) -> Values:
    return tuple(owner for each in module.scope.wildcards for owner in engine.evaluate(each, module, 0, TYPE))


def type_in_file(engine: Engine, module: Definition, name: str) -> Values:
    """Return the type that a name means at the top level of a file, or nothing if it is not the repository's."""
    if library.is_library(module):
        return ()
    for level in imports(engine, module.source, name):
        if found := union(type_in(engine, owner, original, module.source) for owner, original in level):
            return found
        if is_imported(module.source, name):
            return outside(level[0][1])
    return ()


def type_in(engine: Engine, owner: Value, name: str, user: ParsedFile | None) -> Values:
    if isinstance(owner, Package):
        return types_in(engine, owner.name, name, user)
    return engine.policy.find_member(owner, name, TYPE) or () if isinstance(owner, Type) else ()


def outside(name: str) -> Values:
    """Return the type of a name that the repository does not define."""
    if name in library.PRIMITIVE_ARRAYS:
        return (Foreign(ARRAY, ((Foreign(library.PRIMITIVE_ARRAYS[name]),),)),)
    return (Foreign(library.JAVA_NAMES.get(name, name)),)


def member_type(engine: Engine, owner: Value, name: str, user: ParsedFile | None) -> Values:
    """Return `owner.name` as a type or a package. Only its case tells which one something from outside is."""
    if found := type_in(engine, owner, name, user):
        return found
    if isinstance(owner, Package) and name[:1].islower():
        return (Package(f"{owner.name}.{name}".lstrip(".")),)
    return (owner,) if name == "Companion" and isinstance(owner, Foreign) else outside(name)


def evaluate_import(engine: Engine, node: Import, where: Definition, at: int, space: int) -> Values:
    """Return the package or the type that a qualified name means."""
    found: Values = (Package(""),)
    for name in node.module.split(".", _MAX_PARTS) if node.module else ():
        found = union(member_type(engine, owner, name, where.source) for owner in found)
        if not any(isinstance(each, Package | Type) for each in found):
            is_capitalized_package = len(engine.files.uses_named(node.module, Use.EXTENDED)[0]) > 0
            return (Package(node.module),) if is_capitalized_package else found
    return found


def imported(engine: Engine, site: Site) -> Iterator[Vertex]:
    """Yield the symbols that an import names, and the files that hold them."""
    written = site.expression
    owners = engine.evaluate(written.owner if type(written) is Member else written, site.where, 0, TYPE)
    for owner in owners:
        found: list[Vertex] = []
        if type(written) is Member:
            found = _symbols_in(engine, owner, written.name, site.source)
        elif isinstance(owner, Package):
            yield from map(Vertex, engine.policy.project.files_of(owner))
        elif vertex := vertex_of(owner):
            found = [vertex]
        yield from (each for each in found if each.symbol != NO_SYMBOL)
        if type(written) is not Member or isinstance(owner, Package):
            yield from (Vertex(each.source) for each in found)


def _symbols_in(engine: Engine, owner: Value, name: str, user: ParsedFile) -> list[Vertex]:
    if isinstance(owner, Type):
        holders = [owner.of, *(each.of for each in members.ancestors(engine, owner.of) if isinstance(each, Type))]
        found = next(filter(None, (declared_in(holder, name, ANY) for holder in holders)), [])
        return [Vertex(each.scope.source, each.symbol) for each in found]
    if not isinstance(owner, Package):
        return []
    found = in_package(engine, owner.name, name, ANY, user)
    seen = {each.source for each in project_of(engine).visible([each.definition or each.scope for each in found], user)}
    own = [Vertex(each.scope.source, each.symbol) for each in found if each.scope.source in seen]
    return own or list(filter(None, map(vertex_of, types_in(engine, owner.name, name, user))))
