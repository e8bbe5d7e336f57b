"""The accuracy figures are only as good as their judge."""

import pytest

from benchmarks.graph.answers import Answers, Definition, Edge
from benchmarks.graph.score import Counts, score
from benchmarks.graph.source import Source
from benchmarks.graph.truth import Defined, Site, Truth

TEXT = """\
class Base:
    def run(self): ...
class Child(Base):
    def run(self): ...
class Other:
    def run(self): ...
base.run()
thread.run()
unknown.run()
text = "run"
skipped.run()
"""
BASE, CHILD, OTHER = (Definition("a.py", line, line, "run") for line in (2, 4, 6))
TRUTH = Truth(
    oracle="written out",
    files=["a.py"],
    sites=[Site("a.py", 7, "run", [("a.py", 2)]), Site("a.py", 8, "run"), Site("a.py", 9, "run", bound=False)],
    defined=[Defined("a.py", line, "run", "function") for line in (2, 4, 6)],
    overrides=[(("a.py", 4), ("a.py", 2))],
    unseen=[("a.py", 11, 11)],
)


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        pytest.param([], {}, id="no answer"),
        pytest.param([(7, BASE)], {"right": 1, "found": 1}, id="the target"),
        pytest.param([(7, BASE), (7, CHILD)], {"right": 1, "found": 1}, id="and its override"),
        pytest.param([(7, OTHER)], {"wrong": 1}, id="a namesake"),
        pytest.param([(7, BASE), (7, OTHER)], {"wrong": 1, "found": 1}, id="both"),
        pytest.param([(8, BASE)], {"wrong": 1}, id="bound outside"),
        pytest.param([(9, BASE)], {"unjudged": 1}, id="not bound"),
        pytest.param([(10, BASE)], {"wrong": 1}, id="no call"),
        pytest.param([(11, BASE)], {"unjudged": 1}, id="not compiled"),
    ],
)
def test_a_site_is_judged_by_all_its_edges(tmp_path, edges, expected):
    (tmp_path / "a.py").write_text(TEXT)
    answers = Answers([BASE, CHILD], [Edge("a.py", line, target) for line, target in edges])
    assert score(TRUTH, answers, Source(tmp_path)).counts == Counts(calls=1, outlined=2, defined=3, **expected)
