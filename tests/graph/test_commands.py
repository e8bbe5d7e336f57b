"""The commands that run the tests of a change. `tests/real/test_runners.py` runs those that need another program."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import NO_MODEL, git, write
from runner_projects import PROJECTS, Project, go_file, marks_left, planned, pytest_file, spelled

from satori.graph.impact.commands import MAX_COMMAND_CHARS

PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def host(host):
    host.env |= NO_MODEL
    return host


@pytest.mark.parametrize("name", PROJECTS)
def test_commands(name, host, tmp_path):
    project, root = PROJECTS[name], tmp_path / "project"
    plan = planned(host, root, project)
    assert spelled(plan) == project.commands
    assert plan.without_runner == (["a.test.js", "test/a.lua"] if name == "broken" else [])
    if project.marks and not project.needs:
        assert marks_left(root, plan, PATH=PATH) == set(project.marks.split())


def test_a_long_list_is_split_in_order_or_becomes_its_package(host, tmp_path):
    python = [f"tests/test_{'long' * 10}_{number}.py" for number in range(100, 0, -1)]
    files = {f"*{path}": pytest_file("a") for path in python} | {"go.mod": "module a\n"}
    files |= {f"*a{number}_test.go": go_file(f"{'long' * 25}{number}") for number in range(24)}
    *by_pytest, by_go = planned(host, tmp_path / "project", Project(files, [])).commands
    assert [path for command in by_pytest for path in command.argv[3:]] == python
    assert len(by_pytest) == 3
    assert max(len(" ".join(command.argv)) for command in by_pytest) <= MAX_COMMAND_CHARS
    assert by_go.argv == ["go", "test", "."]


def test_the_text_reply_can_be_pasted_into_a_shell(host, repository, tmp_path):
    test = "from shop import add\n" + pytest_file("a") + "    add()\n"
    folder = "-it's $(odd) \u00a0"
    root = repository({f"{folder}/shop.py": "def add():\n    pass\n", f"{folder}/pytest.ini": "", "a.txt": ""})
    git(root, "add", ".")
    git(root, "commit", "-m", "a commit")
    write(root, {f"{folder}/test_`a`.py": test, "b.test.js": "it('adds', () => {})\n"})
    client = host.client(root)
    reply = client.call("change_impact")
    assert reply["testCommands"] == [{"cwd": folder, "argv": ["python3", "-m", "pytest", "test_`a`.py"]}]
    assert reply["testFilesWithoutRunner"] == ["b.test.js"]

    lines = client.text("change_impact").split("\n")
    assert "No test runner is known for 1 file: b.test.js." in lines
    line = lines[lines.index("Run them from the root with:") + 1]
    env = os.environ | {"PATH": PATH, "MARKS": str(tmp_path), "PYTEST_ADDOPTS": ""}
    subprocess.run(["bash", "-c", line], cwd=root, env=env, check=True, capture_output=True)
    assert (tmp_path / "a").exists()
