"""Guesses which extension a call means whose receiver is of a library type that is not known well enough."""

from satori.extract.expressions import FUNCTION_TYPE, last_name
from satori.extract.uses import CALLEE, EXTENSION, VALUE, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    UNKNOWN,
    Foreign,
    Function,
    Generic,
    Mark,
    Slot,
    Value,
    Values,
)
from satori.languages.swift import choice, deciding, hierarchy, library, lookup
from satori.languages.swift.hierarchy import Identity, identity, is_protocol
from satori.languages.swift.terms import CALLABLE
from satori.languages.swift.top_level import Declared, declared_in


def guess(engine: Engine, owners: Values, site: Site) -> Values:
    """Return the extension's method that takes a call's labels, marked as a guess or as only possible."""
    owner = next((each for each in owners if not isinstance(each, Mark | Slot)), None)
    declared = engine.once(_library_methods, engine, last_name(site.expression))
    if owner is None or not declared:
        return ()
    line = hierarchy.lineage(engine, owner)
    fitting = [
        Function(function.of, known=((Generic(each.scope, "Wrapped"), (owner,)),))  # Only an optional has that.
        for each in declared
        if _may_extend(hierarchy.extended(engine, each.scope), owner, line)
        and lookup.is_in_sight(engine, each, "", site.source)
        for function in names.binding(engine, each.scope, last_name(site.expression), each.position, CALLEE)
        if isinstance(function, Function) and choice.takes(function, site)
    ]
    decided = deciding.decide(engine, fitting, site, is_guess=True) if fitting else ()
    if not decided:
        return ()
    subjects = {hierarchy.extended(engine, each.of.parent) for each in fitting if each.of.parent}
    has_twin = len(subjects) > 1 and choice.has_twin(engine, decided[0], fitting, site)
    heirs = [each.name for each in line if isinstance(each, Foreign)]
    bases = [each for each in subjects if isinstance(each, str) and each != "Optional"]
    is_unrelated = heirs and bases and not any(library.may_inherit(heir, base) for heir in heirs for base in bases)
    return (*fitting, UNKNOWN) if has_twin or is_unrelated else decided


def _may_extend(subject: Identity, owner: Value, line: Values) -> bool:
    """Tell whether a value may be of the extended type, though that is none of the types that it is known to have."""
    if subject == "Optional":
        return True
    if line and not hierarchy.has_library_members(line):
        return False
    is_value = bool(line) and (identity(line[0]) in library.VALUE_TYPES or identity(line[0]) == FUNCTION_TYPE)
    if not isinstance(subject, str):  # A protocol to which some library type is made to conform.
        return not is_value and isinstance(owner, Foreign)
    if is_value:
        return subject not in library.BASES and library.is_named_like_protocol(subject)
    return not (line and subject in library.VALUE_TYPES)


def _library_methods(engine: Engine, name: str) -> tuple[Declared, ...]:
    holders = dict.fromkeys(own.parent for own in engine.files.definitions_named(name, "swift") if own.parent)
    parts = tuple(part for part in holders if part.scope.kind == EXTENSION and _extends_library(engine, part))
    return tuple(each for each in declared_in(parts, name, VALUE) if each.marks & CALLABLE)


def _extends_library(engine: Engine, extension: Definition) -> bool:
    subject = hierarchy.extended(engine, extension)
    if isinstance(subject, str):
        return True
    conformers = engine.files.sites_named(subject.scope.name, Use.BASE) if is_protocol(subject) else ()
    return any(isinstance(hierarchy.extended(engine, site.where), str) for site in conformers)
