"""Profiles, satori.toml, .satoriignore and the denylist."""

import pytest
from harness import git, ids, write

from satori import profiles

TEXT = "marker\n"
KINDS = {
    "minimal": {"a.py": TEXT, "guide.md": TEXT, "README": TEXT, "bin/tool": "#!/usr/bin/env python3\n"},
    "default": dict.fromkeys(["ci.yaml", "run.sh", "Dockerfile", "Dockerfile.dev.arm", "main.tf", "q.sql"], TEXT),
    "all-text": {"table.csv": TEXT, "NOTES": TEXT},
}


@pytest.mark.parametrize("profile", [*KINDS, None])
def test_each_profile_adds_to_the_one_before(world, verdicts, profile):
    files = {path: text for kind in KINDS.values() for path, text in kind.items()}
    config = {"satori.toml": f'[index]\nprofile = "{profile}"\n'} if profile else {}
    client = world.client(world.repository(files | config))
    taken = list(KINDS)[: list(KINDS).index(profile or "default") + 1]
    expected = {path: "admitted" if kind in taken else "profile" for kind in KINDS for path in KINDS[kind]}
    assert verdicts(client, files) == expected


def test_each_denylist_reason_and_that_include_lifts_it(world, verdicts):
    named = {
        "node_modules/a.js": "dependency",
        "tsconfig.tsbuildinfo": "generated",
        "__pycache__/a.py": "generated",
        "package-lock.json": "lock_file",
        "Cargo.lock": "lock_file",
        "app.min.js": "bundle",
        "app.js.map": "source_map",
        "__snapshots__/a.js": "snapshot",
        "server.log.1": "log",
        "data.sqlite3": "database",
        "LOGO.PNG": "binary",
    }
    assert set(named.values()) == set(profiles.load("denylist")["always"])
    root = world.repository(dict.fromkeys(named, TEXT) | {"packed.js": "f(1);" * 2000, "blob.py": bytes(range(256))})
    git(root, "add", "-f", ".")
    client = world.client(root)
    expected = named | {"packed.js": "bundle", "blob.py": "binary"}
    assert verdicts(client, expected) == expected
    write(root, {"satori.toml": f"[index]\ninclude = {list(expected)}\n"})
    assert verdicts(client, expected) == dict.fromkeys(expected, "included") | {"blob.py": "binary"}


def test_include_and_exclude(world, verdicts):
    expected = {
        "gen/api/a.py": "included",
        "gen/api/old/a.py": "excluded",
        "gen/api/table.csv": "profile",
        "gen/other/a.py": "gitignore",
        "gen/a.py": "gitignore",
        "src/fixtures/a.py": "excluded",
        "src/fixtures/keep.py": "included",
        "src/a.tsv": "included",
        "node_modules/a.tsv": "dependency",
        "src/a.gen.py": "excluded",
        "src/main.gen.py": "admitted",
    }
    config = """[index]
        include = ["./gen/api/", "*.tsv", "src/fixtures/keep.py"]
        exclude = ["fixtures/", "old/", "*.gen.py", "!main.gen.py"]"""
    root = world.repository(dict.fromkeys(expected, TEXT) | {"satori.toml": config, ".gitignore": "gen/\n"})
    assert verdicts(world.client(root), expected) == expected


def test_satoriignore_wins_over_git_both_ways(world, verdicts):
    expected = {"old/a.py": "satoriignore", "a.x.py": "satoriignore", "sub/b.x.py": "admitted"}
    untracked = {"notes/a.md": "admitted", "scratch/a.md": "gitignore"}
    rules = {".satoriignore": "old/\n*.x.py\n!notes/\n", "sub/.satoriignore": "!b.x.py\n"}
    root = world.repository(dict.fromkeys(expected, TEXT) | rules | {".gitignore": "notes/\nscratch/\n"})
    git(root, "add", ".")
    write(root, dict.fromkeys(untracked, TEXT))
    assert verdicts(world.client(root), expected | untracked) == expected | untracked


def test_a_file_crosses_max_file_bytes_both_ways(world, verdicts):
    root = world.repository({"satori.toml": "[index]\nmax_file_bytes = 100\n", "a.py": "#" * 100, "b.py": "#" * 101})
    client = world.client(root)
    assert verdicts(client, ["a.py", "b.py"]) == {"a.py": "admitted", "b.py": "too_large"}
    write(root, {"a.py": "#" * 101, "b.py": "#" * 100})
    assert verdicts(client, ["a.py", "b.py"]) == {"a.py": "too_large", "b.py": "admitted"}


def test_languages_apply_to_files_that_did_not_change(world):
    root = world.repository(dict.fromkeys(["a.inc", "b.txt", "c.py.in", "d.in"], "def marker():\n    pass\n"))
    client = world.client(root)
    assert ids(client.search("marker")) == ["b.txt"]
    write(root, {"satori.toml": '[languages]\n".inc" = "python"\nTXT = "py"\n"*.py.in" = "Python"\n'})
    assert sorted(ids(client.search("marker"))) == ["a.inc::marker", "b.txt::marker", "c.py.in::marker"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_satori_toml_as_windows_saves_it(world, encoding):
    config = '[index]\r\nprofile = "minimal"\r\nexclude = ["données/"]'.encode(encoding)
    root = world.repository(dict.fromkeys(["a.py", "b.yaml", "données/c.py"], TEXT) | {"satori.toml": config})
    assert ids(world.client(root).search("marker")) == ["a.py"]


MISTAKES = {
    "[index]\nexlude = []": ["index.exlude", "`exclude`"],
    "[index]\nmaxFileBytes = 1": ["maxFileBytes", "`max_file_bytes`"],
    "[indx]": ["indx", "`index`"],
    'profile = "minimal"': ["profile", "[index]"],
    'profil = "minimal"': ["profil", "`profile`", "[index]"],
    "[[index]]": ["index", "table"],
    '[index]\nprofile = "all_text"': ["index.profile", "`all-text`"],
    "[index]\nprofile = 1": ["index.profile", "string"],
    '[index]\ninclude = "gen/"': ["index.include", "list"],
    "[index]\ninclude = [1]": ["index.include", "list"],
    '[index]\nexclude = ["[open"]': ["index.exclude", "[open"],
    "[index]\nexclude = ['gen\\api']": ["index.exclude", "use `/`"],
    '[index]\nmax_file_bytes = "2MB"': ["index.max_file_bytes", "number"],
    "[index]\nmax_file_bytes = true": ["index.max_file_bytes", "number"],
    "[index]\nmax_file_bytes = 0": ["index.max_file_bytes", "between"],
    '[languages]\n".inc" = "pyton"': [".inc", "`python`"],
    '[languages]\n".inc" = 1': [".inc", "language"],
    '[embedding]\nprovider = "voyage"': ["embedding", "index, languages"],
    "[index]\nprofile = minimal": ["TOML", "line 2"],
    "\0\1\2\3": ["not a text file"],
}


def test_a_mistake_in_satori_toml_is_named_and_the_session_goes_on(world):
    root = world.repository({"a.py": TEXT})
    client = world.client(root)
    for config, words in MISTAKES.items():
        write(root, {"satori.toml": config})
        for reply in (client.search("marker"), client.call("read_file", file="a.py")):
            assert reply["status"] == "invalid", config
            assert all(word in reply["message"] for word in (str(root / "satori.toml"), *words)), reply["message"]
    (root / "satori.toml").unlink()
    assert ids(client.search("marker")) == ["a.py"]
