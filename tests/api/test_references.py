"""`find_references` as a tool: it loses nothing that ripgrep finds, and its replies lead on."""

import json
import os
import random
import re
import shutil
import subprocess

import pytest
from harness import NO_MODEL, codes, commit_all, until, write

from satori.api import references
from satori.search.text.left_out import texts_beside

TOKEN = "xoxb-1234567890-harvest-1234567890"
FILES = {
    "farm.py": "def harvest():\n    return 1\n\n\nclass Field:\n    def sow(self): ...\n",
    "garden.py": "class Bed:\n    def sow(self): ...\n\n\ndef pick(harvest):\n    return harvest\n",
    "many.py": "from farm import harvest\n\n\ndef work():\n" + "    harvest()  # one more sheaf for the barn\n" * 400,
    "guide.md": "# Guide\n\nÜber harvest.\n",
    "locale/de.po": 'msgid "harvest"\n',
    "token.py": f'TOKEN = "{TOKEN}"\n',
    ".env": "harvest=hunter2\n",
    ".gitignore": "out/\n",
    "out/made.py": "harvest()\n",
}
NEXT_CALL = re.compile(r"(\w+) (\{.*\})$")


@pytest.fixture(scope="module")
def root(_shared_world):
    return _shared_world.repository(FILES)


@pytest.fixture
def client(world, root):
    return world.client(root, **NO_MODEL)


def places(reply):
    return [(each["file"], each["line"], each["column"]) for each in reply["references"]]


def test_pages_hold_each_reference_once_with_the_surest_first(client):
    whole = client.call("find_references", symbol="farm.py::harvest", includeOthers=True, limit=5000)
    order = ["exact", "likely", "possible", "text", "other"]
    ranks = [order.index(each["confidence"]) for each in whole["references"]]
    assert ranks == sorted(ranks) and whole["counts"] == {"exact": 402, "text": 2, "other": 2}
    assert places(whole)[-4:] == [
        ("guide.md", 3, 6),
        ("locale/de.po", 1, 8),
        ("garden.py", 5, 10),
        ("garden.py", 6, 12),
    ]
    assert whole["references"][2]["symbolId"] == "many.py::work"

    first = client.call("find_references", symbol="harvest")
    assert (len(first["references"]), first["omittedCount"], first["otherCount"]) == (100, 304, 2)
    rest = client.call("find_references", **first["recommendedNextAction"]["args"])
    assert places(first) + places(rest) == places(whole)[:-2]
    for offset in range(400, 407):
        page = client.call("find_references", symbol="harvest", includeOthers=True, offset=offset, limit=2)
        assert places(page) == places(whole)[offset : offset + 2]


def test_a_cut_text_ends_with_the_call_for_the_rest(client):
    arguments, shown = {"symbol": "harvest", "limit": 5000}, []
    while True:
        text = client.text("find_references", **arguments)
        assert len(text) < 10_000
        shown += re.findall(r"^  (\d+:\d+)", text, re.MULTILINE)
        arguments = json.loads(NEXT_CALL.search(text)[2])
        if "more reference" not in text.split("\n")[-1]:
            break
    assert len(shown) == 404 and "harvest()  # one more" in client.text("find_references", symbol="harvest")
    assert {each["confidence"] for each in client.call("find_references", **arguments)["references"]} == {"other"}


def test_what_is_withheld_is_counted_and_never_shown(client):
    reply = client.call("find_references", symbol="harvest", includeOthers=True, limit=5000)

    assert reply["unsearched"] == {"gitignore": 1, "masked": 1, "secret": 1}
    assert "hunter2" not in json.dumps(reply) and "xoxb" not in json.dumps(reply)
    assert codes(reply) == ["NOT_SEARCHED"]
    tool, arguments = NEXT_CALL.search(reply["warnings"][0]["message"]).groups()
    assert "out/made.py" in client.text(tool, limit=5000, **json.loads(arguments) | {"format": "json"})


