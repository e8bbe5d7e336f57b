# mypy: ignore-errors
"""The members of types, through inheritance."""

from satori.graph.files import Definition, Vertex
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Module,
    Package,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.legacy.names import Names
from satori.legacy.uses import CLASS, END, EXTENSION, GETTER, TYPE, VALUE, Use


class Members(Names):
    has_extensions = False  # Members may be added to a type in other places.
    implicit_self = False  # A bare name in a method may be a member.

    def returned(self, function: Function) -> Values:
        raise NotImplementedError

    def member(self, owner: Value, name: str, space: int) -> Values:
        match owner:
            case Instance() | Type() | Super():
                found = self.find_member(owner, name, space)
                return self.missing_member(owner, name, space) if found is None else found
            case Module():
                return self.module_member(owner.of, name, space)
            case Foreign():
                return self.foreign_member(owner, name, space)
            case Package():
                return self.package_member(owner, name, space)
            case Generic():
                bounds = self.evaluate(owner.of.scope.generics.get(owner.name), owner.of, owner.of.scope.start, VALUE)
                return union(self.member(bound, name, space) for bound in bounds if not isinstance(bound, Generic))
            case Mark():
                return (owner,)
            case Function():
                return (Foreign(name),)
        return ()

    def find_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values | None:
        """None if neither its type nor an ancestor in the repository has one."""
        found = self.once(self.inherited, owner.of, name, space, isinstance(owner, Super))
        if not found:
            return None
        if isinstance(owner, Super):
            found = substitute(found, {}, Instance(owner.of, (), True, True))
        else:
            found = substitute(found, given(owner.of, owner.arguments) if owner.arguments else {}, owner)
        if any(value.__class__ is Function and value.of.scope.flags & GETTER for value in found):
            return union(self._read(value, space) for value in found)
        return found

    def _read(self, value: Value, space: int) -> Values:
        if not (isinstance(value, Function) and value.of.scope.flags & GETTER):
            return (value,)
        return self.returned(value) if space == VALUE else (Mark.INDIRECT, *self.returned(value))

    def inherited(self, of: Definition, name: str, space: int, only_bases: bool) -> Values:
        """The nearest member of this name, in terms of the type's own parameters."""
        if not only_bases and (found := self.own_member(of, name, space)) is not None:
            return found or NOT_KNOWN
        for ancestor in self.ancestors(of):
            if isinstance(ancestor, Type) and (found := self.own_member(ancestor.of, name, space)) is not None:
                return substitute(found, given(ancestor.of, ancestor.arguments)) or NOT_KNOWN
        return ()

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        if not self.has_extensions:
            return self.bound(of, name, END - 1, space)
        found = [values for part in self.parts(of) if (values := self.bound(part, name, END - 1, space)) is not None]
        return union(found) if found else None

    def missing_member(self, owner: Instance | Type | Super, name: str, space: int) -> Values:
        """It is that of a base from outside, if there is one."""
        for ancestor in self.ancestors(owner.of):
            if isinstance(ancestor, Foreign):
                return self.foreign_member(ancestor, name, space)
        return NOT_KNOWN

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        return (Foreign(name, (), owner),)

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        if not self.implicit_self:
            return None
        for owner in self.self_type(scope):
            if isinstance(owner, Type):
                return self.find_member(Instance(owner.of, owner.arguments, True), name, space)
        return None

    def self_type(self, where: Definition | None) -> Values:
        """The type around a place."""
        while where is not None:
            if where.scope.kind == CLASS:
                return (Type(where, tuple((Generic(where, name),) for name in where.scope.generics), True),)
            if where.scope.kind == EXTENSION:
                found = self.subject(where)
                return tuple(Type(t.of, t.arguments, True) if isinstance(t, Type) else t for t in found)
            where = where.parent
        return NOT_KNOWN

    def subject(self, extension: Definition) -> Values:
        return self.once(self._subject, extension)

    def _subject(self, extension: Definition) -> Values:
        return self.evaluate(extension.scope.subject, extension, extension.scope.start - 1, TYPE)

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        """The scopes that hold a type's members: its own, then its extensions."""
        return (of, *self.once(self.extensions, of)) if self.has_extensions and of.scope.name else (of,)

    def extensions(self, of: Definition) -> tuple[Definition, ...]:
        sites = self.files.sites_named(of.scope.name, Use.EXTENDED)
        around = (site.where for site in sites if site.source.language == of.source.language)
        return tuple(part for part in around if any(getattr(t, "of", None) is of for t in self.subject(part)))

    def holder(self, member: Vertex) -> Definition | None:
        """The type that has this member."""
        own = member.source.definition_of(member.symbol)
        if own is None and (parent := member.source.parent_of(member.symbol)) >= 0:
            around = member.source.definition_of(parent)
        else:
            around = own.parent if own else None
        if around is None or around.scope.kind not in (CLASS, EXTENSION):
            return None
        return next((found.of for found in self.self_type(around) if isinstance(found, Type)), None)

    def bases(self, of: Definition) -> Values:
        """Those that it names itself."""
        return tuple(
            base
            for part in self.parts(of)
            for written in part.scope.bases
            for base in self.evaluate(written, part, part.scope.start - 1, TYPE)
            if isinstance(base, Type | Foreign)
        )

    def ancestors(self, of: Definition) -> Values:
        """Nearest first, each after all that inherit from it. They are Types, and Foreigns."""
        return self.once(self._ancestors, of)

    def _ancestors(self, of: Definition) -> Values:
        line: dict[object, Value] = {}
        for base in self.bases(of):
            above: Values = ()
            if isinstance(base, Type):
                known = given(base.of, base.arguments)
                above = tuple(each for value in self.ancestors(base.of) for each in substitute((value,), known))
            for ancestor in (base, *above):
                key = ancestor.of if isinstance(ancestor, Type) else ancestor
                line[key] = line.pop(key, ancestor)
        line.pop(of, None)
        return tuple(line.values())

    def is_subtype(self, of: Definition, other: Definition) -> bool:
        return of is other or any(isinstance(above, Type) and above.of is other for above in self.ancestors(of))
