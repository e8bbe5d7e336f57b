"""The record that describes a language. `satori.languages` has the values, and callers hand them down.

Parse workers and the host both import this, so it must load neither a grammar nor a resolver.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from satori.extract.conventions import Conventions, TestRules
from satori.extract.digests.rules import DigestRules
from satori.extract.extractor import Extractor, TextExtractor
from satori.extract.uses import Terms
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules

if TYPE_CHECKING:
    import re

    from satori.extract.directives import DirectiveFinder
    from satori.graph.linking import Linking
    from satori.graph.plain.habits import Habits
    from satori.graph.requests.rules import ClientRules
    from satori.graph.resolving.policy import Policy
    from satori.graph.resolving.tracing import Tracing
    from satori.graph.runners import Runner


class Language(Struct, frozen=True, kw_only=True, eq=False):
    name: str
    family: str  # Languages that can refer to each other share one. Only a request leads to another family.
    extractor: Callable[[], Extractor] = TextExtractor
    terms: Terms = Terms()  # What it adds to the facts that all languages share.
    policy: Callable[[], type[Policy]] | None = None  # Languages that have the same one share a resolver.
    tracing: Callable[[], type[Tracing]] | None = None  # Without it, callees outside the repository are not named.
    linking: Callable[[], type[Linking]] | None = None  # Without it, only relative paths lead to other repositories.
    clients: Callable[[], ClientRules] | None = None  # Without it, its HTTP calls lead to no route.
    habits: Habits | None = None  # For a language whose references are matched by name, with no policy of its own.
    mentions: MentionRules = MentionRules()
    has_preprocessor: bool = False  # A macro replaces its name wherever that stands, and may define symbols.
    is_component: bool = False  # Markup calls one of its files as a whole, by the name under which it is imported.
    test_modules: re.Pattern[str] | None = None  # Finds, in a qualified name, a module of tests within other code.
    tests: TestRules = TestRules(folders="test|e2e|fixtures")
    reach: ReachRules = ReachRules()
    runner: Callable[[], type[Runner]] | None = None  # It spells the commands that run its tests.
    routes_take_format: bool = False  # Its routes are also served with an ending such as `.json`.
    conventions: Conventions = Conventions()
    digests: DigestRules = DigestRules()
    directives: tuple[DirectiveFinder, ...] = ()  # They find the comments that change a program.

    @property
    def has_outlines(self) -> bool:
        return self.extractor is not TextExtractor

    @property
    def has_references(self) -> bool:
        return self.policy is not None or self.habits is not None

    @property
    def is_resolved(self) -> bool:
        """Tell whether references are followed through imports and types, and not only matched by name."""
        return self.policy is not None


LanguageLookup = Callable[[str], Language]
