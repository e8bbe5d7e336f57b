"""Each case has two owners that match alike, and the one that should lose has the path that wins a tie."""

import math

import pytest
from harness import codes, ids

from satori.search.weights import WEIGHTS

RETRY = "def run(job):\n    retry(job, backoff)\n"
RETRY_C = "void run(int job) {\n  retry(job, backoff);\n}\n"
RETRY_RS = "fn {}() {{\n    retry(job, backoff);\n}}\n"


def first_file(world, files, query):
    return world.client(world.repository(files)).search(query)["results"][0]["file"]


@pytest.mark.parametrize(
    ("loser", "winner", "text"),
    [
        ("app/deprecated/jobs.py", "app/work/jobs.py", RETRY),
        ("app/vendor/jobs.py", "app/work/jobs.py", RETRY),
        ("app/v1/jobs.py", "app/v2/jobs.py", RETRY),
        ("app/_jobs.py", "app/jobs.py", RETRY),
        ("app/internal/jobs.py", "app/work/jobs.py", RETRY),
        ("app/jobs_win32.c", "app/jobs_x.c", RETRY_C),
        ("app/jobs.pyi", "app/work.py", RETRY),
        ("examples/jobs.py", "src/jobs.py", RETRY),
    ],
)
def test_the_current_public_implementation_comes_first(world, loser, winner, text):
    assert first_file(world, {loser: text, winner: text}, "retry with a backoff") == winner


@pytest.mark.parametrize(
    ("query", "wanted", "other", "text"),
    [
        ("deprecated retry with a backoff", "z/deprecated/jobs.py", "app/jobs.py", RETRY),
        ("retry with a backoff in v1", "app/v1/jobs.py", "app/v2/jobs.py", RETRY),
        ("retry with a backoff on Windows", "z/win/jobs.c", "app/unix/jobs.c", RETRY_C),
        ("an example of a retry with a backoff", "examples/jobs.py", "app/jobs.py", RETRY),
    ],
)
def test_what_is_set_aside_is_found_when_asked_for(world, query, wanted, other, text):
    assert first_file(world, {wanted: text, other: text}, query) == wanted


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("retry authentication with a backoff", "auth"),
        ("retry with a backoff in the thread pool", "threadpool"),
        ("retry with a backoff in a socket", "websocket"),
        ("retry a remote procedure call with a backoff", "rpc"),
    ],
)
def test_a_name_may_shorten_or_join_the_words(world, query, name):
    assert first_file(world, {"aaa.py": RETRY, f"{name}.py": RETRY}, query) == f"{name}.py"


def test_words_side_by_side_beat_the_same_words_apart(world):
    files = {"a.py": "def f():\n    go(limit, slow, rate)\n", "b.py": "def f():\n    go(slow, rate, limit)\n"}
    assert first_file(world, files, "where is the rate limited") == "b.py"


@pytest.mark.parametrize(
    "query", ["tests for the retry backoff", "where is the retry backoff tested", "which test covers the retry backoff"]
)
def test_a_question_about_tests_finds_tests(world, query):
    files = {"retry.py": "def retry_backoff():\n    pass\n", "tests/check.py": RETRY, "lib.rs": RETRY_RS.format("go")}
    assert first_file(world, files, query) == "tests/check.py"


@pytest.mark.parametrize(
    "query", ["which tests exercise a retry", "tests that cover a retry", "where do we test a retry"]
)
def test_the_words_that_ask_for_tests_need_not_be_in_them(world, query):
    reply = world.client(world.repository({"retry.py": RETRY, "tests/check.py": RETRY})).search(query)
    assert codes(reply) == [] and ids(reply)[0] == "tests/check.py::run"


@pytest.mark.parametrize("query", ["what is the HTTP spec for a retry", "method that tests for a retry"])
def test_other_senses_of_spec_and_test_ask_for_code(world, query):
    assert first_file(world, {"web/retry.py": RETRY, "tests/test_retry.py": RETRY}, query) == "web/retry.py"


def test_code_that_serves_tests_is_not_taken_for_a_wish_for_them(world):
    files = {"web/test/client.py": RETRY, "tests/test_client.py": RETRY, "web/client.py": "def get(job):\n    pass\n"}
    assert first_file(world, files, "where does the test client retry a job") == "web/test/client.py"


def test_tests_within_a_rust_file_count_as_tests(world):
    text = f"mod tests {{\n{RETRY_RS.format('retry_backoff')}}}\n{RETRY_RS.format('run')}"
    others = {f"tests/t{n}.rs": "fn other() {\n    start(job);\n}\n" for n in range(2 * WEIGHTS.read_depths[0])}
    client = world.client(world.repository({"lib.rs": text} | others))
    assert ids(client.search("where is a retry given its backoff"))[0] == "lib.rs::run"
    assert ids(client.search("tests for a job's backoff"))[0] == "lib.rs::tests.retry_backoff"


def test_a_question_about_something_absent_says_so_and_still_answers(world):
    client = world.client(world.repository({"jobs.py": RETRY, "mail.py": "def send(topic):\n    post(topic)\n"}))
    reply = client.search("publish a job to a Kafka broker")
    assert codes(reply) == ["WEAK_MATCH"] and ids(reply) == ["jobs.py::run"]
    assert "no indexed file has `publish` or `kafka` or `broker`" in reply["warnings"][0]["message"]
    assert codes(client.search("where is a job retried with a backoff")) == []


def test_two_words_that_never_meet_are_a_weak_match(world):
    client = world.client(world.repository({"jobs.py": RETRY, "mail.py": "def send(topic):\n    post(topic)\n"}))
    assert codes(client.search("topic backoff")) == ["WEAK_MATCH"] and codes(client.search("send topic")) == []


def test_the_signals_of_debug_make_the_score(world):
    client = world.client(world.repository({"jobs.py": RETRY + RETRY.replace("run", "retry"), "tests/a.py": RETRY}))
    results = [each for query in ("retry a job", "retry") for each in client.search(query, debug=True)["results"]]
    for result in results:
        exact = result["signals"].pop("exact")
        relevance = 4 / (1 + math.exp((WEIGHTS.middling - sum(result["signals"].values())) / WEIGHTS.spread))
        assert result["score"] == pytest.approx(relevance + exact, abs=0.005)
    assert len(results) == 6


def test_a_word_is_found_beside_a_longer_one_that_begins_with_it(world):
    client = world.client(world.repository({"jobs.py": "def run(job):\n    keep(files, filename)\n"}))
    assert codes(client.search("file filename")) == []
