"""`regex:` and `groupBy: "line"`, and the call that is offered where a pattern lacks its operator."""

import json
import shlex

import pytest
from harness import codes, ids, outlast_a_clock_tick, write

from satori.core.errors import Invalid
from satori.search.query.lookalikes import pattern_meant, regex_operator
from satori.search.query.parsing import parse_query
from satori.search.text import pattern

TOKEN = "ghp_" + "Ab1x" * 9
VIEWS = """\
import os

HOME_VIEW = "home_view"


class Pages:
    def list_view(self):
        os.reimport()
        return render("list", 2024)


def home_view():
    return os.O_RDONLY|os.O_CREAT
"""
FILES = {
    "app/views.py": VIEWS,
    "app/keys.py": f'KEY = "{TOKEN}"\n',
    "docs/guide.md": "# Guide\n\nCall home_view first.\n",
    "table.csv": f"name\nhome_view,{TOKEN}\n",
    "packed.js": "a();" * 2000 + "café(deep_inside);" + "b();" * 2000,
    "wide.txt": "é " * 500 + "far_away " + "z " * 500 + "\n",
    "many.txt": "".join(f"row {number} {'.' * 60}\n" for number in range(450)),
    ".gitignore": "out/\n",
    "out/a.js": "home_view(private)\n",
    ".env": "home_view\n",
}


@pytest.fixture
def client(world):
    client = world.client(world.repository(FILES))
    client.search("Pages")
    return client


def lines(client, query, **arguments):
    reply = client.search(query, groupBy="line", **arguments)
    return [(match["symbolId"], match["line"]) for match in reply["matches"]]


def follow(client, reply):
    call = reply["recommendedNextAction"]
    return client.call(call["tool"], **call["args"])


def test_lines_are_listed_with_their_symbols_and_filters_hold(client):
    method, function = ("app/views.py::Pages.list_view", 7), ("app/views.py::home_view", 12)
    constant, guide = ("app/views.py::HOME_VIEW", 3), ("docs/guide.md::Guide", 3)
    assert lines(client, r"regex:\w+_view") == [constant, method, function, guide, ("table.csv", 2)]
    assert lines(client, "must:_view lang:python exclude:home") == [method]
    assert lines(client, "must:_view regex:^def") == [function]
    assert lines(client, "must:_view kind:class path:app") == [method]
    assert lines(client, "must:_view", scope="docs") == lines(client, "must:_view", path="docs") == [guide]
    assert lines(client, r"regex:def \w+_view path:app") == [method, function]
    assert lines(client, "must:def home") == [function]
    assert lines(client, r"regex:\Aimport|\Qos.re\E") == [("app/views.py", 1), ("app/views.py::Pages.list_view", 8)]
    assert "WORDS_IGNORED" in codes(client.search("home must:_view", groupBy="line"))
    assert "NO_FILES" in codes(client.search("must:_view path:nowhere", groupBy="line"))


def test_a_line_after_the_end_of_a_symbol_belongs_to_what_surrounds_it(world):
    client = world.client(world.repository({"a.ts": "class Cart {\n  total() {\n  }\n}\n\nfunction tax() {}\n"}))
    assert lines(client, r'regex:"^ *}?$"') == [("a.ts::Cart.total", 3), ("a.ts::Cart", 4), ("a.ts", 5)]


def test_what_is_secret_or_ignored_is_counted_and_never_shown(client):
    reply = client.search("regex:home_view|KEY files:all", groupBy="line")
    texts = {match["file"]: match["text"] for match in reply["matches"]}
    assert texts["out/a.js"] == "" and texts["table.csv"].startswith("home_view,SECRET_MASKED_")
    assert TOKEN not in json.dumps(reply) and reply["unsearched"] == {"secret": 1}
    assert lines(client, "regex:ghp_A files:all") == []
    assert lines(client, "must:SECRET_MASKED_") == [("app/keys.py::KEY", 1), ("table.csv", 2)]
    text = client.text("search_codebase", query="regex:private", groupBy="line")
    assert "out/. Add files:all" in text and text.endswith("No matches in the files that were searched.")


