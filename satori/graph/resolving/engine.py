"""The state that resolving one language needs, which every algorithm takes as its first argument."""

from __future__ import annotations

from typing import TYPE_CHECKING

from satori.extract.expressions import Expression
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition
from satori.graph.resolving.memo import Memo
from satori.graph.resolving.values import Values

if TYPE_CHECKING:
    from satori.graph.resolving.policy import Policy


class Engine:
    """Evaluates one language's expressions over one snapshot. No language subclasses it."""

    def __init__(self, files: FileIndex, policy: type[Policy], keeps_slots: bool) -> None:
        self.files = files
        # Reading a field, a constant or a property usually gives only its value. With this it also gives the `Slot`.
        self.keeps_slots = keeps_slots
        self.memo = Memo()
        self.once = self.memo.once
        self.kept = self.memo.kept
        self.policy = policy(self)
        self._evaluators = self.policy.evaluators()

    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        """Return all that an expression may stand for at a position in a scope. `space` is VALUE, TYPE or CALLEE."""
        if type(expression) is str:
            return self.policy.look_up(expression, where, at, space)
        return self._evaluators[type(expression)](self, expression, where, at, space)

    def close(self) -> None:
        """Break the cycles through the policy and the memo, which would keep the snapshot's segments pinned."""
        self.memo.clear()
        vars(self.policy).clear()
        self._evaluators = {}
