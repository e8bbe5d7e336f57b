"""Which Python environment answers, and that a forged one leads nowhere."""

import base64
import hashlib
import json
import os

import pytest
from harness import write
from package_installs import SITE, files_of, make_venv, make_wheel, project_at

from satori.packages import finding
from satori.packages.ecosystems import python
from satori.packages.records import Unavailable

PYPROJECT = '[project]\nname = "My.App"\ndependencies = ["lib"]\n'


@pytest.fixture
def home(tmp_path):
    return write(tmp_path.resolve() / "home", {".ssh/config": "Host private"})


@pytest.fixture
def root(home):
    return write(home / "app", {"pyproject.toml": PYPROJECT})


@pytest.fixture
def env(tmp_path):
    """Make an environment that is known by the version of `lib` in it."""
    return lambda prefix, version, **options: make_venv(
        prefix, make_wheel(tmp_path, "lib", version, {"lib/__init__.py": ""}), **options
    )


@pytest.fixture
def version(root, home):
    def seen(*folders, **variables):
        try:
            found = python.named(project_at(root, *folders, home=home, **variables), "lib")
        except Unavailable:
            return None
        return found and found.dependency.version

    return seen


def short_hash(path):
    return base64.urlsafe_b64encode(hashlib.sha256(bytes(path)).digest()).decode()[:8]


def installation(prefix, minor, version, site="site-packages"):
    """Lay out a Python that is not a virtualenv, as conda and Linux systems have it."""
    files = {"os.py": "", "json/__init__.py": "", f"{site}/lib/__init__.py": ""}
    write(prefix / f"lib/python{minor}", files | {f"{site}/lib-{version}.dist-info/RECORD": "lib/__init__.py,,"})
    write(prefix, {f"bin/python{minor}": ""})
    (prefix / "bin/python3").symlink_to(f"python{minor}")
    return prefix


@pytest.mark.parametrize(
    ("place", "files"),
    [
        ("app/.venv", {}),
        ("app/py311", {}),
        ("app/.pixi/envs/default", {}),
        (".cache/pypoetry/virtualenvs/my-app-{folder}-py3.11", {}),
        ("elsewhere/my-app-{folder}-py3.11", {".config/pypoetry/config.toml": 'virtualenvs.path = "~/elsewhere"'}),
        (".local/share/hatch/env/virtual/my-app/{folder}/my-app", {}),
        (".local/share/virtualenvs/app-{pipfile}", {"app/Pipfile": ""}),
        (".pyenv/versions/work", {"app/.python-version": "# ours\nwork\n"}),
        (".virtualenvs/work", {".virtualenvs/work/.project": "{root}\n"}),
        ("c/envs/sci", {"app/environment.yml": "name: sci", ".conda/environments.txt": "{home}/c\n{home}/c/envs/sci"}),
    ],
)
def test_the_project_s_own_environment_wins_over_an_active_one(root, home, env, version, place, files):
    names = {"folder": short_hash(root), "pipfile": short_hash(root / "Pipfile"), "root": root, "home": home}
    write(home, {path: text.format(**names) for path, text in files.items()})
    env(home / place.format(**names), "1")
    folders = {f"XDG_{kind}_HOME": home / usual for kind, usual in (("CACHE", ".cache"), ("CONFIG", ".config"))}
    assert version(VIRTUAL_ENV=env(home / "other", "2"), **folders) == "1"


def test_variables_choose_among_the_project_s_environments(root, home, env, version):
    env(root / ".venv", "1")
    assert version(VIRTUAL_ENV=env(root / ".venv-old", "2")) == "2"
    assert version(UV_PROJECT_ENVIRONMENT=env(home / "shared", "3")) == "1"
    write(root, {"uv.lock": ""})
    assert version(UV_PROJECT_ENVIRONMENT=home / "shared") == "3"


def test_a_link_to_a_real_environment_is_followed(root, home, env, version):
    (root / ".venv").symlink_to(env(home / "envs/app", "1"))
    assert version() == "1"


def test_an_active_environment_is_borrowed_only_at_the_project_s_version(root, home, env, version):
    active = env(home / "envs/work", "1.5")
    assert str(active) in python.named(project_at(root, VIRTUAL_ENV=active), "lib").remark
    for pin, expected in (("^1.2", "1.5"), ("~1.2", None), ("1.5", "1.5"), (">=2", None)):
        write(root, {"pyproject.toml": f'tool.poetry.dependencies.lib = "{pin}"'})
        assert version(VIRTUAL_ENV=active) == expected
    write(root, {"pyproject.toml": PYPROJECT, "uv.lock": '[[package]]\nname = "lib"\nversion = "1.6"\n'})
    with pytest.raises(Unavailable, match=r"asks for lib 1\.6, but .* has 1\.5\. Run `uv sync`"):
        python.named(project_at(root, VIRTUAL_ENV=active), "lib")


@pytest.mark.parametrize(
    ("place", "marker"),
    [
        ("tools/satori", "tools/satori/uv-receipt.toml"),
        ("pipx/satori", "pipx/satori/pipx_metadata.json"),
        (".cache/uv/archive-v0/abc", "unused"),
        ("other/.venv", "other/requirements.txt"),
    ],
)
def test_a_tool_s_or_another_project_s_environment_is_not_borrowed(home, env, version, place, marker):
    active = env(home / place, "1")
    write(home, {marker: ""})
    assert version(VIRTUAL_ENV=active, PATH=active / "bin") is None


