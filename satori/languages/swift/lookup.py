"""Finds what a name means: among a value's members, and at the top level of the modules that a file sees."""

from typing import NamedTuple

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, EXTENSION, TYPE, VALUE, Use
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving import members, names, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.project import shared_parts
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Generic,
    Instance,
    Known,
    Mark,
    Package,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute_each,
    union,
)
from satori.languages.swift import conversions, hierarchy, library
from satori.languages.swift.hierarchy import Identity, identity, is_protocol
from satori.languages.swift.project import Sight, SwiftProject
from satori.languages.swift.terms import CALLABLE, INIT, PRIVATE, PUBLIC, STATIC


class Declared(NamedTuple):
    """One binding of a name in a module, a type or an extension."""

    scope: Definition
    position: int
    marks: int


def project_of(engine: Engine) -> SwiftProject:
    project = engine.policy.project
    assert isinstance(project, SwiftProject)
    return project


def _declared_in(scopes: tuple[Definition, ...], name: str, space: int) -> tuple[Declared, ...]:
    return tuple(
        Declared(scope, position, binding.spaces)
        for scope in scopes
        for position, binding in enumerate(scope.scope.names.get(name, ()))
        if binding.spaces & space and (scope.parent or not binding.start)
    )


# The top level


def top_level(engine: Engine, name: str, viewer: ParsedFile, space: int, module: str = "") -> Values:
    """Return what a name means at the top level. Functions overload across modules, and anything else hides."""
    project = project_of(engine)
    declared = engine.kept(_at_top_level, engine, name, space)
    if module:
        declared = tuple(each for each in declared if project.module_of(each.scope.source).name == module)
    ranked = [(project.sight(viewer, each.scope.source, each.marks), each) for each in declared]
    ranked = sorted((pair for pair in ranked if pair[0] <= Sight.IMPORTED), key=lambda pair: pair[0])
    if not ranked:
        return ()
    seen = [each for _, each in ranked]
    marks: Values = ()
    if not seen[0].marks & CALLABLE:
        seen = [each for sight, each in ranked if sight == ranked[0][0]]
        seen = [each for each in seen if each.marks & PRIVATE] or seen
        nearest = _nearest(project, seen, viewer)
        marks = (GUESSED,) if len(nearest) < len(seen) else ()
        seen = nearest
    found = (value for each in seen for value in names.binding(engine, each.scope, name, each.position, space))
    return *dict.fromkeys(found), *marks


def _nearest(project: SwiftProject, declared: list[Declared], viewer: ParsedFile) -> list[Declared]:
    """Choose among namesakes by their folders, unless a manifest says that they are in one module."""
    modules = {project.module_of(each.scope.source) for each in declared}
    if len(declared) == 1 or (len(modules) == 1 and all(module.is_declared for module in modules)):
        return declared
    nearness = [shared_parts(each.scope.source.path, viewer.path) for each in declared]
    return [each for each, near in zip(declared, nearness, strict=True) if near == max(nearness)]


def _at_top_level(engine: Engine, name: str, space: int) -> tuple[Declared, ...]:
    symbols = (each for each in engine.files.symbols_named(name) if each.source.language == "swift")
    sources = dict.fromkeys(each.source for each in symbols if each.source.parent_of(each.symbol) == NO_SYMBOL)
    return _declared_in(tuple(source.module for source in sources), name, space)


def module_named(engine: Engine, name: str, viewer: ParsedFile) -> Values:
    """Return the module of the repository that qualifies a name, as in `Core.Cart`."""
    project = project_of(engine)
    return (Package(name),) if project.is_module_in_sight(name, viewer) else ()


# Members


def member(engine: Engine, owners: Values, name: str, space: int, viewer: ParsedFile | None) -> Values:
    """Return `owner.name`. Several owners are the types of one value, as in `A & B`, so one that has it is enough."""
    marks = tuple(owner for owner in owners if owner is GUESSED)
    found = [value for owner in owners for value in declared_member(engine, owner, name, space, viewer)]
    if found:
        return *dict.fromkeys(found), *marks
    return undeclared_member(engine, owners, name, space)


def in_type(engine: Engine, scope: Definition, name: str, space: int) -> Values:
    """Look a bare name up among the members and the type parameters of the type around it."""
    found: list[Value] = []
    for own in engine.policy.self_type(scope):
        receiver = Instance(own.of, own.arguments, True) if isinstance(own, Type) else own
        found += declared_member(engine, receiver, name, space, scope.source, is_bare=True)
        if not found and name[0].isupper():
            found += _type_parameter(engine, receiver, name)
        if not found and isinstance(own, Foreign) and name in library.parameters(own.name):
            found += own.arguments[library.parameters(own.name).index(name) :][0]
    return tuple(dict.fromkeys(found))


def _type_parameter(engine: Engine, owner: Value, name: str) -> Values:
    """Return an associated type of a protocol to which a value conforms."""
    for holder in hierarchy.lineage(engine, owner):
        if isinstance(holder, Type) and name in holder.of.scope.generics and is_protocol(holder.of):
            return given(holder.of, holder.arguments).get(Generic(holder.of, name)) or (Generic(holder.of, name),)
    return ()


