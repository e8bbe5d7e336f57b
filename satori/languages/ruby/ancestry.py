"""Puts a class's ancestors in the order in which Ruby searches them, and finds constants among them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from satori.extract.expressions import Expression, Member
from satori.extract.uses import FUNCTION, VALUE, Use
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Values
from satori.languages.ruby import constants
from satori.languages.ruby.constants import Path
from satori.languages.ruby.terms import (
    EXAMPLE_GROUP,
    INSTANCE,
    IS_MODULE,
    LENT,
    OBJECT,
    SIDES,
    SINGLETON,
    SUPERCLASS,
    Base,
    is_constant,
)

MAX_ANCESTORS = 400  # A method that is further up is matched by its name alone.
MAX_HEIRS = 400

CLASS_METHODS = "ClassMethods"
_CONCERN = "ActiveSupport::Concern"
# Projects add their own helpers to these.
_LIBRARY_SUPERCLASSES: dict[Path, str] = {
    EXAMPLE_GROUP: "Minitest::Spec",
    "Minitest::Spec": "Minitest::Test",
    "Minitest::Test": "Minitest::Assertions",
    "ActiveSupport::TestCase": "Minitest::Test",
    "ActionDispatch::IntegrationTest": "ActiveSupport::TestCase",
    "ActionDispatch::SystemTestCase": "ActiveSupport::TestCase",
    **{f"{each}::TestCase": "ActiveSupport::TestCase" for each in ("ActionController", "ActionView", "ActionMailer")},
}


class Side(NamedTuple):
    """One table of methods: those of a class's instances, of the class itself, or that a module lends."""

    path: Path
    kind: str


class Link(NamedTuple):
    """A base that has been resolved."""

    written: Base
    body: Definition
    path: Path


def is_module(engine: Engine, path: Path) -> bool:
    return any(body.scope.flags & IS_MODULE for body in constants.bodies(engine, path)[:1])


def links(engine: Engine, path: Path) -> tuple[Link, ...]:
    return engine.once(_links, engine, path)


def _links(engine: Engine, path: Path) -> tuple[Link, ...]:
    found: list[Link] = []
    for body in constants.bodies(engine, path):
        for base in body.scope.bases:
            assert isinstance(base, Base)
            if base.how == SUPERCLASS:
                values = _evaluate(engine, base.module, body.parent or body, base.at, None, path)
            else:  # Only the bases before it are ancestors yet.
                earlier = [link.path for link in reversed(found) if link.written.how != "extend"]
                values = _evaluate(engine, base.module, body, base.at, earlier)
            paths = dict.fromkeys(constants.path_of_value(engine, value) for value in values)
            found += [Link(base, body, each) for each in paths if each and (each != path or base.how == "extend")]
    return tuple(found)


def _evaluate(
    engine: Engine, written: Expression, where: Definition, at: int, bases: list[Path] | None, hidden: Path = ""
) -> Values:
    """Evaluate a base, without asking for the ancestors that are being worked out."""
    if type(written) is str and is_constant(written):
        return constants.value_at(engine, find_constant(engine, written, where, bases, hidden))
    if type(written) is Member and is_constant(written.name):
        owners = _evaluate(engine, written.owner, where, at, bases)
        return tuple(value for owner in owners for value in engine.policy.member(owner, written.name, VALUE))
    return engine.evaluate(written, where, at, VALUE)


def find_constant(
    engine: Engine, name: str, where: Definition, bases: list[Path] | None = None, hidden: Path = ""
) -> str:
    """Look for a constant in the nesting, then in the ancestors of the innermost class, and last at the top level."""
    if found := constants.in_nesting(engine, name, where, hidden):
        return found
    owners = constants.nesting(engine, where)[:1] if bases is None else bases
    return _inherited_constant(engine, owners, name) or name


def constant_of(engine: Engine, owner: Path, name: str) -> str:
    """Return the path of `owner::name`."""
    own = constants.within(owner, name)
    return own if constants.exists(engine, own) else _inherited_constant(engine, [owner], name) or own


def _inherited_constant(engine: Engine, owners: Iterable[Path], name: str) -> str | None:
    declared = constants.named(engine, name).declarations
    if len(declared) == (name in declared):  # No class has it.
        return None
    above = (constants.within(side.path, name) for owner in owners for side in chain(engine, Side(owner, INSTANCE)))
    return next((path for path in above if path in declared), None)