def test_a_pattern_works_wherever_an_exact_text_does(client):
    reply = client.search(r'regex:"render\(.*\d{4}"')
    assert ids(reply) == ["app/views.py::Pages.list_view"]
    assert reply["results"][0]["preview"].split("\n")[1:] == ['9: return render("list", 2024)']
    assert ids(client.search(r"home regex:def \w+_view"))[0] == "app/views.py::home_view"
    by_file = client.search("regex:(?i)HOME_v", groupBy="file")
    assert {result["file"] for result in by_file["results"]} == {"app/views.py", "docs/guide.md"}
    assert [(match["file"], match["lines"]) for match in by_file["unindexed"]["matches"]] == [("table.csv", [2])]
    assert 'render("list", 2024)' in client.text("get_context", query=r"regex:\d{4}\)")
    assert "far_away" in client.search("regex:f.r_aw.y")["results"][0]["preview"]
    for query, shown in (r"regex:\bcafé\(deep", "café(deep_inside)"), ("must:far_away", "é far_away z"):
        (match,) = client.search(query, groupBy="line")["matches"]
        assert shown in match["text"] and len(match["text"]) < 500 and match["text"][0] == match["text"][-1] == "…"


def test_cut_replies_lead_to_every_line(client):
    reply = client.search("regex:^row", groupBy="line")
    assert (reply["matchCount"], len(reply["matches"])) == (450, 200)
    last = follow(client, follow(client, reply))
    assert [match["line"] for match in last["matches"]] == [*range(401, 451)] and "recommendedNextAction" not in last

    seen = []
    arguments = {"query": "regex:^row", "groupBy": "line", "limit": 5000}
    while arguments:
        text = client.text("search_codebase", **arguments)
        seen += [int(line.partition(":")[0]) for line in text.split("\n") if line.startswith("  ")]
        arguments = json.loads(text.partition(" more: search_codebase ")[2] or "null")
    assert seen == [*range(1, 451)]
    for wrong in {"groupBy": "line", "offset": 450}, {"groupBy": "line", "limit": 5001}, {"limit": 201}, {"offset": 1}:
        assert client.once("search_codebase", query="regex:^row", **wrong)["status"] == "invalid"


def test_a_query_that_lacks_its_operator_gets_a_call_that_works(client):
    for query in "list_view|home_view|absent lang:python", r"def \w+_view", r"must:list_view|def\shome_view":
        assert "LOOKS_LIKE_PATTERN" in client.text("search_codebase", query=query)
        assert 12 in [match["line"] for match in follow(client, client.search(query))["matches"]]
    assert follow(client, client.call("get_context", query="^import"))["matchCount"] == 1
    assert follow(client, client.search(r"regex:list_view\|absent", groupBy="line"))["matchCount"] == 1
    assert "LOOKS_LIKE_PATTERN" not in codes(client.search("os.O_RDONLY|os.O_CREAT"))
    for query in 'render("list", 2024)', "^class P lang:python":
        refusal = client.once("search_codebase", query=query, groupBy="line")
        assert refusal["status"] == "invalid" and follow(client, refusal)["matchCount"] == 1


def test_the_command_line_and_its_next_command(world):
    root = world.repository({"views.py": VIEWS})
    first = world.run("search", r"regex:def \w+_view", "--group-by", "line", "--limit", "1", cwd=root).stdout
    assert first.startswith("2 lines in 1 file:\nviews.py::Pages.list_view\n  7: def list_view(self):\n")
    second = world.run(*shlex.split(first.partition("1 more: satori ")[2]), cwd=root).stdout
    assert second.endswith("views.py::home_view\n  12: def home_view():\n")


