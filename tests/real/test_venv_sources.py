"""Tests the sources that need the package index."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import commit_all, git, write
from uv import find_uv_bin
from wheels import copy_checkout

pytestmark = pytest.mark.real


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_a_copy_from_git_follows_its_branch_after_its_environment_is_gone(own_world, index_env, installer):
    env, venv = own_world.env | index_env, own_world.folder / "venv"
    origin = copy_checkout(own_world.repository({}))
    git(origin, "checkout", "-q", "-b", "stable")
    commit_all(origin)

    def run(*command):
        done = subprocess.run(command, env=env, cwd=own_world.folder, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    url, launcher = f"git+{origin.as_uri()}@stable", own_world.state / "bin/satori"
    run(sys.executable, "-m", "venv", venv)
    run(*([venv / "bin/pip", "install"] if installer == "pip" else [find_uv_bin(), "pip", "install", "-p", venv]), url)
    run(venv / "bin/satori", "install", "--client", "codex", "--reranker", "none")
    shutil.rmtree(venv)
    assert "already up to date" in run(launcher, "upgrade")
    run(launcher, "list")

    # The same version, with other code and one more dependency.
    project = (origin / "pyproject.toml").read_text().replace('"chardet', '"iniconfig",\n    "chardet', 1)
    listing = origin / "satori/frontends/render/indexes.py"
    listing.write_text("import iniconfig\n" + listing.read_text().replace("Nothing is indexed", "Nothing at all"))
    commit_all(write(origin, {"pyproject.toml": project}))
    said = run(launcher, "upgrade")
    assert f"Fetching Satori from {url}" in said and "lacks: iniconfig" in said
    assert "Nothing at all" in run(launcher, "list")
    run(launcher, "uninstall", "--purge")
    assert not os.path.exists(own_world.state) and not own_world.processes()
