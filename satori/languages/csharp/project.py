"""Finds C#'s types by the names of their namespaces, among the assemblies that a file can see."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from satori.extract.expressions import Expression, Import, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, MODULE, Use
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving.memo import Memo
from satori.graph.resolving.project import ProjectModel, shared_parts, upwards
from satori.graph.resolving.values import GUESSED, Type, Values
from satori.languages.csharp.builds.assemblies import Assemblies, Owners, Way
from satori.languages.csharp.terms import (
    EXTENDS,
    GLOBAL_USING,
    INTERNAL,
    PARTIAL,
    PRIVATE,
    namespace_key,
    usings,
    with_arity,
)

_TYPE_KINDS = ("class", "interface", "type")
_PLATFORM = ("System", "Microsoft")
_WORD = re.compile(r"\w+")


class GlobalUsing(NamedTuple):
    used: Expression  # An `Import` for a namespace, and else a type.
    form: str  # Its alias, `static`, or the empty string.
    where: Definition | None  # The file that has it, if that is no project file.


class CSharpProject(ProjectModel):
    """The files of an assembly share their global usings, their partial types and their internal names."""

    def __init__(self, files: FileIndex, memo: Memo) -> None:
        super().__init__(files, memo)
        self.assemblies = Assemblies(files, memo)

    # What a place can see

    def is_referenced(self, of: Definition, user: ParsedFile) -> bool:
        return self.assemblies.reach(user, of.source).way < Way.UNREFERENCED

    def may_be_referenced(self, of: Definition, user: ParsedFile) -> bool:
        """Tell whether a file may get a definition in a way that no project file shows, such as through a package.

        That takes a namespace which nothing in its sight declares, and which is not the platform's.
        """
        namespace = namespace_of(of)
        if namespace.partition(".")[0] in ("", *_PLATFORM) or not self.assemblies.owners(of.source):
            return False
        return not self.kept(self._sees_namespace, self.assemblies.owners(user), namespace)

    def _sees_namespace(self, owners: Owners, namespace: str) -> bool:
        sites = self.files.sites_named(namespace_key(namespace), Use.EXTENDED)
        sources = (site.source for site in sites if namespace_of(site.where) == namespace)
        return any(self.assemblies.reach_from(owners, source).way < Way.UNREFERENCED for source in sources)

    def is_accessible(self, member: Definition, where: Definition) -> bool:
        """Tell whether the modifiers of a method or an extension property let a place use it."""
        holder = member.parent
        if holder is None or holder.scope.kind != CLASS:
            return True
        if member.scope.flags & PRIVATE:
            parts = self.parts(holder)
            around: Definition | None = where
            while around is not None and around not in parts:
                around = around.parent
            return around is not None
        if member.scope.flags & EXTENDS and not self._is_visible(holder, where.source):
            return False
        return not member.scope.flags & INTERNAL or self.assemblies.reach(where.source, member.source).sees_internals

    def _is_visible(self, of: Definition, user: ParsedFile) -> bool:
        """Tell whether the modifiers of a top-level type let a file name it. One part may say `public` for all."""
        if of.scope.flags & PRIVATE:
            return of.source is user
        if not of.scope.flags & INTERNAL or self.assemblies.reach(user, of.source).sees_internals:
            return True
        return any(not part.scope.flags & INTERNAL for part in self.parts(of))

    # Types

    def type_in(self, namespaces: Iterable[str], name: str, user: ParsedFile) -> Values:
        """Find a type in any of some namespaces. One of the user's own assembly hides those that it refers to."""
        found = self._visible_in(namespaces, name, user)
        if not found:
            return ()
        reaches = {each: self.assemblies.reach(user, each.source) for each in found}
        way = min(reach.way for reach in reaches.values())
        by_folder: dict[str | None, list[Definition]] = {}
        for each, reach in reaches.items():
            if reach.way == way < Way.UNREFERENCED:
                by_folder.setdefault(reach.through.folder if reach.through else None, []).append(each)
        # Several projects may be left: a linked file is compiled in each, and a reference may have a condition.
        return tuple(dict.fromkeys(each for group in by_folder.values() for each in self._nearest(group, user)))

    def guessed_type_in(self, namespaces: Iterable[str], name: str, user: ParsedFile) -> Values:
        """Find a type of a project that the user's does not refer to, if nothing else explains its namespace."""
        found = [each for each in self._visible_in(namespaces, name, user) if self.may_be_referenced(each, user)]
        return (*self._nearest(found, user), GUESSED) if found else ()

    def has_type(self, name: str) -> bool:
        return bool(self.kept(self._by_namespace, name))

    def _visible_in(self, namespaces: Iterable[str], name: str, user: ParsedFile) -> list[Definition]:
        """Return the types of a name that a file may name. If its assembly has some, no other project is asked."""
        by_namespace = self.kept(self._by_namespace, name)
        listed = [each for namespace in by_namespace.keys() & namespaces for each in by_namespace[namespace]]
        listed.sort(key=lambda each: (each.source.path, each.number))
        owners = self.assemblies.owners(user) if listed else ()
        own = [each for owner in owners for each in listed if each.source.path in owner.files]
        visible = [each for each in dict.fromkeys(own) if self._is_visible(each, user)]
        return visible or [each for each in listed if self._is_visible(each, user)]

    def _nearest(self, types: list[Definition], user: ParsedFile) -> list[Type]:
        """Return the types that share most of the user's path, and of those one for each project."""
        if len(types) > 1:
            most = max(shared_parts(each.source.path, user.path) for each in types)
            nearest = (each for each in reversed(types) if shared_parts(each.source.path, user.path) == most)
            types = [*{self._folders_of(each.source): each for each in nearest}.values()]
        return [Type(self.parts(each)[0]) for each in types]

    def _folders_of(self, source: ParsedFile) -> frozenset[str]:
        """Return the folders of the projects that compile a file. One may have a project for each framework."""
        return frozenset(owner.folder for owner in self.assemblies.owners(source))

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
        assemblies = self.assemblies
        owners = assemblies.owners(of.source)
        found = [
            each for each in namesakes if full_name(each) == name and assemblies.compile_together(owners, each.source)
        ]

        def order(part: Definition) -> tuple[bool, int]:
            """Keep a part that several projects link to from standing for the type in just one of them."""
            return self._folders_of(part.source) != self._folders_of(of.source), len(part.source.path)

        return tuple(sorted(found, key=order)) or (of,)

    # Usings

    def global_usings(self, scope: Definition) -> list[GlobalUsing]:
        """Return the usings that a file has from its assembly. A namespace's scope has none."""
        if scope.parent is not None:
            return []
        return self.kept(self._global_usings, self.assemblies.owners(scope.source))

    def _global_usings(self, owners: Owners) -> list[GlobalUsing]:
        by_file = self.kept(self._written_globals)
        below = self.kept(self._globals_below)
        folders = {folder for owner in owners for folder in owner.files.folders} if owners else {""}
        near = sorted({source for folder in folders for source in below.get(folder, ())}, key=lambda each: each.path)
        sources = (source for source in near if self.assemblies.compile_together(owners, source))
        found = [using for source in sources for using in by_file[source]]
        for using in dict.fromkeys(using for owner in owners for using in owner.usings):
            form = using.alias or ("static" if using.is_static else "")
            used: Expression = "global" if form else Import(using.name)
            for name in using.name.split(".") if form else ():
                used = Member(used, name)
            found.append(GlobalUsing(used, form, None))
        return found

    def _globals_below(self) -> dict[str, list[ParsedFile]]:
        """Return the files with global usings in and below each folder, by its path in lower case."""
        found: dict[str, list[ParsedFile]] = {}
        for source in self.kept(self._written_globals):
            for folder in upwards(source.folder.lower()):
                found.setdefault(folder, []).append(source)
        return found

    def _written_globals(self) -> dict[ParsedFile, list[GlobalUsing]]:
        found: dict[ParsedFile, list[GlobalUsing]] = {}
        for site in self.files.sites_named(GLOBAL_USING, Use.EXTENDED):
            for form in site.arguments or ():
                found.setdefault(site.source, []).append(GlobalUsing(site.expression, last_name(form), site.where))
        return found

    def used_namespaces(self, scope: Definition) -> frozenset[str]:
        """Return every namespace that the usings of a file or a namespace may mean."""
        return self.kept(self._used_namespaces, scope)

    def _used_namespaces(self, scope: Definition) -> frozenset[str]:
        own = (meaning for name in usings(scope.scope) for meaning in meanings(name, scope))
        shared = (each.used.module for each in self.global_usings(scope) if isinstance(each.used, Import))
        return frozenset((*own, *shared))  # A global using stands outside every namespace.

    def imported_types(self, written: str, where: Definition) -> list[Definition]:
        """Return the types that a using brings in. It names a whole namespace, so only those that its file mentions."""
        declared = self.kept(self._declared_types, namespace_key(written))
        types = next((declared[each] for each in meanings(written, where) if each in declared), [])
        mentioned = self.kept(_words, where.source)
        user = where.source
        named = [each for each, words in types if words & mentioned and self._is_visible(each, user)]
        return [each for each in named if self.is_referenced(each, user) or self.may_be_referenced(each, user)]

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
