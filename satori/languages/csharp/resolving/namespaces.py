# mypy: ignore-errors
"""Finds C#'s types by name: through namespaces, usings and projects.

A namespace is no value. `A.B` evaluates to something foreign until a type of the repository is found in it.
"""

from collections.abc import Iterator

from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving.values import Foreign, Type, Values
from satori.languages.csharp.declarations import GLOBAL_USING, PARTIAL, PRIVATE
from satori.legacy.resolver import Resolver
from satori.legacy.uses import CLASS, END, MODULE, TYPE, Use

_TYPE_KINDS = ("class", "interface", "type")


class Namespaces(Resolver):
    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        if scope.scope.kind != MODULE:
            return self.bound(scope, name, at, space, late)
        # A using is read at its scope's start, and does not see the others.
        if at > scope.scope.start and (found := self.bound(scope, name, at, space, late)) is not None:
            return found
        return self.once(self._in_namespace, scope, name, space, at > scope.scope.start) or None

    def _in_namespace(self, scope: Definition, name: str, space: int, with_usings: bool) -> Values:
        own, *outer = self.levels(scope)
        found = self.type_in((own,), name, scope.source)
        if not found and with_usings:
            found = self.type_in(self.kept(self._used, scope), name, scope.source)
            for holder in self._with_global(scope) if not found else ():
                alias = self.bound(holder, name, END - 1, space) if holder is not scope and space & TYPE else None
                found = found or alias or self._static_member(holder, name, space)
        return found or next(filter(None, (self.type_in((each,), name, scope.source) for each in outer)), ())

    def _static_member(self, scope: Definition, name: str, space: int) -> Values:
        return tuple(value for used in self.used_types(scope) for value in self.find_member(used, name, space) or ())

    def used_types(self, scope: Definition) -> list[Type]:
        """Those of its `using static` lines."""
        found = (self.evaluate(written, scope, scope.scope.start, TYPE) for written in scope.scope.wildcards)
        return [value for values in found for value in values if isinstance(value, Type)]

    def levels(self, scope: Definition) -> list[str]:
        """The namespaces that it opens, the innermost first: `A.B` and `A` for `namespace A.B`."""
        return list(_upwards(namespace_of(scope)))[: scope.scope.name.count(".") + 1]

    def meanings(self, written: str, where: Definition) -> list[str]:
        """The namespaces that a dotted name may be, there."""
        if written == "global" or written.startswith("global."):
            return [written[len("global.") :]]
        return [f"{outer}.{written}" if outer else written for outer in _upwards(namespace_of(where))]

    def _used(self, scope: Definition) -> frozenset[str]:
        written = (name for holder in self._with_global(scope) for name in holder.scope.extra or ())
        return frozenset(meaning for name in written for meaning in self.meanings(name, scope))

    def in_sight(self, where: Definition | None) -> Iterator[frozenset[str]]:
        """Namespaces, and the types that are used statically by their full names. The nearest come first."""
        while where is not None:
            if where.scope.kind == MODULE:
                own, *outer = self.levels(where)
                static = (full_name(used.of) for each in self._with_global(where) for used in self.used_types(each))
                yield frozenset((own,))
                yield self.kept(self._used, where).union(static)
                yield from (frozenset((each,)) for each in outer)
            where = where.parent

    def _with_global(self, scope: Definition) -> list[Definition]:
        """It, and for a file those of its project that have global usings. All their usings are taken as global."""
        if scope.parent is not None:
            return [scope]
        return [scope, *self.kept(self._global_usings).get(self.project(scope.source), ())]

    def _global_usings(self) -> dict[str, dict[Definition, None]]:
        found: dict[str, dict[Definition, None]] = {}
        for site in self.files.sites_named(GLOBAL_USING, Use.EXTENDED):
            found.setdefault(self.project(site.source), {})[site.where] = None
        return found

    def project(self, source: ParsedFile) -> str:
        """The nearest folder above it with a project file, or else the root."""
        return next((each for each in _upwards(source.folder, "/") if self.kept(self._has_project, each)), "")

    def _has_project(self, folder: str) -> bool:
        return any(path.endswith(".csproj") for path in self.files.paths_in(folder))

    def type_in(self, namespaces: frozenset[str] | tuple[str, ...], name: str, near: ParsedFile) -> Values:
        """Where several projects define it, that of the nearest."""
        found = [
            each
            for namespace, types in self.kept(self._types_called, name).items()
            if namespace in namespaces
            for each in types
            if each.source is near or not each.scope.flags & PRIVATE
        ]
        if len(found) > 1:
            found = [max(found, key=lambda each: _closeness(each.source, near))]
        return tuple(Type(self.whole(each)) for each in found)

    def _types_called(self, name: str) -> dict[str, list[Definition]]:
        """By namespace. Those within a type are left out."""
        found: dict[str, list[Definition]] = {}
        for each in self.kept(self._declarations, name):
            if each.parent and each.parent.scope.kind == MODULE:
                found.setdefault(namespace_of(each), []).append(each)
        return found

    def _declarations(self, name: str) -> list[Definition]:
        plain, _, arity = name.partition("`")
        named = (v for v in self.files.symbols_named(plain) if v.source.language == "csharp" and v.kind in _TYPE_KINDS)
        scopes = filter(None, (vertex.source.definition_of(vertex.symbol) for vertex in named))
        return [each for each in scopes if each.scope.kind == CLASS and str(len(each.scope.generics)) == (arity or "0")]

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return self.kept(self._partial_parts, of) if of.scope.flags & PARTIAL else (of,)

    def _partial_parts(self, of: Definition) -> tuple[Definition, ...]:
        named = self.kept(self._declarations, f"{of.scope.name}`{len(of.scope.generics)}")
        name, project = full_name(of), self.project(of.source)
        found = [each for each in named if full_name(each) == name and self.project(each.source) == project]
        return tuple(sorted(found, key=lambda each: len(each.source.path))) or (of,)

    def whole(self, part: Definition) -> Definition:
        """The part that stands for a partial type: `Form.cs` before `Form.Designer.cs`."""
        return self.parts(part)[0]

    def self_type(self, where: Definition | None) -> Values:
        own = super().self_type(where)[0]
        return (Type(self.whole(own.of), own.arguments, True) if isinstance(own, Type) else own,)

    def defined(self, of: Definition) -> Values:
        return (Type(self.whole(of)),) if of.scope.kind == CLASS else super().defined(of)


def namespace_of(where: Definition | None) -> str:
    names = []
    while where is not None:
        if where.scope.kind == MODULE and where.scope.name:
            names.append(where.scope.name)
        where = where.parent
    return ".".join(reversed(names))


def full_name(of: Definition | None) -> str:
    return "" if of is None else ".".join(filter(None, (full_name(of.parent), of.scope.name)))


def dotted(value: Foreign) -> str:
    return f"{dotted(value.owner)}.{value.name}" if value.owner else value.name


def _closeness(source: ParsedFile, other: ParsedFile) -> int:
    return len(set(_upwards(source.path, "/")).intersection(_upwards(other.path, "/")))


def _upwards(name: str, separator: str = ".") -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(separator)[0]
    yield ""