def undeclared_member(engine: Engine, owners: Values, name: str, space: int) -> Values:
    """Return a member that the repository does not declare for the types that a value is known to have."""
    return union(_missing(engine, owner, name, space) for owner in owners) or NOT_KNOWN


def declared_member(
    engine: Engine, owner: Value, name: str, space: int, viewer: ParsedFile | None, is_bare: bool = False
) -> Values:
    """Return the members of this name that the repository gives a value. Overloads come nearest first."""
    if isinstance(owner, Package):
        return top_level(engine, name, viewer, space, owner.name) if viewer else ()
    if (space == TYPE or name[0].isupper()) and (nested := _nested_type(engine, owner, name, space, viewer)):
        return nested
    holders = hierarchy.lineage(engine, owner)
    found = [(holder, each) for holder in holders for each in _own(engine, identity(holder), name, space, viewer)]
    if not found:
        return ()
    if not is_bare and name != INIT and isinstance(owner, Type | Instance):
        wanted = STATIC if isinstance(owner, Type) else 0
        suited = [pair for pair in found if pair[1].marks & STATIC == wanted]
        found = suited or (found if wanted else [])
    is_abstract = is_protocol(identity(holders[0]))
    found.sort(key=lambda pair: _precedence(pair[0], pair[1], is_abstract))
    if space != CALLEE and (stored := [pair for pair in found if not pair[1].marks & CALLABLE]):
        found = [
            pair
            for pair in stored
            if pair[0] == stored[0][0] and pair[1].scope.scope.kind == stored[0][1].scope.scope.kind
        ]
    elif space != CALLEE and name != INIT and name in library.COMMON_NAMES and _has_library_members(holders):
        return ()  # It is the library's property, and not the repository's method.
    receiver = members.viewpoint(owner)[1] if isinstance(owner, Type | Instance | Super) else None
    if receiver is None and isinstance(holders[0], Type) and not isinstance(owner, Foreign):
        receiver = Instance(holders[0].of, holders[0].arguments)
    values: list[Value] = []
    for holder, each in found:
        known = _known(engine, owner, holder, each.scope)
        if known is not None:
            values += substitute_each(names.binding(engine, each.scope, name, each.position, space), known, receiver)
    return tuple(values)


def _has_library_members(holders: Values) -> bool:
    return any(isinstance(each, Foreign) and each.name not in library.MARKERS for each in holders)


def _precedence(holder: Value, declared: Declared, is_abstract: bool) -> int:
    """Put a type's own members first. A default stands for a requirement, unless the receiver is only a protocol."""
    if not is_protocol(identity(holder)):
        return 0 if isinstance(holder, Type) or not is_abstract else 3
    return 1 if (declared.scope.scope.kind == EXTENSION) != is_abstract else 2


def _nested_type(engine: Engine, owner: Value, name: str, space: int, viewer: ParsedFile | None) -> Values:
    """Find a type without asking for the owner's bases first, since one of those may be nested in it."""
    if isinstance(owner, Generic):
        inner = f"{owner.name}.{name}"
        return (Generic(owner.of, inner),) if inner in owner.of.scope.generics else ()
    of = identity(owner)
    found = _declared_in((of,), name, space) if isinstance(of, Definition) else ()
    if not found and isinstance(of, Definition) and name in of.scope.generics:
        return (Generic(of, name),)
    found = found or tuple(_own(engine, of, name, space, viewer))
    if any(each.marks & CALLABLE for each in found):
        return ()
    return union(names.binding(engine, each.scope, name, each.position, space) for each in found)


def _own(engine: Engine, of: Identity, name: str, space: int, viewer: ParsedFile | None) -> list[Declared]:
    """Return what a type and the extensions in sight declare."""
    declared = engine.once(_in_parts, engine, of, name, space) if engine.kept(_is_declared, engine, name) else ()
    return [each for each in declared if _is_in_sight(engine, each, of, viewer)]


def _is_declared(engine: Engine, name: str) -> bool:
    """Tell whether any symbol has a name. That spares most names of the library a search of extensions."""
    return name[0] in "$_" or bool(engine.files.symbols_named(name))


def _in_parts(engine: Engine, of: Identity, name: str, space: int) -> tuple[Declared, ...]:
    return _declared_in(hierarchy.parts(engine, of), name, space)


def _is_in_sight(engine: Engine, declared: Declared, of: Identity, viewer: ParsedFile | None) -> bool:
    source = declared.scope.source
    if viewer is None or viewer is source:
        return True
    project = project_of(engine)
    if project.sight(viewer, source, declared.marks) != Sight.NONE:
        return True
    # Whoever has a value has its module, whatever the manifests seem to say.
    is_with_type = isinstance(of, Definition) and project.module_of(of.source) == project.module_of(source)
    return is_with_type and not declared.marks & PRIVATE and (of is declared.scope or bool(declared.marks & PUBLIC))


