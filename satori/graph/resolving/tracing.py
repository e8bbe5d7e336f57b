"""Traces what is outside the repository back to the import that it comes from.

An ordinary policy forgets that, since no edge depends on it. A language's tracing policy is its ordinary one with
`Tracing` mixed in. It runs in a resolver of its own, so it neither changes an edge nor slows the search for one.
"""

import re
from typing import ClassVar, TypeGuard

from msgspec.structs import replace

from satori.extract.expressions import Expression, Import, InstanceOf, Member
from satori.extract.uses import Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.members import Owner
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.values import EXTERNAL, NOT_KNOWN, Foreign, Origin, Value, Values

RESULT = "()"  # Among an origin's names, it stands for the result of calling the name before it.

_MAX_NAMES = 8


class Tracing(Policy):
    """Gives each `Foreign` value its `origin`, as far as that is sure without reading the package."""

    ecosystem: ClassVar[str]  # The `NAME` of the one that installs the language's packages.
    separator: ClassVar[str] = "."
    qualified_names: ClassVar[
        tuple[re.Pattern[str], ...]
    ]  # They part what `spell` gives into the groups `module` and `members`.

    # What a language says

    @classmethod
    def is_standard(cls, module: str) -> bool:
        """Tell whether a module comes with the language."""
        return False

    def made_by(self, callee: Origin) -> Origin | None:
        """Return what an ordinary call gives, if custom says that this is of the callee's own package."""
        return None

    def is_common(self, member: str) -> bool:
        """Tell whether values of any type have this member, so that it says nothing of a package."""
        return False

    @classmethod
    def spell(cls, origin: Origin) -> str:
        """Return the name by which a person would ask for it."""
        return cls.separator.join((origin.module, *origin.names)).replace(cls.separator + RESULT, RESULT)

    @classmethod
    def imported_name(cls, origin: Origin) -> str:
        """Return as much of a name as it takes to tell its package."""
        return origin.module

    @classmethod
    def importing(cls, module: str) -> Expression:
        """Return what names a module in any file."""
        return Import(module)

    @classmethod
    def entries(cls, module: str) -> list[Expression]:
        """Return the ways into a module among its own package's files, the best to read first."""
        return [cls.importing(module)]

    @classmethod
    def readings(cls, owner: Expression, name: str) -> list[Expression]:
        """Return what a person may mean by `owner.name`, which is also how they write an instance's member."""
        return [Member(owner, name), Member(InstanceOf(owner), name)]

    # The hooks through which an origin is handed on

    def evaluators(self) -> dict[type, Evaluator]:
        ordinary = super().evaluators()
        self._find_import = ordinary[Import]
        return ordinary | {Import: self._import}

    def _import(self, engine: Engine, node: Import, where: Definition, at: int, space: int) -> Values:
        return traced(self._find_import(engine, node, where, at, space), Origin(node.module))

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        return self.as_member(super().foreign_member(owner, name, space), owner, name)

    def as_member(self, found: Values, owner: Foreign, name: str) -> Values:
        """Trace those of the values that are this member of the owner."""
        origin = owner.origin
        if origin is None or origin.is_opaque or len(origin.names) >= _MAX_NAMES:
            return found
        if origin.is_instance and self.is_common(name):
            return found
        member = Origin(origin.module, (*origin.names, name), is_opaque=origin.is_instance)
        return tuple(replace(each, origin=member) if _is_member(each, owner, name) else each for each in found)

    def missing_member(self, owner: Owner, name: str, space: int) -> Values:
        """Trace an inherited member only if just one base from outside can have it."""
        found = super().missing_member(owner, name, space)
        return self.as_member_of_one(found, members.ancestors(self.engine, owner.of), name)

    def as_member_of_one(self, found: Values, holders: Values, name: str) -> Values:
        """Trace a member that one of several types has. One of the standard library is mostly a mere interface."""
        types = set(filter(None, map(origin_of, holders)))
        types = {each for each in types if not self.is_standard(each.module)} or types
        origin = None
        if len(types) == 1 and not self.is_common(name):
            holder = types.pop()
            origin = Origin(holder.module, (*holder.names, name), is_opaque=True)
        return tuple(replace(each, origin=origin) if _is_named(each, name) else each for each in found)

    def instance(self, of_type: Value) -> Values:
        found = super().instance(of_type)
        origin = origin_of(of_type)
        if origin is None or found != (of_type,):
            return found
        return traced(found, replace(origin, is_instance=True))

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        found = super().apply(generic, arguments)
        if isinstance(generic, Foreign) and found == (Foreign(generic.name, arguments, generic.owner),):
            return traced(found, generic.origin)
        return found

    def call(self, callee: Value, site: Site) -> Values:
        found = super().call(callee, site)
        origin = origin_of(callee)
        if origin is None:
            return found
        made = origin if site.kind == Use.NEW else self.made_by(origin)
        if made is None or origin.is_opaque:
            return tuple(EXTERNAL[0] if each == callee else each for each in found)
        is_handed_on = len(found) > 1 or (origin_of(found[0]) not in (None, origin) if found else False)
        if is_handed_on:  # The language knows that it gives back one of its arguments.
            return found
        return traced(EXTERNAL if found == NOT_KNOWN else found, replace(made, is_instance=True))


def origin_of(value: Value) -> Origin | None:
    return value.origin if isinstance(value, Foreign) else None


def traced(values: Values, origin: Origin | None) -> Values:
    """Give the origin to those of the values that are from outside."""
    return tuple(replace(each, origin=origin) if isinstance(each, Foreign) else each for each in values)


def result_of(callee: Origin) -> Origin:
    return Origin(callee.module, (*callee.names, RESULT))


def _is_named(value: Value, name: str) -> TypeGuard[Foreign]:
    return isinstance(value, Foreign) and value.name == name


def _is_member(value: Value, owner: Foreign, name: str) -> TypeGuard[Foreign]:
    return _is_named(value, name) and (value.owner is None or value.owner.name == owner.name)
