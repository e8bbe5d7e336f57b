"""Finds where constants are declared. A class or a module is known by its path, such as `Shop::Cart`.

Nothing here asks for ancestors, since finding those needs constants.
"""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple, cast

from satori.extract.expressions import Defined, Expression, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, EXTENSION, VALUE, Use
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Instance, Slot, Type, Value, Values, union
from satori.languages.ruby.inflections import folded
from satori.languages.ruby.terms import ANONYMOUS, CORE_CLASSES, OBJECT, TOP_LEVEL
from satori.source.filetypes import stem_of

if TYPE_CHECKING:
    from satori.languages.ruby.project import RubyProject

Path = str | Definition  # A class that has no name is known by its scope.

_MAX_ALTERNATIVES = 8


class Declaration(NamedTuple):
    """A binding of a constant."""

    scope: Definition
    name: str
    position: int

    @property
    def body(self) -> Definition | None:
        """Return the class or the module that it opens, if it opens one."""
        value = self.scope.scope.names[self.name][self.position].value
        return self.scope.source.definition(value.scope) if type(value) is Defined else None

    @property
    def vertex(self) -> Vertex:
        body = self.body
        return (
            body.vertex if body else Vertex(self.scope.source, self.scope.scope.names[self.name][self.position].symbol)
        )


class Named(NamedTuple):
    """All that the repository has under one last name, by path."""

    declarations: dict[Path, list[Declaration]]
    extensions: list[Definition]


def project_of(engine: Engine) -> "RubyProject":
    return cast("RubyProject", engine.policy.project)


def within(owner: Path, name: str) -> str:
    return name if owner == OBJECT else f"{owner}::{name}"


def name_of(path: Path) -> str:
    return path.rpartition("::")[2] if isinstance(path, str) else ""


def named(engine: Engine, name: str) -> Named:
    found = engine.once(_named, engine, name)
    return found[0] if found else Named({}, [])


def _named(engine: Engine, name: str) -> tuple[Named]:
    found = Named(defaultdict(list), [])
    for site in engine.files.sites_named(name, Use.EXTENDED) if name else ():
        if site.source.language != "ruby" or last_name(site.expression) != name:
            continue
        if site.arguments is None:
            found.extensions.append(site.where)
        else:
            declaration = Declaration(site.where, name, cast(int, site.arguments[0]))
            found.declarations[_declared_path(engine, site.expression, site.where)].append(declaration)
    return (found,)


def declarations(engine: Engine, path: Path) -> list[Declaration]:
    return named(engine, name_of(path)).declarations.get(path, [])


def nesting(engine: Engine, where: Definition | None) -> list[Path]:
    """Return the classes and modules that are written around a place, the innermost first."""
    found = []
    while where is not None:
        if where.scope.kind == CLASS and not where.scope.flags & ANONYMOUS:
            found.append(path_of(engine, where))
        where = where.parent
    return found


def _declared_path(engine: Engine, written: Expression, where: Definition) -> str:
    if type(written) is Member:
        return within(lexical_path(engine, written.owner, where), written.name)
    return within(next(iter(nesting(engine, where)), OBJECT), last_name(written))


def lexical_path(engine: Engine, written: Expression, where: Definition) -> Path:
    """Return the path that a constant has by the nesting alone."""
    if type(written) is Member:
        return within(lexical_path(engine, written.owner, where), written.name)
    if type(written) is str:
        return in_nesting(engine, written, where) or written
    return OBJECT if written == TOP_LEVEL else next(iter(nesting(engine, where)), OBJECT)


def in_nesting(engine: Engine, name: str, where: Definition, hidden: Path = "") -> str | None:
    """Find a constant in the classes and modules around a place. A class is `hidden` from its own superclass."""
    for owner in nesting(engine, where):
        path = within(owner, name)
        if path != hidden and exists(engine, path):
            return path
    return None


def exists(engine: Engine, path: str) -> bool:
    return bool(declarations(engine, path)) or engine.kept(project_of(engine).has_namespace, path)


def path_of(engine: Engine, body: Definition) -> Path:
    """Return the class or the module whose body or extension a scope is. A file's top level is that of `Object`."""
    if body.parent is None:
        return OBJECT
    return next(iter(engine.once(_path_of, engine, body)), body) if body.scope.subject else body


def _path_of(engine: Engine, body: Definition) -> tuple[Path]:
    assert body.parent
    find = lexical_path if body.scope.kind == EXTENSION else _declared_path
    return (find(engine, body.scope.subject, body.parent),)


def holder_of(where: Definition) -> Definition:
    """Return the body, the extension or the top level in which a scope is written."""
    while where.parent is not None and where.scope.kind not in (CLASS, EXTENSION):
        where = where.parent
    return where


def bodies(engine: Engine, path: Path) -> tuple[Definition, ...]:
    """Return the scopes that hold the members of a class or a module. The one that stands for it comes first."""
    return engine.once(_bodies, engine, path) if isinstance(path, str) else (path,)


def _bodies(engine: Engine, path: str) -> tuple[Definition, ...]:
    opened = [body for each in declarations(engine, path) if (body := each.body)]
    extensions = [each for each in named(engine, name_of(path)).extensions if path_of(engine, each) == path]
    return *sorted(opened, key=_rank), *extensions


def _rank(body: Definition) -> tuple[bool, bool, bool, int]:
    is_named_after = folded(stem_of(body.source.path)) == folded(body.scope.name)
    return body.symbol == NO_SYMBOL, body.vertex.is_test, not is_named_after, -len(body.scope.names)


def standing_for(engine: Engine, body: Definition) -> Definition:
    return next(iter(bodies(engine, path_of(engine, body))), body)


def value_at(engine: Engine, path: str) -> Values:
    """Return the value of the constant that has this path."""
    declared = declarations(engine, path)
    if not declared or (path in CORE_CLASSES and not engine.keeps_slots):
        return (Foreign(path),)
    parts = bodies(engine, path)
    if parts and parts[0].scope.kind == CLASS:
        others = (Slot(each.vertex) for each in parts[1:] if engine.keeps_slots and each.symbol != NO_SYMBOL)
        return Type(parts[0]), *others
    return union(names.binding(engine, *each, VALUE) for each in declared[:_MAX_ALTERNATIVES])


def path_of_value(engine: Engine, value: Value) -> Path | None:
    """Return the class that a value is, or is an instance of."""
    if isinstance(value, Type | Instance):
        return path_of(engine, value.of)
    return value.name if isinstance(value, Foreign) and value.name and value.owner is None else None
