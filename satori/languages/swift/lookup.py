"""Finds the members that a file sees of a value, in its type, its supertypes and the extensions of those."""

from satori.extract.uses import CALLEE, EXTENSION, TYPE, VALUE
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving import members, names, overloads
from satori.graph.resolving.engine import Engine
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
from satori.languages.swift import conversions, hierarchy, library, top_level
from satori.languages.swift.hierarchy import Identity, identity, is_protocol
from satori.languages.swift.project import Sight
from satori.languages.swift.terms import CALLABLE, INIT, PRIVATE, PUBLIC, STATIC
from satori.languages.swift.top_level import Declared, declared_in, project_of

_OWN_PROPERTIES = frozenset(("first", "last", "keys", "values", "lowerBound", "upperBound"))  # Of a library's type.
_Held = tuple[Value, Declared]  # A member, after the type that has it.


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
        if not found and isinstance(own, Foreign) and space == VALUE and name in _OWN_PROPERTIES:
            found += library.property_of(own, name) or ()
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
        return top_level.find(engine, name, viewer, space, owner.name) if viewer else ()
    if (space == TYPE or name[0].isupper()) and (nested := _nested_type(engine, owner, name, space, viewer)):
        return nested
    holders = hierarchy.lineage(engine, owner)
    found = [(holder, each) for holder in holders for each in _own(engine, identity(holder), name, space, viewer)]
    values: list[Value] = []
    for holder, each in _usable(found, owner, holders, name, space, is_bare) if found else ():
        known = _known(engine, owner, holder, each.scope)
        if known is not None:
            declared = names.binding(engine, each.scope, name, each.position, space)
            values += substitute_each(declared, known, _receiver(owner, holders))
    return tuple(values)


def _usable(found: list[_Held], owner: Value, holders: Values, name: str, space: int, is_bare: bool) -> list[_Held]:
    """Order the members of one name, and leave out those that the use cannot mean."""
    if not is_bare and name != INIT and isinstance(owner, Type | Instance):
        wanted = STATIC if isinstance(owner, Type) else 0
        suited = [(holder, each) for holder, each in found if each.marks & STATIC == wanted]
        found = suited or (found if wanted else [])  # `#selector(A.f)` names an instance's method by its type.
    is_abstract = is_protocol(identity(holders[0]))
    found = sorted(found, key=lambda held: _precedence(held, is_abstract))
    if space == CALLEE:
        return found
    if properties := [(holder, each) for holder, each in found if not each.marks & CALLABLE]:
        nearest, first = properties[0]
        return [
            (holder, each)
            for holder, each in properties
            if holder == nearest and each.scope.scope.kind == first.scope.scope.kind
        ]
    is_library_property = name in library.COMMON_PROPERTIES and hierarchy.has_library_members(holders)
    return [] if is_library_property else found


def _receiver(owner: Value, holders: Values) -> Value | None:
    """Return what `Self` stands for in an owner's members. For a type parameter, that is its bound."""
    if isinstance(owner, Type | Instance | Super):
        return members.viewpoint(owner)[1]
    bound = next((each for each in holders if isinstance(each, Type)), None)
    return Instance(bound.of, bound.arguments) if bound and isinstance(owner, Generic) else None


def _precedence(held: _Held, is_abstract: bool) -> int:
    """Put a type's own members first. A default stands for a requirement, unless the receiver is only a protocol."""
    holder, declared = held
    if not is_protocol(identity(holder)):
        return 0 if isinstance(holder, Type) or not is_abstract else 3
    return 1 if (declared.scope.scope.kind == EXTENSION) != is_abstract else 2


def _nested_type(engine: Engine, owner: Value, name: str, space: int, viewer: ParsedFile | None) -> Values:
    """Find a type without asking for the owner's bases first, since one of those may be nested in it."""
    if isinstance(owner, Generic):
        inner = f"{owner.name}.{name}"
        return (Generic(owner.of, inner),) if inner in owner.of.scope.generics else ()
    of = identity(owner)
    found = declared_in((of,), name, space) if isinstance(of, Definition) else ()
    if not found and isinstance(of, Definition) and name in of.scope.generics:
        return (Generic(of, name),)
    found = found or tuple(_own(engine, of, name, space, viewer))
    if any(each.marks & CALLABLE for each in found):
        return ()
    return union(names.binding(engine, each.scope, name, each.position, space) for each in found)


def _own(engine: Engine, of: Identity, name: str, space: int, viewer: ParsedFile | None) -> list[Declared]:
    """Return what a type and the extensions in sight declare."""
    declared = engine.once(_in_parts, engine, of, name, space) if engine.kept(_is_declared, engine, name) else ()
    return [each for each in declared if is_in_sight(engine, each, of, viewer)]


def _is_declared(engine: Engine, name: str) -> bool:
    """Tell whether any symbol has a name. That spares most names of the library a search of extensions."""
    return name[0] in "$_" or bool(engine.files.symbols_named(name))


def _in_parts(engine: Engine, of: Identity, name: str, space: int) -> tuple[Declared, ...]:
    return declared_in(hierarchy.parts(engine, of), name, space)


def is_in_sight(engine: Engine, declared: Declared, of: Identity, viewer: ParsedFile | None) -> bool:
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
    if bases and isinstance(owner, Type):  # An inherited static member, such as `find`, may well give a `Self`.
        return engine.policy.foreign_member(Foreign(bases[0].name, ((Instance(owner.of),),)), name, space)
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
