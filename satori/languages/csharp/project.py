"""Finds C#'s types by the names of their namespaces, and says which project each file belongs to."""

import re
from collections.abc import Container, Iterable

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, MODULE, Use
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving.project import ProjectModel, shared_parts, upwards
from satori.graph.resolving.values import Type, Values
from satori.languages.csharp.terms import EXTENDS, GLOBAL_USING, PARTIAL, PRIVATE, namespace_key, usings, with_arity

_TYPE_KINDS = ("class", "interface", "type")
_WORD = re.compile(r"\w+")


class CSharpProject(ProjectModel):
    """A project is a folder with a `.csproj` file. Its files share their global usings and their partial types."""

    def project_of(self, source: ParsedFile) -> str:
        """Return the nearest folder above a file that has a project file, or else the root."""
        return next((folder for folder in upwards(source.folder) if self.kept(self._is_project, folder)), "")

    def _is_project(self, folder: str) -> bool:
        return any(path.endswith(".csproj") for path in self.files.paths_in(folder))

    # Types

    def type_in(self, namespaces: Container[str], name: str, user: ParsedFile) -> Values:
        """Find a type in any of some namespaces. If several projects define it, take the one nearest to its user."""
        found = [
            each
            for namespace, types in self.kept(self._by_namespace, name).items()
            if namespace in namespaces
            for each in types
            if each.source is user or not each.scope.flags & PRIVATE
        ]
        if len(found) > 1:
            found = [max(found, key=lambda each: shared_parts(each.source.path, user.path))]
        return (Type(self.parts(found[0])[0]),) if found else ()

    def _by_namespace(self, name: str) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = {}
        for each in filter(_is_outer_type, self.kept(self._types_called, name)):
            found.setdefault(namespace_of(each), []).append(each)
        return found

    def _types_called(self, name: str) -> list[Definition]:
        """Return the types of a name with its arity. Other symbols are passed over before their scopes are decoded."""
        plain = name.partition("`")[0]
        symbols = self.files.symbols_named(plain)
        types = (each.definition for each in symbols if each.source.language == "csharp" and each.kind in _TYPE_KINDS)
        return [each for each in types if each and with_arity(plain, len(each.scope.generics)) == name]

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        """Return the parts of a type. The first stands for it: `Form.cs` comes before `Form.Designer.cs`."""
        return self.kept(self._partial_parts, of) if of.scope.flags & PARTIAL else (of,)

    def _partial_parts(self, of: Definition) -> tuple[Definition, ...]:
        namesakes = self.kept(self._types_called, with_arity(of.scope.name, len(of.scope.generics)))
        name = full_name(of)
        project = self.project_of(of.source)
        found = [each for each in namesakes if full_name(each) == name and self.project_of(each.source) == project]
        return tuple(sorted(found, key=lambda each: len(each.source.path))) or (of,)

    # Usings

    def using_scopes(self, scope: Definition) -> list[Definition]:
        """Return the scopes whose usings hold in a file or a namespace, beginning with itself.

        For a file, these include each file of its project that has a global using. All their usings count as global.
        """
        if scope.parent is not None:
            return [scope]
        return [scope, *self.kept(self._global_usings).get(self.project_of(scope.source), ())]

    def _global_usings(self) -> dict[str, dict[Definition, None]]:
        found: dict[str, dict[Definition, None]] = {}
        for site in self.files.sites_named(GLOBAL_USING, Use.EXTENDED):
            found.setdefault(self.project_of(site.source), {})[site.where] = None
        return found

    def used_namespaces(self, scope: Definition) -> frozenset[str]:
        """Return every namespace that the usings of a file or a namespace may mean."""
        return self.kept(self._used_namespaces, scope)

    def _used_namespaces(self, scope: Definition) -> frozenset[str]:
        written = (name for holder in self.using_scopes(scope) for name in usings(holder.scope))
        return frozenset(meaning for name in written for meaning in meanings(name, scope))

    def imported_types(self, written: str, where: Definition) -> list[Definition]:
        """Return the types that a using brings in. It names a whole namespace, so only those that its file mentions."""
        declared = self.kept(self._declared_types, namespace_key(written))
        types = next((declared[each] for each in meanings(written, where) if each in declared), [])
        mentioned = self.kept(_words, where.source)
        return [each for each, words in types if words & mentioned]

    def _declared_types(self, key: str) -> dict[str, list[tuple[Definition, set[str]]]]:
        """Return the types of each namespace with this key, and the words by which a file may use each type."""
        found: dict[str, list[tuple[Definition, set[str]]]] = {}
        for source in dict.fromkeys(site.source for site in self.files.sites_named(key, Use.EXTENDED)):
            extension_methods = [each for each in source.definitions() if each.scope.flags & EXTENDS]
            for each in outer_types(source):
                words = {each.scope.name, each.scope.name.removesuffix("Attribute")}
                words.update(method.scope.name for method in extension_methods if method.parent is each)
                found.setdefault(namespace_of(each), []).append((each, words))
        return found

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        types = [each for each in source.definitions() if each.scope.kind == CLASS]
        return [name for each in types for name in (namespace_key(namespace_of(each)), each.scope.name)]


def outer_types(source: ParsedFile) -> list[Definition]:
    """Return the types of a file that are not nested in another."""
    return [each for each in source.definitions() if _is_outer_type(each) and each.symbol != NO_SYMBOL]


def _is_outer_type(of: Definition) -> bool:
    return of.scope.kind == CLASS and of.parent is not None and of.parent.scope.kind == MODULE


def namespace_of(where: Definition | None) -> str:
    names = []
    while where is not None:
        if where.scope.kind == MODULE and where.scope.name:
            names.append(where.scope.name)
        where = where.parent
    return ".".join(reversed(names))


def full_name(of: Definition | None) -> str:
    return "" if of is None else ".".join(filter(None, (full_name(of.parent), of.scope.name)))


def meanings(written: str, where: Definition) -> list[str]:
    """Return the namespaces that a dotted name may mean in a scope, the nearest first."""
    if written == "global" or written.startswith("global."):
        return [written[len("global.") :]]
    return [f"{outer}.{written}" if outer else written for outer in upwards(namespace_of(where), ".")]


def _words(source: ParsedFile) -> frozenset[str]:
    return frozenset(_WORD.findall(source.text.decode(errors="replace")))