def test_an_edit_of_a_file_that_is_not_indexed_shows_at_once(host, tmp_path):
    root = write(tmp_path / "repo", {"a.py": "def glean(): ...\n", "de.po": "glean\n", "fr.po": "glean\n"})
    os.link(root / "fr.po", tmp_path / "linked.po")
    client = host.client(root, **NO_MODEL)
    client.call("index_codebase")

    def settled_count():
        """Count in the first reply. Then ask until the watcher alone vouches for the files."""
        count = client.call("find_references", symbol="glean")["counts"]["text"]
        kept = texts_beside(client.repository.snapshot)
        until(lambda: client.call("find_references", symbol="glean") and kept.last_account.watch_epoch)
        return count

    assert settled_count() == 2
    (root / "de.po").write_text("glean glean\n")
    assert settled_count() == 3
    (tmp_path / "linked.po").write_text("glean glean\n")
    assert settled_count() == 4
    (tmp_path / "new.po").write_text("nothing\n")
    (tmp_path / "new.po").replace(root / "de.po")
    assert settled_count() == 2


def test_the_candidates_of_an_ambiguous_name_work(client):
    reply = client.call("find_references", symbol="sow")

    assert (reply["status"], reply["candidates"]) == ("ambiguous", ["farm.py::Field.sow", "garden.py::Bed.sow"])
    for candidate in reply["candidates"]:
        own = client.call("find_references", symbol=candidate)
        assert (own["symbolId"], own["counts"]) == (candidate, {"exact": 1, "other": 1})


def test_a_name_that_occurs_nowhere_is_not_found(client):
    reply = client.call("find_references", symbol="harvst")

    assert (reply["status"], reply["candidates"]) == ("not_found", ["farm.py::harvest"])
    assert "NOT_SEARCHED" in codes(reply)


def test_the_command_lists_references(world, root):
    done = world.run("refs", "Field.sow", "--include-others", cwd=root, **NO_MODEL)

    assert done.returncode == 0 and "  6:9 definition of Field.sow  | def sow(self): ..." in done.stdout
    assert "garden.py" in done.stdout


def test_past_the_deadline_nothing_is_lost_and_the_next_call_goes_on(host, tmp_path, monkeypatch):
    client = host.client(write(tmp_path, {name: FILES[name] for name in ("farm.py", "garden.py")}), **NO_MODEL)
    client.call("index_codebase")

    with monkeypatch.context() as patch:
        patch.setattr(references, "RESOLVE_SECONDS", -1)
        hurried = client.call("find_references", symbol="harvest")
    assert (hurried["counts"], codes(hurried)) == ({"possible": 3}, ["GRAPH_PARTIAL"])
    assert client.call("find_references", symbol="harvest")["counts"] == {"exact": 1, "other": 2}


