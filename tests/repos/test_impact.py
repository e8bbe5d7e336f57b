"""The impact of a change over several repositories, whether `repos` names them or one folder holds them."""

import os
import shutil
import subprocess
import sys

import pytest
from committing import commit
from harness import NO_MODEL, codes, git, write

MONEY = "def round_cents(amount):\n    return round(amount, 2)\n\n\ndef unused_rate():\n    return 1\n"
HOOK = "class Hook:\n    def fire(self):\n        pass\n\n\ndef run_hook(hook: Hook):\n    hook.fire()\n"
APP = """from flask import Flask
from money.cents import round_cents

app = Flask(__name__)


def total(prices):
    return round_cents(sum(prices))


@app.get("/total")
def show_total():
    return total([1])
"""
OVERRIDE = "from money.hooks import Hook\n\n\nclass Mail(Hook):\n    def fire(self):\n        pass\n"
UNITTEST = "import unittest\n\nfrom {}\n\n\nclass TestIt(unittest.TestCase):\n    def test_it(self):\n        {}\n"
REPOSITORIES = {
    "money": {
        "pyproject.toml": '[project]\nname = "money"\n',
        "money/__init__.py": "",
        "money/cents.py": MONEY,
        "money/hooks.py": HOOK,
        "tests/test_cents.py": UNITTEST.format("money.cents import round_cents", "round_cents(1)"),
    },
    "shop": {
        "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["money"]\n[tool.pytest.ini_options]\n',
        "uv.lock": "",
        "README.md": "Totals use round_cents.\n",
        "shop/__init__.py": "",
        "shop/app.py": APP,
        "shop/mail.py": OVERRIDE,
        "tests/test_app.py": "from shop.app import total\n\n\ndef test_total():\n    total([])\n",
    },
    "jobs": {
        "run.py": "from money.hooks import run_hook\n\n\ndef start(hook):\n    run_hook(hook)\n",
        "tests/test_run.py": UNITTEST.format("run import start", "start(None)"),
    },
    "other": {
        "README.md": "We have our own round_cents.\n",
        "notes.py": "def use(thing):\n    thing.round_cents(1)\n    thing.fire()\n",
        "tests/test_cents.py": 'def test_cents(menu):\n    menu.label("/total").round_cents().unused_rate()\n',
    },
}


class Asking:
    """Asks the same of the repositories side by side, and of their folder. Paths come back as from that folder."""

    def __init__(self, world, as_folder):
        self.folder = world.repository({}, use_git=False)
        write(self.folder, {"pytest.ini": "[pytest]\n"} if not as_folder else {})  # It is none of theirs.
        for name, files in REPOSITORIES.items():
            (self.folder / name).mkdir()
            git(self.folder / name, "init", "-q", "-b", "trunk" if name == "jobs" else "main")
            commit(self.folder / name, "Start", files)
        roots = [str(self.folder)] if as_folder else [str(self.folder / name) for name in REPOSITORIES]
        self.client = world.client(roots[0], **NO_MODEL)
        for root in roots:
            assert self.client.call("index_codebase", path=root)["status"] == "ok"
        self.scope = {} if as_folder else {"repos": roots[1:]}

    def __call__(self, **arguments):
        return self.client.call("change_impact", **self.scope | arguments)

    def text(self, **arguments):
        return self.client.text("change_impact", **self.scope | arguments)

    def paths(self, records, key="symbolId"):
        if not self.scope:
            return [each if isinstance(each, str) else each[key] for each in records]
        return [os.path.relpath(f"{each['root']}/{each[key]}", self.folder) for each in records]

    def compared(self, reply):
        folders = [os.path.basename(os.path.normpath(f"{each['root']}/{each['folder']}")) for each in reply["compared"]]
        return {name: (each["base"], each["hasChanges"]) for name, each in zip(folders, reply["compared"], strict=True)}


@pytest.fixture(params=["repos", "folder"])
def ask(request, world):
    return Asking(world, request.param == "folder")


def test_a_planned_change_reaches_only_those_that_depend_on_it(ask):
    reply = ask(symbol="round_cents")
    affected = ["shop/shop/app.py::total", "shop/shop/app.py::show_total", "shop/shop/app.py::GET /total"]
    assert ask.paths(reply["affected"]) == affected
    assert ask.paths(reply["testFiles"], "file") == ["money/tests/test_cents.py", "shop/tests/test_app.py"]
    assert reply["nameOnlyCount"] == 0
    assert ask.paths(reply["testCommands"], "cwd") == ["money", "shop"]
    assert [each["argv"] for each in reply["testCommands"]] == [
        ["python3", "-m", "unittest", "tests.test_cents"],
        ["uv", "run", "python", "-m", "pytest", "tests/test_app.py"],
    ]
    if ask.scope:
        nearest = reply["affected"][0]
        assert nearest["via"] == ["shop/app.py::total", "money/cents.py::round_cents"]
        assert nearest["viaRoots"] == [str(ask.folder / "shop"), str(ask.folder / "money")]

    assert ask.paths(ask(symbol="unused_rate")["testFiles"], "file") == ["money/tests/test_cents.py"]
    override = ask(symbol="Mail.fire")
    reached = ask.paths(override["affected"]) + ask.paths(override["testFiles"], "file")
    assert all(path.startswith("shop/") for path in reached)


