"""Traces Rust's names from outside the repository to their crates."""

import re

from satori.extract.expressions import Expression, Member
from satori.extract.uses import TYPE
from satori.graph.files import Definition, Site
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.tracing import Tracing, origin_of, traced
from satori.graph.resolving.values import Foreign, Origin, Values
from satori.languages.rust.policy import RustPolicy
from satori.languages.rust.terms import CRATE_ROOT, ExternCrate, Macro, Receiver

_STANDARD = ("std", "core", "alloc")
# The methods of the prelude's traits, and of the `Result` that a crate's alias may hide.
_COMMON = frozenset((
    "as_mut", "as_ref", "borrow", "clone", "cmp", "context", "eq", "expect", "into", "into_iter", "is_err", "is_ok",
    "map_err", "ok", "to_owned", "to_string", "try_into", "unwrap", "with_context",
))  # fmt: skip


class RustTracing(Tracing, RustPolicy):
    ecosystem = "cargo"
    separator = "::"
    qualified_names = (re.compile(r"(?P<module>\w+)(?P<members>::.+)"),)

    @classmethod
    def is_standard(cls, module: str) -> bool:
        return module in _STANDARD

    def is_common(self, member: str) -> bool:
        return member in _COMMON

    def made_by(self, callee: Origin) -> Origin | None:
        is_constructor = len(callee.names) > 1 and callee.names[-1] in ("new", "default")
        return Origin(callee.module, callee.names[:-1]) if is_constructor else None

    @classmethod
    def importing(cls, module: str) -> Expression:
        return ExternCrate(module)

    @classmethod
    def entries(cls, module: str) -> list[Expression]:
        return [ExternCrate(module), CRATE_ROOT]

    @classmethod
    def readings(cls, owner: Expression, name: str) -> list[Expression]:
        return [Member(owner, name), Member(Macro(Member(owner, name)), name)]

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        found = super().look_up(name, where, at, space)
        is_crate = space == TYPE and (name in _STANDARD or name in self.project.crates(where.source))
        return traced(found, Origin(name)) if is_crate and found == (Foreign(name),) else found

    def evaluators(self) -> dict[type, Evaluator]:
        ordinary = super().evaluators()
        self._find_member = ordinary[Member]
        self._find_crate = ordinary[ExternCrate]
        return ordinary | {Member: self._member, ExternCrate: self._crate}

    def callees(self, site: Site) -> Values:
        """Leave out a bare crate. It is a name of the crate's own root that a macro's expansion would bind."""
        return tuple(each for each in super().callees(site) if not (origin := origin_of(each)) or origin.names)

    def _crate(self, engine: Engine, node: ExternCrate, where: Definition, at: int, space: int) -> Values:
        return traced(self._find_crate(engine, node, where, at, space), Origin(node.name))

    def _member(self, engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
        """Trace a method by its receiver, and a path by what comes before its last name."""
        found = self._find_member(engine, node, where, at, space)
        if type(node.owner) is Macro or not any(isinstance(each, Foreign) for each in found):
            return found
        if type(node.owner) is Receiver:
            owners: Values = tuple(each.owner for each in found if isinstance(each, Foreign) and each.owner)
        else:
            owners = engine.once(engine.evaluate, node.owner, where, at, TYPE)
        for owner in owners:
            if isinstance(owner, Foreign):
                found = self.as_member(found, owner, node.name)
        return found