def test_change_impact_reports_what_a_rename_left_behind(world):
    guard = "class TokenGuard:\n    def check(self):\n        return 1\n\n\ndef run():\n    return 2\n"
    files = {
        "shop/__init__.py": "",
        "shop/guard.py": guard,
        "shop/settings.py": 'CHAIN = ["shop.guard.TokenGuard"]\n',
        "shop/done.py": "from shop.guard import TokenGuard\n\n\ndef make():\n    return TokenGuard()\n",
        "shop/half.py": "from shop.guard import TokenGuard\n\n\ndef make():\n    return TokenGuard()\n",
        "shop/local.py": "def make(TokenGuard):\n    return TokenGuard\n",
        "shop/page.html": "{{ TokenGuard }}\n",
        "locale/de.po": 'msgid "TokenGuard"\n',
        "guide.md": "Use TokenGuard, and run it.\n",
    }
    root = world.repository(files)
    commit_all(root)
    client = world.client(root, **NO_MODEL)
    edits = {
        "shop/guard.py": guard.replace("TokenGuard", "Sentry").replace("run", "start"),
        "shop/done.py": files["shop/done.py"].replace("TokenGuard", "Sentry"),
        "shop/half.py": files["shop/half.py"].replace("TokenGuard", "Sentry", 1),
    }
    write(root, edits)

    reply = client.call("change_impact")

    assert [(each["file"], each["role"], each["confidence"]) for each in reply["leftBehind"]] == [
        ("shop/half.py", "call", "likely"),
        ("shop/settings.py", "string", "likely"),
        ("shop/page.html", "text", "text"),
        ("guide.md", "text", "text"),
        ("locale/de.po", "text", "text"),
    ]
    assert {each["oldSymbolId"] for each in reply["leftBehind"]} == {"shop/guard.py::TokenGuard"}
    assert (reply["leftBehindCount"], reply["leftBehindByName"]) == (5, {"run": 1})
    assert 'shop/settings.py:1 string  | CHAIN = ["shop.guard.TokenGuard"]' in client.text("change_impact")

    moved = {"shop/guard.py": "def run():\n    return 2\n", "shop/sentry.py": guard.partition("\n\n\n")[0] + "\n"}
    moved["shop/done.py"] = files["shop/done.py"].replace("shop.guard", "shop.sentry")
    write(root, files | moved)
    left = {each["file"] for each in client.call("change_impact")["leftBehind"]}
    assert left == {"shop/half.py", "shop/settings.py"}


WORDS = ("crop", "größe", "_x", "id")
NEIGHBOURS = (
    *" \n\n  .,:;=()[]{}<>\"'`#$@-/\\*_1aé中\u0301\u200d\u00a0²😀",
    *("\r\n", '"""', "//", "/*", "*/", "${", 'f"{', "::", "->", "def ", "class ", "import ", " as ", "const ", "?."),
)
SUFFIXES = (
    *("py", "ts", "tsx", "js", "vue", "go", "rs", "java", "cs", "c", "cpp", "rb", "php", "kt", "scala", "swift"),
    *("lua", "sh", "ex", "dart", "hs", "zig", "md", "yaml", "html", "po"),
)


def ripgrep(root, word):
    """Return the places of a whole word. With `-w`, old versions skip a word that follows another closely."""
    output = subprocess.check_output(["rg", "--no-config", "--json", rf"\b{word}\b", "."], cwd=root)
    found = [row["data"] for row in map(json.loads, output.splitlines()) if row["type"] == "match"]
    lines = subprocess.check_output(["rg", "--no-config", "-w", "--count", word, "."], cwd=root).splitlines()
    assert len(found) == sum(int(line.rpartition(b":")[2]) for line in lines)
    return {
        (
            data["path"]["text"][2:],
            data["line_number"],
            len(data["lines"]["text"].encode()[: each["start"]].decode()) + 1,
        )
        for data in found
        for each in data["submatches"]
    }


@pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")
def test_every_word_that_ripgrep_finds_is_listed_even_in_broken_code(world):
    chance = random.Random(17)
    pieces = (*NEIGHBOURS, *WORDS * 6)
    files = {
        f"f{number}.{suffix}": "".join(chance.choices(pieces, k=chance.randrange(1, 300)))
        for suffix in SUFFIXES
        for number in range(3)
    }
    files["symbols.py"] = "def crop(): ...\nclass A:\n    größe = 1\n_x = 1\n"
    files["long.txt"] = "".join(chance.choices(pieces, k=40_000))  # It spans blocks of the index's text.
    root = world.repository(files)
    client = world.client(root, **NO_MODEL)

    for word in WORDS:
        expected = ripgrep(root, word)
        symbol = word if word == "id" else f"symbols.py::{word}"
        reply = client.call("find_references", symbol=symbol, includeOthers=True, limit=5000)
        assert len(expected) > 100 and not reply["omittedCount"] and "GRAPH_PARTIAL" not in codes(reply)
        assert sorted(places(reply)) == sorted(expected)