def _known(engine: Engine, owner: Value, holder: Value, part: Definition) -> Known | None:
    """Return what the type parameters in a member stand for, or None if its extension's `where` rules the owner out."""
    if isinstance(holder, Type):
        known = given(holder.of, holder.arguments)
        if is_protocol(holder.of) and isinstance(owner, Instance) and not is_protocol(owner.of):
            known |= _associated_types(engine, owner, holder.of)
        arguments = {generic.name: values for generic, values in known.items()}
    else:
        own = holder.arguments if isinstance(holder, Foreign) else ()
        arguments = dict(zip(library.parameters(getattr(holder, "name", "")), own, strict=False))
        known = {}
    if part.scope.kind != EXTENSION:
        return known
    if not is_protocol(identity(owner)) and not isinstance(owner, Generic):
        arguments["Self"] = engine.policy.instance(owner)
    for name, values in arguments.items():
        generic = Generic(part, name)
        if name in part.scope.generics and conversions.fit(engine, values, (generic,)) == overloads.NEVER:
            return None
        known[generic] = values
    return known


def _associated_types(engine: Engine, owner: Instance, protocol: Definition) -> Known:
    own = given(owner.of, owner.arguments)
    found = {name: _nested_type(engine, owner, name, TYPE, None) for name in protocol.scope.generics}
    return {
        Generic(protocol, name): substitute_each(union(map(engine.policy.instance, types)), own)
        for name, types in found.items()
        if types
    }


def _missing(engine: Engine, owner: Value, name: str, space: int) -> Values:
    if isinstance(owner, Mark):
        return (owner,)
    if name == INIT and isinstance(owner, Type | Instance | Foreign):
        return (Type(owner.of, owner.arguments) if isinstance(owner, Instance) else owner,)
    holders = hierarchy.lineage(engine, owner)
    if name[0].isupper() and (associated := _type_parameter(engine, owner, name)):
        return associated
    if isinstance(owner, Foreign):
        return engine.policy.foreign_member(owner, name, space)
    if isinstance(owner, Type) and name == "allCases":
        return (Foreign("Array", ((Instance(owner.of),),)),)
    if isinstance(owner, Instance | Generic) and (sequence := as_sequence(engine, owner)):
        return engine.policy.foreign_member(sequence, name, space)
    if name in ("map", "flatMap") and space == CALLEE:
        return (Foreign(name, (), Foreign("Optional", ((owner,),))),)
    bases = [each for each in holders if isinstance(each, Foreign) and each.name not in library.MARKERS]
    if bases or (name in library.SYNTHESISED and holders):
        return engine.policy.foreign_member(bases[0] if bases else Foreign(), name, space)
    return NOT_KNOWN if holders or isinstance(owner, Generic) else ()


def as_sequence(engine: Engine, value: Value) -> Foreign | None:
    """Return the library's sequence that a type of the repository or a type parameter conforms to."""
    found = next((each for each in hierarchy.lineage(engine, value) if identity(each) == "Sequence"), None)
    if not isinstance(found, Foreign):
        return None
    if found.arguments:
        return found
    element = _nested_type(engine, value, "Element", TYPE, None)
    if element:
        element = union(map(engine.policy.instance, element))
        known = given(value.of, value.arguments) if isinstance(value, Instance) else {}
        return Foreign("Sequence", (substitute_each(element, known),))
    return Foreign("Sequence", (engine.policy.item(value) if isinstance(value, Instance) else NOT_KNOWN,))


def in_library_extensions(engine: Engine, owner: Value, name: str, viewer: ParsedFile) -> Values:
    """Return the methods that extend a library type of which a value may be, for all that is known of it."""
    line = hierarchy.lineage(engine, owner)
    is_open = not line or _has_library_members(line)
    is_value = bool(line) and (identity(line[0]) in library.VALUE_TYPES or identity(line[0]) == FUNCTION_TYPE)
    found: list[Value] = []
    for each in engine.once(_library_methods, engine, name):
        subject = hierarchy.extended(engine, each.scope)
        if subject == "Optional":
            may_be = True
        elif isinstance(subject, str):
            may_be = (
                is_open
                and not (line and subject in library.VALUE_TYPES)
                and not (is_value and subject in library.BASES)
            )
        else:  # A protocol to which a library type is made to conform.
            may_be = is_open and not is_value and isinstance(owner, Foreign)
        if may_be and _is_in_sight(engine, each, "", viewer):
            found += names.binding(engine, each.scope, name, each.position, CALLEE)
    return tuple(found)


def _library_methods(engine: Engine, name: str) -> tuple[Declared, ...]:
    holders = dict.fromkeys(own.parent for own in engine.files.definitions_named(name, "swift") if own.parent)
    parts = tuple(part for part in holders if part.scope.kind == EXTENSION and _extends_library(engine, part))
    return tuple(each for each in _declared_in(parts, name, VALUE) if each.marks & CALLABLE)


def _extends_library(engine: Engine, extension: Definition) -> bool:
    subject = hierarchy.extended(engine, extension)
    if isinstance(subject, str):
        return True
    conformers = engine.files.sites_named(subject.scope.name, Use.BASE) if is_protocol(subject) else ()
    return any(isinstance(hierarchy.extended(engine, site.where), str) for site in conformers)
