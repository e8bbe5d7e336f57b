"""Runs the commands of `testCommands` with the real runners. A project whose programs are missing is skipped."""

import os
import shutil
from pathlib import Path

import pytest
from runner_projects import PROJECTS, marks_left, planned

pytestmark = pytest.mark.real

RUSTUP_HOME = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))  # Before any test hides the home.


@pytest.mark.parametrize("name", [name for name, project in PROJECTS.items() if project.needs])
def test_the_commands_run_the_tests_that_were_asked_for(name, host, tmp_path):
    project, root = PROJECTS[name], tmp_path / "project"
    for program in project.needs.split():
        if not (shutil.which(program) or os.path.exists(program)):
            pytest.skip(f"needs {program}")
    plan = planned(host, root, project)
    if "package.json" in project.files:
        (root / "node_modules").symlink_to(Path(shutil.which(project.needs.split()[0])).parents[1])
    scratch = {
        "GOCACHE": str(tmp_path / "go"),
        "GRADLE_USER_HOME": str(tmp_path / "gradle"),
        "GRADLE_OPTS": "-Dorg.gradle.daemon=false",
        "MAVEN_OPTS": f"-Duser.home={tmp_path}",
        "POETRY_VIRTUALENVS_IN_PROJECT": "true",
        "RUSTUP_HOME": RUSTUP_HOME,
        "UV_CACHE_DIR": str(tmp_path / "uv"),
    }
    assert marks_left(root, plan, **scratch) == set(project.marks.split())
