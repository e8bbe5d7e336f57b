import re

import pytest
from harness import codes, ids
from hypothesis import given
from hypothesis import strategies as st

from satori.search.query.parsing import parse_query

FILES = {
    "src/api/orders.py": "RETRY_LIMIT = 3\nOTHER = 4\n\nclass Retry:\n    def retry(self):\n        wait('Not Yet')\n",
    "src/api/orders.ts": "export function retry() { wait('not yet') }\n",
    "src/jobs/run.go": "package jobs\n\nfunc Retry() { backoff() }\n",
    "app/[id]/page.ts": "export function retry() {}\n",
}
PY, TS, GO, PAGE = FILES


@pytest.fixture
def client(world):
    return world.client(world.repository(FILES))


@pytest.mark.parametrize(
    ("operators", "files"),
    [
        ("lang:python", {PY}),
        ("lang:ts", {TS, PAGE}),
        ("lang:py lang:Go", {PY, GO}),
        ("path:src/api", {PY, TS}),
        ("path:./src/jobs path:app", {GO, PAGE}),
        ("path:*.go", {GO}),
        ("path:src/**/*.ts", {TS}),
        ("path:app/[id]", {PAGE}),
        ("-path:src/api", {GO, PAGE}),
        ("path:src -path:*.ts lang:go", {GO}),
        ('must:"Not Yet"', {PY}),
        ("must:wait must:yet", {TS}),
        ("must:ackof", {GO}),
        ("exclude:wait lang:ts", {PAGE}),
        ("lang:rust", set()),
    ],
)
def test_filters(client, operators, files):
    assert {result["file"] for result in client.search(f"retry {operators}")["results"]} == files


@pytest.mark.parametrize(
    ("written", "literal"),
    [(r'"use: \"root\" now"', 'use: "root" now'), (r"""'a \"b'""", r"a \"b"), (r'"C:\a b\"', "C:\\a b\\")],
)
def test_quotes_within_a_literal(written, literal):
    assert parse_query(f"must:{written} here").must == [literal.encode()]


def test_kinds(client):
    assert ids(client.search("retry kind:class")) == [f"{PY}::Retry"]
    assert ids(client.search("retry limit kind:constant")) == [f"{PY}::RETRY_LIMIT"]
    assert set(ids(client.search("kind:constant kind:method"))) == {
        f"{PY}::{name}" for name in ("RETRY_LIMIT", "OTHER", "Retry.retry")
    }


def test_a_subfolder_or_a_file_narrows_the_search(client):
    assert ids(client.search("retry", path="src/jobs")) == [f"{GO}::Retry"]
    assert ids(client.search("retry", path=TS)) == [f"{TS}::retry"]


def test_literals_count_for_a_whole_symbol_and_never_span_files(world):
    long = "def long():\n    alpha()\n" + "    filler = 1234567890\n" * 300 + "    omega()\n"
    client = world.client(world.repository({"a.py": long, "b.py": "def short():\n    alpha()\n"}))
    assert ids(client.search("must:alpha must:omega")) == ["a.py::long"]
    assert ids(client.search("alpha exclude:omega")) == ["b.py::short"]
    assert ids(client.search('must:"omega()\ndef"')) == []


def test_a_filter_finds_what_ranks_far_below_the_rest(world):
    loud = "".join(f"def f{n}():\n    retry(retry, retry)\n" for n in range(1500))
    quiet = "func F() {\n" + "\tother(things)\n" * 40 + "\tretry()\n}\n"
    client = world.client(world.repository({"a.go": quiet, "m.py": loud, "z.go": quiet}))
    assert set(ids(client.search("to retry lang:go"))) == {"a.go::F", "z.go::F"}


def test_every_match_of_a_literal_is_listed_or_counted(world):
    client = world.client(world.repository({"a.py": "".join(f"def f{n}():\n    xyzzy()\n" for n in range(700))}))
    reply = client.search("must:yzz", limit=200, disclosureLimit=200)
    assert (len(reply["results"]), reply["omittedBeyondLimitGroupCount"]) == (200, 500)


@pytest.mark.parametrize(
    "text", ["a::b", "foo(bar)", "a AND b", "'", "path: x", "xpath:x", "path::Path", "body:a^2 *", '"a lang:go b"']
)
def test_everything_else_is_text(text):
    query = parse_query(text)
    assert (query.text, query.languages, query.paths) == (text, [], [])


def test_an_unknown_value_is_text_and_names_the_nearest(client):
    reply = client.search("backoff lang:pyhton kind:int)")
    assert ids(reply) == [f"{GO}::Retry"] and codes(reply) == [*["UNKNOWN_OPERATOR"] * 2, "WEAK_MATCH"]
    assert "Did you mean `python`" in reply["warnings"][0]["message"]


def test_a_filter_that_leaves_no_file_says_so(world):
    root = world.repository(FILES | {".gitignore": "out.py\n", "out.py": "retry = 1\n"})
    client = world.client(root)
    assert "path:**/NAME" in client.text("search_codebase", query="retry path:jobs")
    assert (
        ids(client.search("retry path:**/jobs"))
        == ids(client.search(f"retry path:{root}/src/jobs"))
        == [f"{GO}::Retry"]
    )
    reply = client.search("retry", path="out.py")
    assert codes(reply) == ["NO_FILES"] and "git ignores it" in reply["warnings"][0]["message"]


def test_literals_go_by_a_symbols_lines(client):
    assert ids(client.search("kind:class must:wait")) == [f"{PY}::Retry"]
    assert ids(client.search("kind:class exclude:wait")) == []
    assert ids(client.search("kind:constant exclude:OTHER")) == [f"{PY}::RETRY_LIMIT"]


def test_every_line_with_a_literal_is_shown_or_listed(world):
    lines = [f"key{n}: {'OLD_HOST' if n % 20 == 0 else 'something else'}" for n in range(1, 1000)]
    client = world.client(world.repository({"a.yaml": "first: alpha\n" + "\n".join(lines[1:]) + "\nlast: omega\n"}))
    previews = "\n".join(r["preview"] for r in client.search("must:OLD_HOST", disclosureLimit=20)["results"])
    assert {int(n) for n in re.findall(r"(?:^|on |, )(\d+)", previews, re.M)} == set(range(20, 1000, 20))
    assert ids(client.search("must:alpha must:omega")) == ["a.yaml"] * 2
    assert ids(client.search("must:alpha exclude:omega")) == []


def test_no_query_fails(world):
    client = world.client(world.repository(FILES))
    pieces = [*"\"'`\\()[]{}*?:./#-~^ \n\0é合\ud800", "::", "retry", "path:", "-path:", "must:", "exclude:", ".py", "9"]

    @given(st.lists(st.sampled_from(pieces), min_size=1, max_size=8).map("".join).filter(str.strip))
    def check(query):
        assert client.search(query)["status"] == "ok"

    check()