def chain(engine: Engine, side: Side) -> tuple[Side, ...]:
    """Return the tables in which a method is looked for, in order, up to but without `Object`."""
    return engine.once(_chain, engine, side)


def _chain(engine: Engine, side: Side) -> tuple[Side, ...]:
    own = links(engine, side.path)
    parent = next((link.path for link in own if link.written.how == SUPERCLASS), _LIBRARY_SUPERCLASSES.get(side.path))
    above = chain(engine, Side(parent, side.kind)) if parent and side.kind != LENT else ()
    before: list[Side] = []
    after: list[Side] = []
    for link in own:
        how = link.written.how
        if how == SUPERCLASS:
            continue
        if how == "extend":
            is_wanted = side.kind == (LENT if link.written.is_lent else SINGLETON)
            added = chain(engine, Side(link.path, INSTANCE)) if is_wanted else ()
            if side.kind == LENT and link.path == _CONCERN:
                added = chain(engine, Side(constants.within(side.path, CLASS_METHODS), INSTANCE))
        elif side.kind == SINGLETON and is_module(engine, side.path) and any(each.path == _CONCERN for each in own):
            continue  # A concern hands on what it includes.
        else:
            added = chain(engine, Side(link.path, INSTANCE if side.kind == INSTANCE else LENT))
        if link.written.is_first and (how == "extend" or side.kind == INSTANCE):
            before[:0] = [each for each in added if each not in before]
        else:
            after[:0] = [each for each in added if each not in after and each not in above]
    return tuple(dict.fromkeys((*before, side, *after, *above)))[:MAX_ANCESTORS]


def is_mixed_in_by_macro(engine: Engine, module: Path, side: Side) -> bool:
    """Tell whether a class, or one above it, calls a method that mixes a module in."""
    macros = engine.once(_macros_mixing_in, engine, module)
    if not macros:
        return False
    holders = (
        body for each in chain(engine, Side(side.path, INSTANCE)) for body in constants.bodies(engine, each.path)
    )
    calls = ((body, site) for body in holders for macro in macros for site in body.source.sites_named(macro, Use.CALL))
    return any(site.where is body for body, site in calls)


def _macros_mixing_in(engine: Engine, module: Path) -> tuple[str, ...]:
    name = constants.name_of(module)
    if name == CLASS_METHODS:
        return _macros_mixing_in(engine, str(module).rpartition("::")[0]) + _naming_in_methods(engine, module)
    return _naming_in_methods(engine, module) if is_module(engine, module) else ()


def _naming_in_methods(engine: Engine, module: Path) -> tuple[str, ...]:
    sites = engine.files.sites_named(constants.name_of(module), Use.BASE)
    in_methods = (site for site in sites if site.where.scope.kind == FUNCTION and site.source.language == "ruby")
    return tuple(
        site.where.scope.name
        for site in in_methods
        if constants.lexical_path(engine, site.expression, site.where) == module
    )


def hosts(engine: Engine, side: Side) -> tuple[Side, ...]:
    """Return the other tables whose chains have this one: those of subclasses, and of what mixes a module in."""
    return engine.once(_hosts, engine, side)


def _hosts(engine: Engine, side: Side) -> tuple[Side, ...]:
    kinds = SIDES if is_module(engine, side.path) else (side.kind,)
    candidates = (Side(path, kind) for path in (side.path, *heirs(engine, side.path)) for kind in kinds)
    return tuple(each for each in candidates if each != side and side in chain(engine, each))


def heirs(engine: Engine, path: Path) -> list[Path]:
    """Return the classes and modules that inherit from one or mix it in, at any distance."""
    found = [path]
    if isinstance(path, str) and path.endswith(f"::{CLASS_METHODS}"):
        found.append(path.rpartition("::")[0])
    seen = set(found)
    for base in found:
        if len(found) > MAX_HEIRS:
            break
        direct = [each for each in engine.once(_direct_heirs, engine, base) if each not in seen]
        seen.update(direct)
        found += direct
    return found[1:]


def _direct_heirs(engine: Engine, base: Path) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(_naming(engine, base)))


def _naming(engine: Engine, base: Path) -> Iterator[Path]:
    for site in engine.files.sites_named(constants.name_of(base), Use.BASE) if isinstance(base, str) else ():
        if site.source.language != "ruby":
            continue
        heir = constants.path_of(engine, constants.holder_of(site.where))
        if heir != OBJECT and any(link.path == base for link in links(engine, heir)):
            yield heir
