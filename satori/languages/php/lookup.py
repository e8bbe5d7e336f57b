"""Finds what a name means: a variable of its function, or a class, a function or a constant of a namespace."""

from satori.extract.expressions import Import, Member
from satori.extract.uses import CALLEE, CLASS, TYPE, VALUE, Use
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving import calls, names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import defined
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Generic,
    Package,
    Slot,
    Type,
    Values,
    is_known,
    own_generics,
    union,
)
from satori.languages.php.project import PhpProject, namespace_at, nearest
from satori.languages.php.terms import CLOSURE, HOOK, OWN_TYPES, TRAIT

_MAX_LATER_BINDINGS = 12


def variable(engine: Engine, name: str, where: Definition, at: int) -> Values:
    """Look in the function, and in those around it if it is a closure."""
    scope: Definition | None = where
    while scope is not None:
        if bindings := scope.scope.names.get(name):
            found = names.bound(engine, scope, name, at, VALUE, late=False)
            if found or not name[1:].isidentifier():  # A property or a call is bound only where it is narrowed.
                return found or NOT_KNOWN
            if (found is not None or not scope.scope.flags & CLOSURE) and len(bindings) <= _MAX_LATER_BINDINGS:
                # It is null here, unless a closure runs later or a reference sets it.
                return calls.guessed(union(names.every_binding(engine, scope, name, VALUE)))
        scope = scope.parent if scope.scope.flags & CLOSURE else None
    return NOT_KNOWN


def class_around(where: Definition | None) -> Definition | None:
    while where is not None and where.scope.kind != CLASS:
        where = where.parent
    return where


class Names:
    def __init__(self, engine: Engine, project: PhpProject) -> None:
        self.engine = engine
        self.project = project

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        if name[0] == "$":
            return variable(self.engine, name, where, at)
        if name[0] == HOOK:
            return self.engine.once(_callbacks_of, self.engine, name)
        if space == TYPE and (found := self._local_type(name, where)) is not None:
            return found
        return self.engine.kept(self._in_file, name, where.source, self._stretch(where.source, at), space)

    def _local_type(self, name: str, where: Definition) -> Values | None:
        """Return what a keyword, a template or a type alias means."""
        if name in OWN_TYPES and (own := class_around(where)):
            if name == "parent":
                return self.engine.evaluate(own.scope.extra.parent, own, own.scope.start, TYPE)
            return (Type(own, own_generics(own), name == "static" or bool(own.scope.flags & TRAIT)),)
        scope = where
        while scope.parent is not None:
            if name in scope.scope.generics:
                return (Generic(scope, name),)
            if (alias := names.bound(self.engine, scope, name, names.ANYWHERE, TYPE)) is not None:
                return alias
            scope = scope.parent
        return NOT_KNOWN if name in OWN_TYPES else None

    def _stretch(self, source: ParsedFile, at: int) -> int:
        """Return the start of the namespace around a position. A name means the same in all of that."""
        starts = self.engine.kept(_namespace_starts, source)
        return starts[0] if len(starts) == 1 else max((start for start in starts if start <= at), default=0)

    def _in_file(self, name: str, source: ParsedFile, at: int, space: int) -> Values:
        """A function or a constant that its namespace lacks is the global one. A class is not."""
        if imported := self._imported(name, source, at, space):
            return self._declared(imported, source, space) or (Foreign(imported),)
        own = f"{namespace_at(source, at)}\\{name}".lstrip("\\")
        found = self._declared(own, source, space)
        if space == TYPE:
            return found or (Foreign(own),)
        found = found or self._declared(name, source, space)
        if not found and space == VALUE:  # Routes and references do not know that it stands for a type.
            return self._in_file(name, source, at, TYPE)
        return found or (Foreign(name),)

    def _imported(self, name: str, source: ParsedFile, at: int, space: int) -> str:
        """Return the full name that `use` gives a name, or nothing."""
        bound = source.module.scope.names
        for binding in bound.get(self.engine.kept(_spellings, source).get((name.lower(), space), name), ()):
            meant = binding.value
            is_seen = binding.start <= at < binding.end and binding.spaces == space
            if is_seen and type(meant) is Member and type(meant.owner) is Import:
                return f"{meant.owner.module}\\{meant.name}".lstrip("\\")
        return ""

    def namespace(self, engine: Engine, node: Import, where: Definition, at: int, space: int) -> Values:
        """Evaluate the namespace of a qualified name. Its first part may be imported."""
        written, source = node.module, where.source
        if written.startswith("\\"):
            return (Package(written[1:]),)
        head, separator, rest = written.partition("\\")
        own = namespace_at(source, at)
        start = own if head == "namespace" else self._imported(head, source, at, TYPE) or f"{own}\\{head}"
        return (Package(f"{start}{separator}{rest}".lstrip("\\")),)

    def in_namespace(self, namespace: Package, name: str, user: ParsedFile, space: int) -> Values:
        """Return a member of a namespace. Among values it may be a class or a further namespace, as in a route."""
        qualified = f"{namespace.name}\\{name}".lstrip("\\")
        found = self.engine.kept(self._declared, qualified, user, space)
        found = found or self.engine.kept(self._declared, qualified, user, TYPE)
        return found or (Package(qualified) if space == VALUE else Foreign(qualified),)

    def _declared(self, qualified: str, user: ParsedFile, space: int) -> Values:
        found = self.project.declarations(qualified, space)
        is_guess = False
        if len(found) > 1:
            chosen = self.project.chosen(found, qualified, user)
            is_guess = not chosen
            found = chosen or nearest(found, user)
        if space == VALUE:
            return (UNKNOWN, *map(Slot, found)) if found else ()
        if space == CALLEE and "\\" in qualified and not user.module.vertex.is_test:
            found = [each for each in found if not each.is_test]  # Tests stand in for built-ins in this way.
        values = union(defined(each.definition) for each in found if each.definition)
        return (*values, GUESSED) if is_guess and is_known(values) else values


def _callbacks_of(engine: Engine, hook: str) -> Values:
    """Return what is added to a hook, other than by tests."""
    sites = (site for site in engine.files.sites_named(hook, Use.EXTENDED) if not site.where.vertex.is_test)
    return union(engine.evaluate(site.expression, site.where, site.at, CALLEE) for site in sites) or NOT_KNOWN


def _namespace_starts(source: ParsedFile) -> list[int]:
    bindings = (binding for name, each in source.module.scope.names.items() if name[0] != "$" for binding in each)
    starts = {at for binding in bindings for at in (binding.start, binding.end) if at < names.ANYWHERE}
    return sorted(starts) or [0]


def _spellings(source: ParsedFile) -> dict[tuple[str, int], str]:
    """Index a file's imports by their names in lower case, and by their spaces."""
    bound = source.module.scope.names.items()
    return {(name.lower(), each.spaces): name for name, bindings in bound for each in bindings if each.spaces != VALUE}
