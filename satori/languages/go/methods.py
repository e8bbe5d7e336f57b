"""Finds the methods of Go's types, and from them which types implement which interfaces."""

from collections.abc import Iterable

from satori.extract.expressions import Defined, last_name
from satori.extract.uses import CALLEE, CLASS, EXTENSION, Use
from satori.graph.files import Definition, Vertex
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Function, Type
from satori.languages.go import library
from satori.languages.go.project import GoProject, package_name
from satori.languages.go.terms import INTERFACE, Signature, is_exported

_MethodSet = dict[str, Definition | None]  # By name. A method of the standard library has no definition.


class MethodSets:
    """Gathers a type's methods from every file of its package and from the types that it embeds."""

    def __init__(self, engine: Engine, project: GoProject) -> None:
        self.engine = engine
        self.project = project
        self.kept = engine.kept

    def extensions(self, of: Definition) -> dict[str, list[Definition]]:
        """Return the extensions that hold a type's own methods, by the name of the method."""
        if of.scope.parent != 0 or is_interface(of):
            return {}
        return self.kept(self._extensions, of.source.folder, package_name(of.source), of.scope.name)

    def _extensions(self, folder: str, package: str, type_name: str) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = {}
        for source in self.project.ranked_files(folder):
            if package_name(source) != package:
                continue
            for site in source.sites_named(type_name, Use.EXTENDED):
                if last_name(site.expression) == type_name:
                    for method in site.where.scope.names:
                        found.setdefault(method, []).append(site.where)
        return found

    def serves(self, method: Definition, interface: Definition) -> bool:
        """Tell whether a method with a receiver belongs to some type that implements an interface."""
        if method.parent is None or method.parent.scope.kind != EXTENSION:
            return False
        return any(self.kept(self._implements, each, interface) for each in self.kept(self._types_having, method))

    def implementations(self, interface: Definition) -> list[Definition]:
        """Return the types that implement an interface without embedding it."""
        wanted = [name for name, method in self.kept(self._method_set, interface).items() if method]
        if not is_interface(interface) or not wanted:
            return []
        rarest = max(wanted, key=len)  # The longest name is likely to have the fewest namesakes.
        methods = (symbol for symbol in self._symbols_named(rarest) if symbol.kind == "method")
        return [each for each in self._types_having_any(methods) if self._implements_implicitly(each, interface)]

    def interfaces(self, of: Definition) -> list[Definition]:
        """Return the interfaces that a type implements without embedding them."""
        if of.scope.kind != CLASS:
            return []
        names = self.kept(self._method_set, of)
        prototypes = (symbol for name in names for symbol in self._symbols_named(name) if symbol.facts.prototype)
        return [each for each in self._types_having_any(prototypes) if self._implements_implicitly(of, each)]

    def _symbols_named(self, name: str) -> list[Vertex]:
        return [symbol for symbol in self.engine.files.symbols_named(name) if symbol.source.language == "go"]

    def _types_having_any(self, methods: Iterable[Vertex]) -> Iterable[Definition]:
        defined = filter(None, (method.definition for method in methods))
        return dict.fromkeys(each for method in defined for each in self.kept(self._types_having, method))

    def _types_having(self, method: Definition) -> list[Definition]:
        """Return a method's own type, and the types that get it by embedding."""
        found = [own.of for own in self.engine.policy.self_type(method) if isinstance(own, Type)]
        for inner in found:
            for outer in self.kept(self._types_embedding, inner):
                if outer not in found and self._method(outer, method.scope.name) is method:
                    found.append(outer)
        return found

    def _types_embedding(self, inner: Definition) -> list[Definition]:
        sites = self.engine.files.sites_named(inner.scope.name, Use.BASE)
        outers = (site.where for site in sites if site.source.language == "go")
        return [outer for outer in outers if members.is_subtype(self.engine, outer, inner)]

    def _method(self, of: Definition, name: str) -> Definition | None:
        found = self.engine.once(self.engine.policy.inherited_member, of, name, CALLEE, False)
        return next((each.of for each in found if isinstance(each, Function)), None)

    def _method_set(self, of: Definition) -> _MethodSet:
        found: _MethodSet = {}
        for each in (Type(of), *members.ancestors(self.engine, of)):
            if isinstance(each, Foreign):
                found = dict.fromkeys(library.METHODS.get(each.name, ())) | found
            elif isinstance(each, Type):
                in_body = (name for name, bindings in each.of.scope.names.items() if type(bindings[0].value) is Defined)
                found |= {name: self._method(of, name) for name in (*in_body, *self.extensions(each.of))}
        return found

    def _implements_implicitly(self, of: Definition, interface: Definition) -> bool:
        if is_interface(of) or not is_interface(interface) or min(of.symbol, interface.symbol) < 0:
            return False
        return not members.is_subtype(self.engine, of, interface) and self.kept(self._implements, of, interface)

    def _implements(self, of: Definition, interface: Definition) -> bool:
        have = self.kept(self._method_set, of)
        want = self.kept(self._method_set, interface)
        if not any(want.values()):
            return False
        if len(want) < 2 and self._embeds_unknown(interface) and not self._embeds_unknown(of):
            return False  # One method is too little evidence when the interface has others that are not known.
        is_generic = bool(interface.scope.generics or of.scope.generics)
        return all(name in have and _is_alike(name, have[name], method, is_generic) for name, method in want.items())

    def _embeds_unknown(self, of: Definition) -> bool:
        ancestors = members.ancestors(self.engine, of)
        return any(isinstance(each, Foreign) and each.name not in library.METHODS for each in ancestors)


def is_interface(of: Definition) -> bool:
    return bool(of.scope.flags & INTERFACE)


def _is_alike(name: str, own: Definition | None, wanted: Definition | None, is_generic: bool) -> bool:
    """Compare the signatures of two methods. Where type parameters may be in them, only their lengths count."""
    if own and wanted and not is_exported(name) and own.source.folder != wanted.source.folder:
        return False
    have = _signature(name, own)
    want = _signature(name, wanted)
    if have is None or want is None:
        return True
    spell = len if is_generic else library.without_aliases
    return spell(have.parameters) == spell(want.parameters) and spell(have.results) == spell(want.results)


def _signature(name: str, method: Definition | None) -> Signature | None:
    return method.scope.extra if method else library.SIGNATURES.get(name)
