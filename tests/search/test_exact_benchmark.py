"""The parts of the benchmark of exact queries that need no other program."""

from random import Random

import pytest
from harness import write

from benchmarks.exact import must
from benchmarks.exact.__main__ import overlaps
from benchmarks.exact.case import Repository
from benchmarks.exact.keys import config_keys
from benchmarks.exact.messages import messages

FILES = {
    "a.py": 'def f(n):\n    note("this is only a note")\n    raise Bad(f"no van takes {n} parcels")\n',
    "B.java": 'class B { void f() {\n  throw new Bad("the stamp " + name + " is torn");\n}}\n',
    "tests/c.py": 'raise Bad("a test is no source")\n',
    "d.yml": "server:\n  port: 1\n",
}


class Listed(Repository):
    """With what ripgrep prints for these files."""

    def ripgrep(self, *arguments):
        match = '{"type": "match", "data": {"path": {"text": "a.py"}, "line_number": %d}}\n'
        return "\n".join(FILES) if arguments == ("--files",) else match % 2 + match % 3


@pytest.fixture
def repository(tmp_path):
    return Listed(write(tmp_path, FILES), lambda _: True)


def test_queries_come_with_their_lines(repository):
    drawn = {case.right[0]: case.query for case in messages(repository, Random(1))}
    assert set(drawn) == {("a.py", 3, 3), ("B.java", 2, 2)}
    assert "no van takes " in drawn["a.py", 3, 3] and "{" not in drawn["a.py", 3, 3]
    assert [case[:2] for case in config_keys(repository, Random(1))] == [("server.port", [("d.yml", 2, 2)])]


def test_a_result_is_right_only_on_the_line():
    hits = [("a.py", 1, 3)], [("a.py", 4, 9)], [("b.py", 1, 3)], []
    assert [overlaps(each, [("a.py", 3, 3)]) for each in hits] == [True, False, False, False]


class Answering:
    def __init__(self, spans, preview=""):
        self._results = [
            {"file": "a.py", "symbolId": "a.py::f", "startLine": first, "endLine": last, "preview": preview}
            for first, last in spans
        ]

    def satori(self, _, **arguments):
        results = self._results[:1] if arguments["groupBy"] == "file" else self._results
        return {"results": results, "omittedBeyondLimitGroupCount": 0}


@pytest.mark.parametrize(
    ("spans", "fault"),
    [
        ([(1, 3)], ""),
        ([], "0 files for ripgrep's 1"),
        ([(1, 3), (4, 9)], "a.py::f does not hold it"),
        ([(1, 2)], "1 lines are neither listed nor counted, such as ('a.py', 3)"),
    ],
)
def test_the_faults_of_a_must(repository, spans, fault):
    assert must.fault(Answering(spans), repository, "no") == fault


def test_lines_that_a_preview_counts_are_found(repository):
    assert must.fault(Answering([(4, 9)], "4: def f()\nalso on 2 and 1 more"), repository, "no") == ""
    assert must.fault(Answering([(4, 9)], "4: def f()\nalso on 2"), repository, "no").startswith("1 lines")