def test_tests_are_found_through_a_request_at_any_depth(ask):
    shutil.rmtree(ask.folder / "shop/tests")
    assert "Its repository has no test files" in ask.text(symbol="Mail")
    client = 'import httpx\n\n\ndef report():\n    return httpx.get("http://shop/total")\n'
    test = UNITTEST.format("client import report", "report()")
    write(ask.folder / "jobs", {"client.py": client, "tests/test_client.py": test})
    files = ask.paths(ask(symbol="total", depth=1)["testFiles"], "file")
    assert "jobs/tests/test_client.py" in files
    assert "jobs/tests/test_run.py" not in files


def test_a_command_in_the_text_runs_from_the_root(ask):
    place = {"path": str(ask.folder / "shop"), "repos": ["../money"]} if ask.scope else {}
    (line,) = [each for each in ask.text(symbol="round_cents", **place).splitlines() if "unittest" in each]
    cwd = place.get("path", ask.folder)
    run = subprocess.run(line.replace("python3", sys.executable), shell=True, cwd=cwd, capture_output=True, text=True)
    assert "Ran 1 test" in run.stderr
    assert run.returncode == 0


def test_a_rename_lists_what_is_left_in_the_services(ask):
    write(ask.folder, {"money/money/cents.py": MONEY.replace("round_cents", "to_cents")})
    write(ask.folder, {"other/new.py": "def later():\n    round_cents(1)\n"})
    reply = ask()
    broken = [each for each in reply["affected"] if each["use"] == "dangling"]
    assert sorted(ask.paths(broken)) == ["shop/shop/app.py", "shop/shop/app.py::total"]
    left = {"money/tests/test_cents.py", "shop/shop/app.py", "shop/README.md"}
    assert set(ask.paths(reply["leftBehind"], "file")) == left
    assert "shop/tests/test_app.py" in ask.paths(reply["testFiles"], "file")
    assert [name for name, (_, has_changes) in ask.compared(reply).items() if has_changes] == ["money", "other"]

    shutil.move(ask.folder / "money/money", ask.folder / "other/cash")
    reply = ask()
    assert {each["change"] for each in reply["changed"]} == {"added", "deleted"}
    assert "shop/shop/app.py::total" in ask.paths([each for each in reply["affected"] if each["use"] == "dangling"])


def test_base_applies_where_it_is_known_and_no_repository_fails_the_others(world, ask):
    for name in ("money", "shop"):
        git(ask.folder / name, "checkout", "-q", "-b", "work")
    commit(ask.folder / "money", "Round up", {"money/cents.py": MONEY.replace("2)", "3)")})
    write(ask.folder, {"jobs/run.py": REPOSITORIES["jobs"]["run.py"].replace("run_hook(hook)", "run_hook(None)")})
    reply = ask(base="main")
    assert sorted(ask.paths(reply["changed"])) == ["jobs/run.py::start", "money/money/cents.py::round_cents"]
    bases = {"money": ("main", True), "shop": ("main", False), "jobs": ("HEAD", True), "other": ("main", False)}
    assert ask.compared(reply) == bases
    assert "jobs (it has no such revision)" in ask.text(base="main")
    assert ask(base="nowhere")["status"] == "not_found"
    if not ask.scope:
        assert ask.paths(ask(base="main", path="money")["changed"]) == ["money/money/cents.py::round_cents"]

    shutil.rmtree(ask.folder / "other/.git")
    assert world.run("index", ask.folder / ("other" if ask.scope else ""), **NO_MODEL).returncode == 0
    shutil.rmtree(ask.folder / "shop/.git")
    git(ask.folder / "shop", "init", "-q")
    reply = ask(base="main")
    assert {"money/money/cents.py::round_cents", "shop/shop/app.py::total"} <= set(ask.paths(reply["changed"]))
    assert "NOT_COMPARED" in codes(reply) if ask.scope else "in no clone" in ask.text(base="main")


def test_a_clone_asks_with_the_folder_that_holds_it(world):
    ask = Asking(world, as_folder=True)
    assert world.run("index", ask.folder, **NO_MODEL).returncode == 0
    write(ask.folder, {"money/money/cents.py": MONEY.replace("2)", "3)")})
    reply = world.client(ask.folder / "money", **NO_MODEL).call("change_impact", repos=[".."])
    assert [(each["root"], each["file"]) for each in reply["changed"]] == [
        (str(ask.folder / "money"), "money/cents.py")
    ]
    assert [(each["root"], each["cwd"]) for each in reply["testCommands"]] == [
        (str(ask.folder / "money"), "."),
        (str(ask.folder), "shop"),
    ]
    assert len(reply["compared"]) == len(REPOSITORIES)