def test_without_an_environment_the_python_on_path_answers(root, home, version):
    system = installation(home / "usr", "3.9", "1")
    assert version(PATH=system / "bin") == "1"
    installation(home / ".local", "3.9", "2")
    assert version(PATH=system / "bin") == "2"
    write(root, {".python-version": "3.8"})
    assert version(PATH=system / "bin") is None
    installation(home / ".pyenv/versions/3.8.1", "3.8", "3")
    assert version(PATH=system / "bin") == "3"


def test_the_system_s_python_does_not_answer_for_another_language(home):
    project = project_at(write(home / "web", {"src/a.js": ""}), PATH=installation(home / "usr", "3.9", "1") / "bin")
    assert python.named(project, "lib") is python.named(project, "json") is None
    write(home / "web", {"src/a.py": ""})
    assert python.named(project, "json").dependency.version == "3.9"


def test_system_packages_are_seen_only_if_the_environment_includes_them(root, home, version):
    system = installation(home / "usr", "3.9", "1")
    for included, expected in (("false", None), ("true", "1")):
        settings = f"home = {system}/bin\nversion = 3.9.2\ninclude-system-site-packages = {included}"
        write(root, {".venv/pyvenv.cfg": settings})
        assert version() == expected


def test_conda_has_its_own_names_and_standard_library(root):
    record = json.dumps({"files": ["lib/python3.9/site-packages/lib-1.dist-info/RECORD"]})
    write(installation(root / "env", "3.9", "1") / "conda-meta", {"py-lib-1-0.json": record, "blas-2.1-0.json": "{}"})
    write(root, {"environment.yml": "dependencies: [py-lib, blas]"})
    project = project_at(root)
    assert files_of(python.named(project, "py-lib")) == ["lib/__init__.py"]
    assert files_of(python.named(project, "json")) == ["json/__init__.py"]
    with pytest.raises(Unavailable, match="no Python source"):
        python.named(project, "blas")


def test_each_folder_of_a_monorepo_has_its_own_version(root, home, env, version):
    write(root, {f"{name}/pyproject.toml": PYPROJECT for name in "abc"})
    env(root / "a/.venv", "1")
    env(root / "b/.venv", "2")
    make_venv(root / "c/.venv")
    assert [version(first, ".", "a", "b") for first in "abc"] == ["1", "2", None]
    found = python.named(project_at(root, ".", "a", "b", VIRTUAL_ENV=env(home / "other", "3")), "lib")
    assert (found.dependency.version, "lib@2 (in b)" in found.remark) == ("1", True)


def test_a_version_chooses_among_the_folders(root, env):
    for name, held in (("a", "1.0"), ("b", "2.0")):
        env(write(root / name, {"pyproject.toml": PYPROJECT}) / ".venv", held)
    assert finding.named(project_at(root, ".", "a", "b"), "lib@2").dependency.version == "2.0"


def test_a_member_uses_its_workspace_s_environment(root, env, version):
    write(root, {"packages/a/pyproject.toml": PYPROJECT})
    env(root / ".venv", "1")
    assert version("packages/a", "packages", ".") == "1"
    assert python.named(project_at(root / "packages/a"), "lib").dependency.version == "1"


@pytest.mark.parametrize("link", [".venv", ".venv/lib", f".venv/{SITE}", f".venv/{SITE}/lib-1.dist-info"])
@pytest.mark.parametrize("target", ["other", "app/private"])
def test_a_link_to_a_folder_that_holds_no_packages_leads_nowhere(root, home, version, link, target):
    described = {"lib-1.dist-info/RECORD": "lib/key.py,,", "lib-1.dist-info/METADATA": "Name: lib", "lib/key.py": ""}
    write(home / target, described)
    if link != ".venv":
        write(root, {".venv/pyvenv.cfg": "version = 3.11.0"})
    (root / link).parent.mkdir(parents=True, exist_ok=True)
    (root / link).symlink_to(home / target / ("lib-1.dist-info" if link.endswith("info") else ""))
    assert version() is None


def test_a_record_cannot_name_files_elsewhere(root, home):
    site = make_venv(root / ".venv") / SITE
    lines = ["lib/a.py", "../../../../pyproject.toml", f"{home}/.ssh/config", "keys/config", "lib/../../x", "up/app"]
    write(site, {"lib/a.py": "", "lib-1.dist-info/RECORD": ",,\n".join(lines)})
    (site / "keys").symlink_to(home / ".ssh")
    (site / "up").symlink_to(home)
    assert files_of(python.named(project_at(root), "lib")) == ["lib/a.py"]


@pytest.mark.parametrize("base", ["{home}/.ssh", "{root}/fake/bin", "{root}/linked/bin", "../fake/bin", "\0"])
def test_a_forged_home_is_no_standard_library(root, home, base):
    installation(root / "fake", "3.9", "1")
    write(home, {"other/os.py": "", "other/json.py": "", "app/linked/lib/keep": ""})
    (root / "linked/lib/python3.9").symlink_to(home / "other")
    write(root, {".venv/pyvenv.cfg": f"version = 3.9.1\nhome = {base.format(home=home, root=root)}"})
    for name in ("stdlib", "json"):
        with pytest.raises(Unavailable, match="Python was not found"):
            python.named(project_at(root), name)


def test_pipes_loops_and_outside_includes_are_passed_over(root, home, version):
    write(home, {"private.txt": "secret-name"})
    write(root, {"requirements.txt": f"-r ../private.txt\n-r {home}/private.txt\n-r up/private.txt\n-r pipe.txt"})
    (root / "up").symlink_to(home)
    (root / ".venv").symlink_to(".venv")
    (root / "venv").mkdir()
    for name in ("pipe.txt", "venv/pyvenv.cfg", ".python-version", "uv.lock"):
        os.mkfifo(root / name)
    assert version() is None
    assert [each.name for each in python.dependencies(project_at(root))] == ["lib"]
