"""The state that resolving one language needs, which every algorithm takes as its first argument."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from satori.extract.expressions import Expression
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile, realm_of
from satori.graph.resolving.memo import Memo
from satori.graph.resolving.values import Values

if TYPE_CHECKING:
    from satori.graph.resolving.policy import Policy

PolicyLookup = Callable[[str], "type[Policy]"]  # By the name of a language.


class Family:
    """The engines of languages that refer to each other, as Java and Kotlin do. There is one for each policy
    in each repository.

    They share a memo, so that a cycle of look-ups ends even if it passes through several languages.
    """

    def __init__(
        self, files: FileIndex, policy_of: PolicyLookup, keeps_slots: bool, lender: Family | None = None
    ) -> None:
        """With a `lender`, it uses that family's project models, and so what they have read."""
        self.lender = lender
        self.files = files
        self.keeps_slots = keeps_slots
        self.memo = Memo()
        self.by_realm: dict[str, Engine] = {}
        self._policy_of = policy_of

    def engine(self, language: str, top: str = "") -> Engine:
        realm = realm_of(language, top)
        if realm not in self.by_realm:
            policy = self._policy_of(language)
            engines = (each for each in self.by_realm.values() if type(each.policy) is policy and each.top == top)
            self.by_realm[realm] = next(engines, None) or Engine(self, policy, language, top)
        return self.by_realm[realm]

    def close(self) -> None:
        """Break the cycles through the policies and the memo, which would keep the snapshot's segments pinned."""
        self.memo.clear()
        for engine in self.by_realm.values():
            vars(engine.policy).clear()
            engine.evaluators = {}
            engine.lent_project = None
        self.by_realm.clear()


class Engine:
    """Evaluates the expressions of one repository by one policy. No language subclasses it."""

    def __init__(self, family: Family, policy: type[Policy], language: str, top: str) -> None:
        self.family = family
        self.top = top
        self._language = language
        self.files = family.files.seen_from(top, language)
        # Reading a field, a constant or a property usually gives only its value. With this it also gives the `Slot`.
        self.keeps_slots = family.keeps_slots
        self.memo = family.memo
        self.once = self.memo.once
        self.kept = self.memo.kept
        self._by_realm = family.by_realm
        self.lent_project = family.lender.engine(language, top).policy.project if family.lender else None
        self.policy: Policy = policy(self)
        self.evaluators = self.policy.evaluators()

    def of(self, source: ParsedFile) -> Engine:
        """Return the engine of a file. It is this one, unless languages or repositories meet."""
        return self._by_realm.get(source.realm) or self.family.engine(source.language, source.top)

    def is_of(self, source: ParsedFile) -> bool:
        """Tell whether it is a file's engine, without loading the policy of an unrelated language."""
        return source.family == self.files.languages(self._language).family and self.of(source) is self

    def in_language(self, language: str) -> Engine:
        """Return the engine of another of the family's languages, in the same repository."""
        return self.family.engine(language, self.top)

    def evaluate(self, expression: Expression, where: Definition, at: int, space: int) -> Values:
        """Return all that an expression may stand for at a position in a scope. `space` is VALUE, TYPE or CALLEE.

        The rules are those of the language and the repository in which it is written.
        """
        own = self._by_realm.get(where.source.realm) or self.of(where.source)
        if type(expression) is str:
            return own.policy.look_up(expression, where, at, space)
        return own.evaluators[type(expression)](own, expression, where, at, space)
