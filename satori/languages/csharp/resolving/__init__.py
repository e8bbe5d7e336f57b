# mypy: ignore-errors
"""C#: which symbols a call, a construction or a method group means."""

from collections.abc import Iterable

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Site, Vertex
from satori.graph.resolving.values import Foreign, Function, Type
from satori.languages.csharp.calls import UNNAMED_TYPE
from satori.languages.csharp.declarations import CONDITIONAL, namespace_key
from satori.languages.csharp.resolving.evaluation import Evaluation
from satori.languages.csharp.resolving.namespaces import namespace_of
from satori.languages.csharp.resolving.overloads import EXTENDED
from satori.legacy.resolver import Confidence, Resolution, Target
from satori.legacy.uses import CLASS, Use, last_name


class CSharpResolver(Evaluation):
    def resolve(self, site: Site) -> Resolution:
        resolution = super().resolve(site)
        if site.kind == Use.NEW:
            return resolution
        # A variable may be given another method later, so only a method's own name means it.
        targets = [target for target in resolution.targets if target.vertex.name == last_name(site.expression)]
        methods = [each for each in self.callees(site) if isinstance(each, Function)]
        if (len(methods) > 1 and len(set(map(self.signature, methods))) > 1) or any(map(self._is_polyfill, methods)):
            targets = [Target(target.vertex, Confidence.POSSIBLE) for target in targets]
        return resolution._replace(targets=tuple(targets))

    def _is_polyfill(self, method: Function) -> bool:
        """An extension of a library's type under an `#if` most often stands in for what newer versions have."""
        if not method.of.scope.flags & CONDITIONAL or method.receiver != EXTENDED:
            return False
        return any(isinstance(each, Foreign) for each in self.parameter(Function(method.of), 0))

    def constructed(self, made: Type, site: Site) -> list[Target]:
        """The constructor stands for its type, if the arguments tell which it is."""
        if site.kind != Use.NEW:
            return []
        candidates = self.constructors(made, site)
        chosen = (self.choose(candidates, site) if len(candidates) > 1 else None) or candidates
        written = [each.of.vertex for each in chosen if each.of.symbol != NO_SYMBOL]
        is_sure = len(written) == len(chosen) == 1
        first, *others = (part.vertex for part in self.parts(made.of))
        return [
            Target(first, Confidence.EXACT, implied=is_sure),
            *(Target(part, Confidence.EXACT, implied=True) for part in others),
            *(
                Target(each, Confidence.EXACT if is_sure else Confidence.POSSIBLE, None, not is_sure)
                for each in written
            ),
        ]

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        own = symbol.source.definition_of(symbol.symbol)
        if own is not None and own.scope.kind == CLASS:
            return symbol.name, UNNAMED_TYPE, namespace_key(namespace_of(own))
        is_constructor = own is not None and own.parent is not None and own.parent.scope.name == symbol.name
        return (symbol.name, UNNAMED_TYPE) if is_constructor else (symbol.name,)


RESOLVER = CSharpResolver
