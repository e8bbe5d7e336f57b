# mypy: ignore-errors
"""Go's method sets: methods in any file of the package, embedding, and interfaces that nobody names."""

from collections.abc import Iterable
from itertools import chain

from satori.graph.files import Definition, Vertex
from satori.graph.resolving.values import (
    Foreign,
    Function,
    Generic,
    Instance,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.languages.go.declarations import INTERFACE
from satori.languages.go.resolving.library import ALIASES, INTERFACES, SIGNATURES
from satori.languages.go.resolving.modules import package_name
from satori.languages.go.resolving.packages import Packages
from satori.legacy.resolver import Target
from satori.legacy.uses import CALLEE, CLASS, DEFINITION, END, EXTENSION, TYPE, VALUE, Use, last_name


class Methods(Packages):
    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return of, *chain.from_iterable(self._extensions(of).values())

    def _extensions(self, of: Definition) -> dict[str, list[Definition]]:
        """By the name of their method."""
        if of.scope.parent != 0 or of.scope.flags & INTERFACE:
            return {}
        return self.kept(self._extensions_called, of.source.folder, package_name(of.source), of.scope.name)

    def _extensions_called(self, folder: str, package: str, name: str) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = {}
        for source in sorted(self.go_files(folder), key=self.rank):
            for site in source.sites_named(name, Use.EXTENDED) if package_name(source) == package else ():
                for method in site.where.scope.names if last_name(site.expression) == name else ():
                    found.setdefault(method, []).append(site.where)
        return found

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        if not (extensions := self._extensions(of).get(name)):
            return self.bound(of, name, END - 1, space)
        part = next((each for each in extensions if each.source is of.source), extensions[0])
        renamed = given(part, tuple((Generic(of, parameter),) for parameter in of.scope.generics))
        return substitute(self.bound(part, name, END - 1, space) or (), renamed)

    def bases(self, of: Definition) -> Values:
        written = (self.evaluate(base, of, of.scope.start, TYPE) for base in of.scope.bases)
        return tuple(base for base in chain.from_iterable(written) if isinstance(base, Type | Foreign))

    def _ancestors(self, of: Definition) -> Values:
        """The shallowest first."""
        line: list[Value] = [Type(of)]
        seen: set[object] = {of}
        for outer in line:
            if isinstance(outer, Type):
                for base in self.bases(outer.of):
                    if (key := base.of if isinstance(base, Type) else base) not in seen:
                        seen.add(key)
                        line += substitute((base,), given(outer.of, outer.arguments))
        return tuple(line[1:])

    def underlying(self, value: Value) -> Values:
        """For a value of `type T U`, one of `U`."""
        if isinstance(value, Generic):
            return self.evaluate(value.of.scope.generics.get(value.name), value.of, value.of.scope.start - 1, VALUE)
        if not isinstance(value, Instance | Type) or value.of.scope.extra is None:
            return ()
        found = self.evaluate(value.of.scope.extra, value.of, value.of.scope.start, VALUE)
        return substitute(found, given(value.of, value.arguments))

    def missing_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values:
        return self.once(self._underlying_member, owner, name, space) or super().missing_member(owner, name, space)

    def _underlying_member(self, owner: Value, name: str, space: int) -> Values:
        return union(self.member(value, name, space) for value in self.underlying(owner))

    def overrides(self, method: Vertex, target: Target) -> bool:
        own, interface = method.source.definition_of(method.symbol), target.receiver
        if own is None or own.parent is None or own.parent.scope.kind != EXTENSION or interface is None:
            return False
        return any(self.kept(self._implements, each, interface) for each in self.kept(self._having, own))

    def _having(self, method: Definition) -> list[Definition]:
        """Its own type, and those that get it by embedding."""
        found = [own.of for own in self.self_type(method) if isinstance(own, Type)]
        for inner in found:
            found += [
                outer
                for outer in self.kept(self._embedding, inner)
                if outer not in found and self._method(outer, method.scope.name) is method
            ]
        return found

    def _embedding(self, inner: Definition) -> list[Definition]:
        around = (site.where for site in self.files.sites_named(inner.scope.name, Use.BASE))
        return [outer for outer in around if outer.source.language == "go" and self.is_subtype(outer, inner)]

    def _method(self, of: Definition, name: str) -> Definition | None:
        found = self.once(self.inherited, of, name, CALLEE, False)
        return next((each.of for each in found if isinstance(each, Function)), None)

    def _method_set(self, of: Definition) -> dict[str, Definition | None]:
        """None for one that comes from the standard library."""
        found: dict[str, Definition | None] = {}
        for each in (Type(of), *self.ancestors(of)):
            if isinstance(each, Foreign):
                found = dict.fromkeys(INTERFACES.get(each.name, ())) | found
            elif isinstance(each, Type):
                declared = (name for name, bindings in each.of.scope.names.items() if _is_method(bindings[0].value))
                found |= {name: self._method(of, name) for name in (*declared, *self._extensions(each.of))}
        return found

    def _embeds_unknown(self, of: Definition) -> bool:
        return any(isinstance(each, Foreign) and each.name not in INTERFACES for each in self.ancestors(of))

    def _implements(self, of: Definition, interface: Definition) -> bool:
        have, want = self.kept(self._method_set, of), self.kept(self._method_set, interface)
        if not any(want.values()) or (
            self._embeds_unknown(interface) and not self._embeds_unknown(of) and len(want) < 2
        ):
            return False
        is_generic = bool(interface.scope.generics or of.scope.generics)
        return all(name in have and _is_alike(name, have[name], method, is_generic) for name, method in want.items())

    def implicit_heirs(self, base: Definition) -> Iterable[Definition]:
        wanted = [name for name, method in self.kept(self._method_set, base).items() if method]
        if not base.scope.flags & INTERFACE or not wanted:
            return ()
        named = (each for each in self.files.symbols_named(max(wanted, key=len)) if each.source.language == "go")
        methods = filter(None, (each.source.definition_of(each.symbol) for each in named if each.kind == "method"))
        candidates = dict.fromkeys(each for method in methods for each in self.kept(self._having, method))
        return [each for each in candidates if self._implicitly_implements(each, base)]

    def implicit_bases(self, heir: Definition) -> Iterable[Definition]:
        names = self.kept(self._method_set, heir) if heir.scope.kind == CLASS else ()
        named = (each for name in names for each in self.files.symbols_named(name) if each.source.language == "go")
        methods = filter(None, (each.source.definition_of(each.symbol) for each in named if each.facts.prototype))
        candidates = dict.fromkeys(each for method in methods for each in self.kept(self._having, method))
        return [each for each in candidates if self._implicitly_implements(heir, each)]

    def _implicitly_implements(self, heir: Definition, base: Definition) -> bool:
        if heir.scope.flags & INTERFACE or not base.scope.flags & INTERFACE or min(heir.symbol, base.symbol) < 0:
            return False
        return not self.is_subtype(heir, base) and self.kept(self._implements, heir, base)


def _is_method(value: object) -> bool:
    return isinstance(value, list) and value[0] == DEFINITION


def _is_alike(name: str, own: Definition | None, wanted: Definition | None, is_generic: bool) -> bool:
    """Their signatures. Where type parameters may be in them, only their lengths count."""
    if own and wanted and not name[:1].isupper() and own.source.folder != wanted.source.folder:
        return False
    have, want = (each.scope.extra if each else SIGNATURES.get(name) for each in (own, wanted))
    if have is None or want is None:
        return True
    spell = len if is_generic else lambda types: [ALIASES.get(each, each) for each in types]
    return list(map(spell, have)) == list(map(spell, want))
