"""The ways in which running one symbol may run another, and what each costs.

A cost stands for doubt: a path's costs add up, and the cheaper a test's path, the likelier it is to run the change.
"""

from enum import IntEnum
from typing import NamedTuple

from satori.extract.facts import NO_SYMBOL
from satori.graph.edges import Confidence
from satori.graph.files import Vertex
from satori.graph.impact.dependents import AT_OWN_NAME


class Basis(IntEnum):
    """What a path rests on, from the strongest to the weakest. A path has the weakest of its steps."""

    GRAPH = 0
    NAME = 1
    CLASS = 2
    IMPORTS = 3
    LAYOUT = 4


class Step(NamedTuple):
    cost: int
    use: str  # The kind of the edge that shows it.
    confidence: Confidence = Confidence.POSSIBLE
    basis: Basis = Basis.GRAPH


CALL = Step(1, "call", Confidence.EXACT)
DISPATCH = Step(1, "call", Confidence.LIKELY)
CALLBACK = Step(2, "callback", Confidence.LIKELY)
READ = Step(1, "mention", Confidence.EXACT)
VALUE = Step(1, "mention", Confidence.LIKELY)  # A function or a class is named, and may be called later.
HEIR = Step(1, "inherit", Confidence.EXACT)
FIXTURE = Step(1, "fixture", Confidence.LIKELY)
PART = Step(1, "member", Confidence.LIKELY)  # A nested function, a constructor, or a member of a test's class.
IMPLICIT = Step(4, "member", Confidence.LIKELY)

SAME_NAME = Step(9, "call", basis=Basis.NAME)
SAME_NAME_IN_TEST = Step(6, "call", basis=Basis.NAME)
IN_TEST_STRING = Step(6, "mention", basis=Basis.NAME)
DOTTED_PATH = Step(3, "mention", basis=Basis.NAME)
COMPUTED_NAME = Step(2, "call", basis=Basis.NAME)
STORED = Step(6, "member", basis=Basis.NAME)
QUOTED = Step(14, "mention", basis=Basis.NAME)
TYPE_NAMED = Step(14, "mention", basis=Basis.CLASS)
UNCALLED_MEMBER = Step(8, "member", basis=Basis.CLASS)  # Nothing is seen to call it, so something unseen does.
TESTED_MEMBER = Step(14, "member", basis=Basis.CLASS)
HOOK = Step(2, "member", basis=Basis.CLASS)
HOOK2 = Step(5, "member", basis=Basis.CLASS)
MEMBER2 = Step(25, "member", basis=Basis.CLASS)
DECLARATION = Step(2, "overrides", basis=Basis.NAME)
REQUEST = Step(2, "mention", basis=Basis.NAME)
UNUSED_FIELD = Step(12, "member", basis=Basis.CLASS)
USED_PART = Step(12, "member", basis=Basis.CLASS)
MEMBER = Step(25, "member", basis=Basis.CLASS)
IMPORT = Step(1, "import", basis=Basis.IMPORTS)
REGISTERED = Step(14, "member", basis=Basis.IMPORTS)  # Its module hands it to something as it is loaded.
IN_MODULE = Step(40, "member", basis=Basis.IMPORTS)
UNSEEN_SETUP = Step(10, "fixture", basis=Basis.LAYOUT)
NEARBY = Step(100, "layout", basis=Basis.LAYOUT)

BRANCH_COST = 1  # For each condition around a use.
LOADING_COST = 10  # For a use by a module's top level, which every importer runs but few depend on.
UNMET_NEED_COST = 20  # For a link whose need a test is not seen to meet.
MARGIN = 10  # A file is named if its path costs no more than this beyond the cheapest.
MAX_COST = 80  # No path that costs more is looked for.


class Link(NamedTuple):
    """A way in which running `tail` may run the symbol whose link this is."""

    tail: Vertex
    step: Step
    at: int = AT_OWN_NAME
    branches: int = 0  # How many conditions stand around the use.
    needs: Vertex | None = None  # It runs only in a test that also reaches this, such as a method's class.

    @property
    def cost(self) -> int:
        is_loading = self.tail.symbol == NO_SYMBOL and self.step.basis <= Basis.NAME and not self.tail.is_test
        return self.step.cost + self.branches * BRANCH_COST + is_loading * LOADING_COST
