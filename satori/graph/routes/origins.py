"""Traces a name to the variable, field or function that it comes from, whichever files it passes through."""

import functools
import logging
from collections.abc import Callable, Hashable

from satori.core.faults import log_fault
from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.routes.facts import Name
from satori.extract.uses import CALLEE, TYPE, VALUE
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.language import LanguageLookup
from satori.graph.losses import Losses
from satori.graph.plain.policy import PlainPolicy
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.values import Foreign, Function, Module, Slot, Type, Value, Values, vertex_of
from satori.graph.routes.names import evaluate, is_matched_by_name, symbols_matching

log = logging.getLogger(__name__)

_BOUND = "\0"  # Starts the name of a value that stands for a binding.


class Origins:
    def __init__(self, files: FileIndex) -> None:
        self.files = files
        self._resolvers: dict[object, Resolver] = {}

    def resolver(self, source: ParsedFile) -> Resolver:
        """Return a resolver whose values also say which variables they were read from."""
        key = source.resolver_key
        if key not in self._resolvers:
            policy_of = functools.partial(_tracing_policy_of, self.files.languages)
            self._resolvers[key] = Resolver(self.files, source, policy_of, Losses(), keeps_slots=True)
        return self._resolvers[key]

    def identity(self, name: Name, source: ParsedFile) -> Hashable:
        """Return a key that is the same for every name of one thing."""
        if name.is_own:
            return source.path, name.dotted
        if not (name.dotted or name.module or name.call):
            return _key(Function(source.scope_at(name.at)))
        if is_matched_by_name(name, source):
            keys = [_key(Slot(symbol)) for symbol in symbols_matching(self.files, name, source)]
        else:
            keys = [_key(value) for value in self._values(name, source, TYPE if name.is_type else VALUE)]
            if not any(keys):  # Some languages keep functions apart from values.
                keys = [_key(value) for value in self._values(name, source, CALLEE)]
        return next(filter(None, keys), (source.path, name.module, name.dotted, source.scope_at(name.at).number))

    def symbol(self, name: Name, source: ParsedFile) -> Vertex | None:
        """Return the constant, field or type that a name stands for."""
        if is_matched_by_name(name, source):
            found = symbols_matching(self.files, name, source)
            return found[0] if len(found) == 1 else None
        values = self._values(name, source, VALUE)
        symbols = [vertex_of(value) for kind in (Slot, Type, Module) for value in values if isinstance(value, kind)]
        return next((symbol for symbol in symbols if symbol and symbol.symbol != NO_SYMBOL), None)

    def _values(self, name: Name, source: ParsedFile, space: int) -> Values:
        try:
            return evaluate(self.resolver(source), name, source, space)
        except Exception as error:  # One odd name must not cost the whole table. Its place is marked as unknown.
            if not isinstance(error, RecursionError):
                log_fault(log, error)
            return ()


def _key(value: Value) -> Hashable:
    if isinstance(value, Slot):  # A variable that is set twice is two symbols.
        return value.vertex.source.path, unnumbered(value.vertex.qualified)
    if isinstance(value, Function | Type | Module):
        own = value.of
        return own.source.path, own.number if own.symbol == NO_SYMBOL else unnumbered(own.vertex.qualified)
    return value.name if isinstance(value, Foreign) and value.name.startswith(_BOUND) else None


def _tracing_policy_of(languages: LanguageLookup, language: str) -> type[Policy]:
    load = languages(language).policy
    return _tracing(load) if load else PlainPolicy


@functools.cache
def _tracing(load_policy: Callable[[], type[Policy]]) -> type[Policy]:
    """Extend a policy to name the top-level bindings that hold a call's result but are no symbols, as exports are."""
    policy = load_policy()

    def binding_value(self: Policy, scope: Definition, name: str, position: int, space: int) -> Values:
        values = policy.binding_value(self, scope, name, position, space)
        binding = scope.scope.names[name][position]
        if scope.parent is None and binding.symbol == NO_SYMBOL and type(binding.value) is int:
            return *values, Foreign(f"{_BOUND}{scope.source.path}{_BOUND}{name}")
        return values

    return type(policy.__name__, (policy,), {"binding_value": binding_value})
