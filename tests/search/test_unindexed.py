"""A reply that claims to be complete searches what is not indexed, or counts it and gives the way in."""

import json

import pytest
from harness import codes, ids, write

from satori.search import unindexed
from satori.search.query.parsing import Options, parse_query
from satori.search.text.left_out import LeftOutTexts
from satori.source.scan import Scanner

TEXT = "one\nneedle here\n"
FILES = {
    "a.py": "def other():\n    pass\n",
    ".gitignore": "dist/\nlocal.py\n__pycache__/\n*.pyc\n",
    ".satoriignore": "private.js\n",
    "satori.toml": '[index]\nexclude = ["old/"]\nmax_file_bytes = 10_000\n',
    "table.csv": TEXT,
    "wide.csv": TEXT.encode("utf-16"),
    "Cargo.lock": TEXT,
    "big.py": TEXT + "#\n" * 6000,
    "packed.js": "needle(1);" * 600,
    "blob.bin": bytes(range(256)) + b"needle",
    "vendor/modules.txt": "",
    **dict.fromkeys(["vendor/lib/a.go", "dist/a.js", "dist/private.js", "dist/.env", ".env", "local.py"], TEXT),
    **dict.fromkeys(["old/a.py", "__pycache__/a.pyc", "b.pyc"], TEXT),
}
SINGLE_FILES = {"Cargo.lock": [2], "big.py": [2], "packed.js": [1], "table.csv": [2], "wide.csv": [2]}


@pytest.fixture
def client(world):
    client = world.client(world.repository(FILES))
    client.search("other")
    return client


def matches(reply):
    return {match["file"]: match["lines"] for match in reply["unindexed"]["matches"]}


def not_searched(reply):
    (message,) = [warning["message"] for warning in reply["warnings"] if warning["code"] == "NOT_SEARCHED"]
    return message


def test_files_are_searched_and_folders_are_counted(client):
    reply = client.search("must:needle")
    assert ids(reply) == [] and matches(reply) == SINGLE_FILES
    assert reply["unindexed"]["notSearched"] == {"dependency": 1, "gitignore": 2, "excluded": 1, "secret": 1}
    assert "dist/, vendor/. Add files:all" in not_searched(reply)
    text = client.text("search_codebase", query="must:needle", disclosureLimit=2)
    assert "No matches in indexed files." in text and "Cargo.lock:2 (lock_file)" in text and "3 more" in text


def test_the_way_in_searches_folders_but_nothing_that_was_kept_out(client):
    reply = client.search("must:needle files:all")
    assert matches(reply) == SINGLE_FILES | {"dist/a.js": [2], "vendor/lib/a.go": [2]}
    assert reply["unindexed"]["notSearched"] == {"gitignore": 1, "excluded": 1, "secret": 2, "satoriignore": 1}
    tool, _, arguments = not_searched(reply).partition("lift it: ")[2].partition(" ")
    assert "remove it from `exclude`" in client.call(tool, **json.loads(arguments))["detail"]


def test_a_reply_with_hits_accounts_for_the_rest_too(client):
    text = client.text("search_codebase", query="must:e")
    assert "a.py::other" in text and "table.csv:1,2 (profile)" in text and "NOT_SEARCHED" in text
    context = client.call("get_context", query="must:needle")
    assert codes(context) == ["NOT_SEARCHED", "UNINDEXED_MATCH"]


@pytest.mark.parametrize(
    ("filters", "files", "counted"),
    [
        ("path:table", ["table.csv"], {}),
        ("path:a.py", [], {}),
        ("path:vendor/lib", [], {"dependency": 1}),
        ("path:vendor/lib files:all", ["vendor/lib/a.go"], {}),
        ("path:*.go -path:old files:all", ["vendor/lib/a.go"], {}),
        ("lang:python -path:vendor -path:dist/", ["big.py"], {"gitignore": 1, "excluded": 1}),
        ("path:table must:absent", [], {}),
        ("path:table exclude:here", [], {}),
    ],
)
def test_filters_hold_outside_the_index(client, filters, files, counted):
    reply = client.search(f"must:needle {filters}")
    assert (list(matches(reply)), reply["unindexed"]["notSearched"]) == (files, counted)
    assert ("NOT_SEARCHED" in codes(reply)) == bool(counted)
    assert not (files and "NO_FILES" in codes(reply))


def test_a_name_or_a_path_that_is_not_found(client):
    assert 'must:"TEXT" files:all' in not_searched(client.search("NeedleFactory"))
    assert "vendor/ is not indexed: it is a dependency" in not_searched(client.search("vendor/lib/a.go"))
    found = client.search("other")
    assert "unindexed" not in found and not found["warnings"]


def test_no_matches_is_said_plainly_where_all_was_searched_and_edits_show(world):
    root = world.repository({"a.py": "", "table.csv": "one\n", "logo.png": "x"})
    (root / "link.py").symlink_to("a.py")
    client = world.client(root)
    client.search("must:needle")
    assert client.text("search_codebase", query="must:needle") == "No matches."
    write(root, {"table.csv": TEXT, "new.csv": "café needle\n".encode("utf-8-sig")})
    assert matches(client.search("must:needle")) == {"new.csv": [1], "table.csv": [2]}
    assert matches(client.search('must:"café n"')) == {"new.csv": [1]}


def test_tracked_generated_code_is_found_after_what_people_wrote(world):
    code = "package api\n\nfunc Send() {}\n"
    client = world.client(world.repository({"a/api.pb.go": code, "b/vendor/api.go": code, "c/api.go": code}))
    found = ids(client.search("must:Send"))
    assert len(found) == 3 and found[0] == "c/api.go::Send"


def test_a_private_key_cannot_be_guessed_at(world):
    key = f"-----BEGIN {'PRIVATE'} KEY-----\n{'Ab1x' * 16}\n{'Ab1x' * 16}\n-----END PRIVATE KEY-----\n"
    client = world.client(world.repository({"a.py": "", "deploy.dat": key}))
    right, wrong = (client.search(f"must:{guess}")["unindexed"] for guess in ("Ab1xAb1x", "Ab1xAb1y"))
    assert right == wrong and not right["matches"]


def test_what_is_past_a_limit_is_counted(tmp_path, monkeypatch):
    write(tmp_path, dict.fromkeys(["a.csv", "b.csv", "c.csv", "node_modules/a.js", "node_modules/b.js"], TEXT))
    listing, _ = Scanner(str(tmp_path), watch=False).scan()
    monkeypatch.setattr(unindexed, "USUAL_LIMITS", (10, 2 * len(TEXT)))
    monkeypatch.setattr(unindexed, "ALL_FILES_LIMITS", (4, 1000))

    def search(query):
        found = unindexed.DiskSearch(str(tmp_path), parse_query(query), Options(), LeftOutTexts()).run(listing.left_out)
        return len(found.matches), list(found.unread)

    assert search("must:needle") == (2, ["c.csv", "node_modules/"])
    assert search("must:needle files:all") == (4, ["node_modules/"])
    assert search("must:needle files:all path:node_modules") == (2, [])
