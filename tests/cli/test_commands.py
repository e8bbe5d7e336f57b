import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import TIMEOUT, ids

import satori
from satori import __version__
from satori.launcher.commands import COMMANDS

FILES = {
    "shop/cart.py": "class Cart:\n    def total(self):\n        return 1\n\n\ndef empty():\n    return Cart()\n",
    "shop/flags.py": "def parse():\n    return '--dry-run', '--json'\n",
    "tests/test_cart.py": "def test_total():\n    assert total\n",
}


@pytest.fixture(scope="module")
def root(_shared_world):
    return _shared_world.repository(FILES)


def output(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_help_and_version_need_no_host(own_world):
    commands = [*COMMANDS, "mcp", "terminate"]
    overview = output(own_world.run())
    assert overview == output(own_world.run("--help"))
    for name in commands:
        assert f"\n    {name}" in overview
        assert output(own_world.run(name, "--help")).startswith(f"usage: satori {name}")
    assert output(own_world.run("-v")) == f"satori {__version__}\n"
    assert output(own_world.run("terminate")) == "No host is running.\n"
    assert not own_world.state.exists()


@pytest.mark.parametrize(
    "line",
    [
        "serch x",
        "--json",
        "search",
        "search --",
        "search x --limit many",
        "search x --scope all",
        "search x --limit",
        "search x --path --json",
        "search x --json=yes",
        "search x --lim 3",
        "outline",
        "outline a --nothing",
        "outline a b",
        "read",
        "continue abc",
        "list x",
        "mcp --json",
        "terminate now",
    ],
)
def test_wrong_usage_exits_with_2(world, line):
    done = world.run(*line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("usage: satori") and "error: " in done.stderr


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("read nowhere.py:1-2", "not_found"),
        ("read shop/cart.py:5-2", "invalid"),
        ("outline ../outside.py", "denied"),
        ("search x --limit 0", "invalid"),
        ("search x --path /", "denied"),
        ("continue gone --offset 0", "expired"),
    ],
)
def test_a_failure_exits_with_1_and_only_json_goes_to_stdout(world, root, line, status):
    text, as_json = world.run(*line.split(), cwd=root), world.run(*line.split(), "--json", cwd=root)
    assert (text.returncode, text.stdout) == (1, "") and text.stderr.startswith(f"{status}: ")
    assert (as_json.returncode, as_json.stderr, json.loads(as_json.stdout)["status"]) == (1, "", status)


def test_search_and_the_command_that_it_offers(world, root):
    first = output(world.run("search", "total", "--disclosure-limit", 1, "--path", root))
    assert first.startswith("1. shop/cart.py::Cart.total")
    program, *offered = shlex.split(first.splitlines()[-1].partition("more: ")[2])
    assert program == "satori" and output(world.run(*offered)).startswith("2. tests/test_cart.py::test_total")
    assert output(world.run("search", "zzzz", cwd=root)) == "No matches.\n"


def test_query_words_and_flags_mix(world, root):
    done = world.run("search", "-path:tests", "--json", "total", "--limit", 5, "kind:method", cwd=root)
    assert ids(json.loads(output(done))) == ["shop/cart.py::Cart.total"]


def test_a_value_follows_a_space_or_an_equals_sign_and_the_last_one_counts(world, root):
    done = world.run("search", "total", "--limit", -1, "--limit=1", f"--path={root}", "--json")
    assert ids(json.loads(output(done))) == ["shop/cart.py::Cart.total"]


def test_a_warm_search_imports_almost_nothing(world, root):
    def imported(*words):
        options = {"cwd": root, "env": world.env | {"PYTHONPATH": checkout}, "timeout": TIMEOUT}
        command = [sys.executable, "-S", "-X", "importtime", "-c", *words]  # -S: a .pth file can import anything.
        lines = subprocess.run(command, capture_output=True, text=True, check=True, **options).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    checkout = str(Path(satori.__file__).parent.parent)
    output(world.run("search", "total", cwd=root))
    added = imported("import satori.__main__", "search", "total", "--limit", "3") - imported("import os")
    assert {name for name in added if not name.startswith("satori")} == {"_socket"}


def test_quotes_backslashes_and_control_characters_reach_the_host_as_they_are(world, root):
    name = 'a"b\\c\td\x01é\n.py'
    reply = json.loads(world.run("outline", name, "--json", cwd=root).stdout)
    assert reply["status"] == "not_found" and name in reply["message"]


def test_a_query_that_begins_with_a_dash(world, root):
    refused = world.run("search", "--dry-run", cwd=root)
    assert refused.returncode == 2 and "satori search -- --dry-run" in refused.stderr
    for words in (["--", "--dry-run"], ["flag", "--limit", 3, "--", "--dry-run", "--json"], ["--dry-run flag"]):
        assert output(world.run("search", *words, cwd=root)).startswith("1. shop/flags.py::parse")


@pytest.mark.parametrize(
    ("target", "lines"),
    [
        ("shop/cart.py", (1, 7)),
        ("cart.py", (1, 7)),
        ("../shop/cart.py:2-3", (2, 3)),
        ("cart.py:6-", (6, 7)),
        ("cart.py:3", (2, 3)),
        ("cart.py --end-line 2", (1, 2)),
        ("cart.py::empty", (6, 7)),
        ("Cart.total", (2, 3)),
        ("--path cart.py", (1, 7)),
    ],
)
def test_read_from_the_shells_folder(world, root, target, lines):
    reply = json.loads(output(world.run("read", *target.split(), "--json", cwd=root / "shop")))
    assert (reply["file"], reply["startLine"], reply["endLine"]) == ("shop/cart.py", *lines)


def test_outline(world, root):
    assert "2-3 def total(self)" in output(world.run("outline", "cart.py", cwd=root / "shop"))


def test_an_index_from_creation_to_clearing(world):
    folder = world.repository(FILES, use_git=False)

    def run(*words):
        return json.loads(output(world.run(*words, "--json")))

    assert run("status", folder)["state"] == "missing"
    created = run("index", folder)
    assert (created["state"], created["files"]) == ("ready", 3)
    assert run("status", folder, "--file", "shop/cart.py")["indexed"]
    assert run("index", "--reindex", folder)["generation"] > created["generation"]
    assert run("repair", "--path", folder)["state"] == "ready"
    assert str(folder) in output(world.run("list"))
    assert output(world.run("clear", cwd=folder)).startswith("Cleared")
    assert str(folder) not in [codebase["root"] for codebase in run("list")["codebases"]]


def test_a_query_indexes_a_plain_folder_by_itself(world):
    assert "Cart.total" in output(world.run("search", "total", cwd=world.repository(FILES, use_git=False)))


def test_warnings_go_to_stderr(world, root):
    done = world.run("search", "total", cwd=root, SATORI_EMBEDDING_PROVIDER="potion")
    assert done.returncode == 0 and done.stdout.startswith("1. ")
    assert done.stderr.startswith("warning DENSE_UNAVAILABLE")


def test_the_command_line_and_mcp_get_one_answer_from_one_host(world, root):
    client = world.client(root)
    client.settle()
    ours = json.loads(output(world.run("search", "total", "--json", cwd=root)))
    theirs = client.search("total")
    assert (ours["generation"], ours["results"]) == (theirs["generation"], theirs["results"])
    assert ids(client.once("continue_search", handle=ours["continuation"]["handle"], offset=0)) == ids(ours)
