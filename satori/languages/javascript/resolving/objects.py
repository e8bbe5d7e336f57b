# mypy: ignore-errors
"""Classes, constructor functions, object literals and aliases of types: their members and their bases."""

from collections.abc import Iterable

from msgspec.structs import replace

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving.values import (
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Module,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
)
from satori.languages.javascript.reading.terms import (
    ALIAS,
    CONSTRUCTS,
    HOLDER,
    INDEXED,
    OBJECT,
    OWN,
    STATIC,
    instance_of,
)
from satori.languages.javascript.resolving.library import Library
from satori.legacy.uses import CLASS, TYPE, VALUE

_MAX_TYPE_DEPTH = 4


def shallow(values: Values, depth: int = _MAX_TYPE_DEPTH) -> Values:
    """Without its deeper type arguments. A type such as `[T, T]` doubles each time it is applied to itself."""
    return tuple(
        replace(value, arguments=tuple(shallow(part, depth - 1) if depth else NOT_KNOWN for part in value.arguments))
        if isinstance(value, Foreign | Instance) and value.arguments
        else value
        for value in values
    )


class Objects(Library):
    constructor_name = "constructor"

    def defined(self, of: Definition) -> Values:
        return (Instance(of, exact=True),) if of.scope.flags & OBJECT else super().defined(of)

    def self_type(self, where: Definition | None) -> Values:
        while where is not None and (where.scope.kind != CLASS or where.scope.flags & OBJECT):
            if where.scope.flags & CONSTRUCTS:
                return (Type(where, (), True),)
            where = where.parent
        return super().self_type(where)

    def instance(self, of_type: Value) -> Values:
        match of_type:
            case Type() if of_type.of.scope.flags & ALIAS:
                return shallow(substitute(self.once(self.results, of_type.of), given(of_type.of, of_type.arguments)))
            case Function():
                return (Instance(of_type.of),)
            case Module():
                return self.instances(self.whole((of_type,), TYPE))
        return super().instance(of_type)

    def member(self, owner: Value, name: str, space: int) -> Values:
        match owner:
            case Type() | Function() if name == "prototype":
                return (Instance(owner.of),)
            case Function():
                own = self.find_member(Type(owner.of), name, space)
                return own or ((INDIRECT, owner) if name in ("call", "apply") else (Foreign(name),))
            case Instance() if name == "constructor":
                return INDIRECT, Type(owner.of, owner.arguments, True)
        return super().member(owner, name, space)

    def find_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values | None:
        found = super().find_member(owner, (STATIC if isinstance(owner, Type) else OWN) + name, space)
        if found is None and isinstance(owner, Super):
            return super().find_member(owner, STATIC + name, space)
        return found

    def missing_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values:
        if isinstance(owner, Instance) and (indexed := self.find_member(owner, INDEXED, VALUE)):
            return INDIRECT, *indexed
        return super().missing_member(owner, name, space)

    def item(self, value: Value) -> Values:
        if isinstance(value, Instance):
            return self.find_member(value, INDEXED, VALUE) or self._as_foreign(value)
        return super().item(value)

    def element(self, value: Value) -> Values:
        return self._as_foreign(value) if isinstance(value, Instance) else super().element(value)

    def _as_foreign(self, value: Instance) -> Values:
        """The items of the collection that it extends."""
        items = (self.item(above) for above in self.ancestors(value.of) if isinstance(above, Foreign))
        return substitute(next(items, NOT_KNOWN), given(value.of, value.arguments))

    def bases(self, of: Definition) -> Values:
        written = (self.evaluate(instance_of(base), of, of.scope.start - 1, VALUE) for base in of.scope.bases)
        return tuple(base for values in written for value in values for base in self._as_base(value))

    def _as_base(self, value: Value) -> Values:
        if isinstance(value, Module):
            return (Type(value.of), *(base for whole in self.whole((value,), VALUE) for base in self._as_base(whole)))
        if isinstance(value, Instance):
            return (Type(value.of, value.arguments),)
        return (value,) if isinstance(value, Foreign) else ()

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        heir = site.where
        for base in self.whole(self.evaluate(site.expression, heir, heir.scope.start - 1, TYPE), TYPE):
            if isinstance(base, Type | Function) and base.of.symbol != NO_SYMBOL:
                yield heir.vertex if heir.symbol != NO_SYMBOL else Vertex(site.source, site.owner), base.of.vertex

    def holder(self, member: Vertex) -> Definition | None:
        own = member.source.definition_of(member.symbol)
        if own is not None and own.scope.extra and HOLDER in own.scope.extra:
            return member.source.definition(own.scope.extra[HOLDER])
        return super().holder(member)
