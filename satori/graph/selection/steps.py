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


# The costs were fitted to the coverage of the suites in `benchmarks/test_selection/` that are not held out.
CALL = Step(1, "call", Confidence.EXACT)
DISPATCH = Step(1, "call", Confidence.LIKELY)
CALLBACK = Step(18, "callback", Confidence.LIKELY)
READ = Step(3, "mention", Confidence.EXACT)
PROPERTY = Step(10, "mention", Confidence.EXACT)
VALUE = Step(3, "mention", Confidence.LIKELY)  # A function or a class is named, and may be called later.
HEIR = Step(4, "inherit", Confidence.EXACT)
FIXTURE = Step(1, "fixture", Confidence.LIKELY)
PART = Step(6, "member", Confidence.LIKELY)  # A constructor, a nested function, or a member of a test's class.
IMPLICIT = Step(5, "member", Confidence.LIKELY)  # The language or its library calls the method.

SAME_NAME = Step(15, "call", basis=Basis.NAME)
RARE_NAME = Step(8, "call", basis=Basis.NAME)  # A test uses a name that could hardly mean anything else.
DECLARATION = Step(3, "overrides", basis=Basis.NAME)  # An interface has a member of the same name.
DOTTED_PATH = Step(9, "mention", basis=Basis.NAME)
COMPUTED_NAME = Step(3, "call", basis=Basis.NAME)
REQUEST = Step(6, "mention", basis=Basis.NAME)  # A test spells a route's path.
PROCESS = Step(1, "process", basis=Basis.NAME)  # A test spells a program, and starts a process.
IN_TEST_STRING = Step(18, "mention", basis=Basis.NAME)
QUOTED = Step(60, "mention", basis=Basis.NAME)
STORED = Step(30, "member", basis=Basis.NAME)  # It is put into a registry as its module is loaded.

HOOK = Step(6, "member", basis=Basis.CLASS)  # Its class extends a library's, which may call it.
CROWDED_MEMBER = Step(12, "member", basis=Basis.CLASS)  # It stands in for callers that are not looked for yet.
UNCALLED_MEMBER = Step(36, "member", basis=Basis.CLASS)
TESTED_MEMBER = Step(60, "member", basis=Basis.CLASS)  # Only tests call it, so other tests hardly run it.
MEMBER = Step(78, "member", basis=Basis.CLASS)
TYPE_NAMED = Step(45, "mention", basis=Basis.CLASS)  # As in an annotation, which makes no instance.

IMPORT = Step(19, "import", basis=Basis.IMPORTS)
REGISTERED = Step(42, "member", basis=Basis.IMPORTS)  # Nothing names it, but a decorator may have kept it.
IN_MODULE = Step(90, "member", basis=Basis.IMPORTS)

UNSEEN_SETUP = Step(30, "fixture", basis=Basis.LAYOUT)
NEARBY = Step(1000, "layout", basis=Basis.LAYOUT)

BRANCH_COST = 5  # For each condition around a use.
LOOP_COST = 1  # For each loop, whose body nearly always runs.
LOADING_COST = 18  # For a use by a module's top level, which every importer runs but few depend on.
UNMET_NEED_COST = 105  # For a link whose need a test is not seen to meet.
UNFOLLOWED_NEED_COST = 30  # What a test's path to a need is taken to cost, if there was no time to look.
MAX_COST = 240  # No path that costs more is looked for.


class Link(NamedTuple):
    """A way in which running `tail` may run the symbol whose link this is."""

    tail: Vertex
    step: Step
    at: int = AT_OWN_NAME
    conditions_cost: int = 0  # Of the branches and loops around the use.
    needs: Vertex | None = None  # It runs only in a test that also reaches this, such as a method's class.

    @property
    def cost(self) -> int:
        is_loading = self.tail.symbol == NO_SYMBOL and self.step.basis <= Basis.NAME and not self.tail.is_test
        return self.step.cost + self.conditions_cost + is_loading * LOADING_COST