def test_an_unindexed_file_is_never_answered_from_before_an_edit(world):
    root = world.repository({"a.py": "", "table.csv": "before\n", "gone.csv": "before\n"})
    client = world.client(root)
    outlast_a_clock_tick()
    assert lines(client, "must:before") == [("gone.csv", 1), ("table.csv", 1)]
    write(root, {"table.csv": "\nafter\n"})
    outlast_a_clock_tick()
    assert lines(client, "regex:before|after") == [("gone.csv", 1), ("table.csv", 2)]
    (root / "gone.csv").unlink()
    assert lines(client, "regex:before|after") == [("table.csv", 2)]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("foo(", r"missing \).*Put \\ before"),
        ("a(?=b)", "no look-around"),
        ("(?<!a)b", "no look-around"),
        (r"(a)\1", "no back-references"),
        (r"a\nb", "one line at a time"),
        ("(a{100}){100}", "smaller counts"),
        (r"\pL{1000}", "smaller counts"),
        (".{1000}" * 11, "smaller counts"),
    ],
)
def test_a_bad_pattern_has_a_cause_and_a_remedy(written, words, capfd):
    with pytest.raises(Invalid, match=words):
        parse_query(f"regex:{written}")
    assert capfd.readouterr() == ("", "")


def test_a_costly_pattern_is_stopped(monkeypatch):
    def column(text):
        return pattern.column_of(text, pattern.np.array([0, len(text)]))

    with pytest.raises(Invalid, match="too long on a line"):
        pattern.Pattern("a.{1000}.{1000}b").matching(column(b"a" * 1_000_000))
    monkeypatch.setattr(pattern, "MAX_SECONDS", 0)
    slow = pattern.Pattern("(a+)+b")
    assert not slow.matching(column(b"a" * 1_000_000)).any()
    with pytest.raises(Invalid, match="was stopped"):
        slow.matching(column(b"a"))


@pytest.mark.parametrize(
    ("written", "value"),
    [(r'"a \\ \d"', r"a \\ \d"), ('"[^"]+ x"', '[^"]+ x'), (r"'\" b'", r"\" b"), (r'"a\\"', r"a\\"), ("a|b", "a|b")],
)
def test_quotes_keep_spaces_and_backslashes(written, value):
    query = parse_query(f"regex:{written} some words path:src")
    assert ([each.written for each in query.patterns], query.text, query.paths) == ([value], "some words", ["src"])


PATTERNS = r"""
foo|bar|baz
csrf|session
def get|def post|class View
get_.*_url
\bname\b
\bname
^import
^class .*Error
(?i)todo
def \w+_view
settings\.DEBUG
reverse\(
[A-Z]+_NAME
class.*Mixin
name="\w+"
raise (Value|Type)Error
"use strict"|'use client'
"""
OTHER_QUERIES = r"""
where are passwords hashed
a || b
if (a||b) return
x | y
*.py
src/**/*.ts
config.*
test_*.*
foo.*.js
file[0-9].txt
import java.util.*;
SELECT t.* FROM t
^1.2.3
a ^ b
user$
items[i-1]
int|None
def f(x: int|str)
{{ value|safe }}
open(path, O_RDONLY|O_CREAT)
items.map(|x| x + 1)
re.compile(r"\w+")
files.map{|file| file.size}
pattern: "^[a-z]+$"
text.replace(/\s+/g, "")
printf("%d\n", x)
C:\bin\data\setup.exe
..\src\main.c
App\Models\User
\begin{document}
why does \d+ not match in the url resolver
how is the read|write lock released on error
File "app.py", line 3, in <module>
"""


def test_patterns_are_told_from_other_queries():
    for text in PATTERNS.strip().split("\n"):
        assert pattern_meant(text) == text
        (parsed,) = parse_query(regex_operator(text)).patterns
        assert parsed.written.replace(r"\"", '"') == text
    assert [text for text in OTHER_QUERIES.strip().split("\n") if pattern_meant(text)] == []
    assert not pattern_meant("It fails:\n^import|x\nwhy?")
