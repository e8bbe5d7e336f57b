"""Python's distributions as pip and uv install them, and the standard library."""

import os
import platform
import sys

import pytest
from harness import write
from package_installs import SITE, files_of, make_venv, make_wheel, project_at, run_installer
from uv import find_uv_bin

from satori.packages.ecosystems import python
from satori.packages.listing import Listing
from satori.packages.records import Dependency, Editable, Unavailable

WHEELS = {
    "PyFancy-Text": {"fancy/__init__.py": "", "fancy/_client.py": "class Client: ...\n", "fancy/_c.abi3.so": "\0"},
    "lone": {"lone.py": "", "lone-1.0.data/scripts/lone": "#!python\n"},
    "cloud-storage": {"cloud/storage/__init__.py": "", "cloud/storage/blob.py": ""},
    "cloud-queue": {"cloud/queue/__init__.py": ""},
    "speedy": {"speedy.abi3.so": "\0"},
    "typed": {"typed.abi3.so": "\0"},
    "types-typed": {"typed-stubs/__init__.pyi": ""},
    "linter": {"linter-1.0.data/scripts/linter": "#!/bin/sh\n"},
}
PYPROJECT = '[project]\nname = "app"\ndependencies = ["pyfancy_text>=1", "lone>=2", "absent"]\n'
BACKEND = """import shutil
def build_editable(folder, *_, **__):
    return shutil.copy({wheel!r}, folder).rpartition("/")[2]
"""


@pytest.fixture(scope="module", params=["pip", "uv hardlink", "uv symlink"])
def root(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("python").resolve()
    wheels = [make_wheel(folder, name, "1.0", files) for name, files in WHEELS.items()]
    root = write(folder / "app", {"pyproject.toml": PYPROJECT})
    interpreter = make_venv(root / ".venv") / "bin/python"
    if request.param == "pip":
        run_installer(
            folder, root, sys.executable, "-m", "pip", "--python", interpreter, "install", "--no-index", *wheels
        )
    else:
        mode = request.param.split()[1]
        run_installer(folder, root, find_uv_bin(), "pip", "install", "--offline", "--link-mode", mode, *wheels)
    return root


@pytest.mark.parametrize("name", ["PyFancy-Text", "pyfancy.text", "fancy", "fancy._client"])
def test_a_distribution_is_found_by_any_of_its_names(root, name):
    found = python.named(project_at(root), name)
    assert found.dependency == Dependency("PyFancy-Text", "1.0", "python")
    assert files_of(found) == ["fancy/__init__.py", "fancy/_client.py"]
    assert found.remark == "fancy._c is compiled, without source in Python."


def test_a_namespace_is_parted_among_its_distributions(root):
    project = project_at(root)
    found = python.imported(project, "cloud.storage.blob.Blob")
    assert files_of(found) == ["cloud/storage/__init__.py", "cloud/storage/blob.py"]
    assert python.named(project, "cloud.queue").dependency.name == "cloud-queue"
    assert python.imported(project, "cloud.mail") is None
    with pytest.raises(Unavailable, match="shared by cloud-queue, cloud-storage"):
        python.named(project, "cloud")


def test_stubs_stand_in_for_a_compiled_module(root):
    assert files_of(python.named(project_at(root), "typed")) == ["typed-stubs/__init__.pyi"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("speedy", r"speedy 1.0 is compiled.*--no-binary :all: speedy==1.0"),
        ("linter", "installs no modules"),
        ("absent", r"absent is not installed in \.venv\. Run `pip install -e \.`"),
        ("sys", "written in C"),
    ],
)
def test_what_cannot_be_read_says_why(root, name, message):
    with pytest.raises(Unavailable, match=message):
        python.named(project_at(root), name)


def test_an_environment_that_is_behind_the_manifest_says_so(root):
    found = python.named(project_at(root), "lone")
    assert files_of(found) == ["lone.py"]
    assert "asks for lone >=2, but .venv has 1.0" in found.remark


def test_direct_dependencies_have_their_installed_versions(root):
    listed = {each.name: each.version for each in python.dependencies(project_at(root))}
    assert listed == {"pyfancy_text": "1.0", "lone": "1.0", "absent": ""}


@pytest.mark.parametrize("name", ["zod", "socket.io", "../fancy", "fancy/..", "", "a\0b", "site-packages"])
def test_other_names_are_not_python_s(root, name):
    assert python.named(project_at(root), name) is None


@pytest.mark.parametrize(
    ("path", "name", "file"),
    [
        ("/opt/venv/lib/python3.9/site-packages/fancy/_client.py", "PyFancy-Text", "fancy/_client.py"),
        ("/usr/lib/python3/dist-packages/lone.py", "lone", "lone.py"),
        (r"C:\app\.venv\Lib\site-packages\cloud\storage\blob.py", "cloud-storage", "cloud/storage/blob.py"),
        (f"/usr/{os.path.dirname(SITE)}/json/decoder.py", "json", "json/decoder.py"),
        (r"C:\Python\Lib\argparse.py", "argparse", "argparse.py"),
        ("<frozen runpy>", "runpy", "runpy.py"),
    ],
)
def test_a_frame_leads_to_its_file(root, path, name, file):
    found, inner = python.holding(project_at(root), path)
    assert (found.dependency.name, inner) == (name, file)
    assert file in files_of(found)


def test_other_frames_lead_nowhere(root):
    project = project_at(root)
    for path in ("/app/fancy/_client.py", "/x/site-packages/fancy/gone.py", "/x/site-packages/fancy/../lone.py"):
        assert python.holding(project, path) is None
    with pytest.raises(Unavailable, match=r"ran on Python 3\.6"):
        python.holding(project, "/usr/lib/python3.6/json/decoder.py")


def test_the_standard_library_is_read_by_module_or_whole(tmp_path):
    make_venv(tmp_path / ".venv")
    project = project_at(tmp_path)
    found = python.imported(project, "json.decoder.JSONDecoder")
    assert found.dependency == Dependency("json", platform.python_version(), "python")
    assert {file.partition("/")[0] for file in files_of(found)} == {"json"}
    assert "posixpath.py" in files_of(python.named(project, "os.path"))
    tops = {file.partition("/")[0] for file in files_of(python.named(project, "stdlib"))}
    assert {"asyncio", "os.py"} <= tops
    assert not tops & {"site-packages", "test"}


def test_a_file_patched_in_place_of_uv_s_link_is_the_one_read(tmp_path):
    wheel = make_wheel(tmp_path, "fancy", "1.0", {"fancy/__init__.py": "", "fancy/core.py": "old"})
    site = make_venv(tmp_path / "app/.venv") / SITE
    run_installer(
        tmp_path, tmp_path / "app", find_uv_bin(), "pip", "install", "--offline", "--link-mode=symlink", wheel
    )
    (site / "fancy/core.py").unlink()
    (site / "fancy/core.py").write_text("new")
    listing = Listing(python.named(project_at(tmp_path / "app"), "fancy"))
    assert (listing.read("fancy/core.py"), listing.read("fancy/__init__.py")) == (b"new", b"")


def test_an_upgrade_and_an_editable_install_are_noticed(tmp_path):
    root = write(tmp_path / "app", {"main.py": ""})
    make_venv(root / ".venv")
    install = (tmp_path, root, find_uv_bin(), "pip", "install", "--offline")
    for version, module in (("1.0", "before"), ("2.0", "after")):
        run_installer(*install, make_wheel(tmp_path, "my-lib", version, {f"{module}.py": ""}))
        assert python.imported(project_at(root), module).dependency.version == version
    assert python.imported(project_at(root), "before") is None

    wheel = make_wheel(tmp_path, "my-lib", "3.0", {"_my_lib.pth": f"{tmp_path}/lib/src"})
    settings = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    sources = {"pyproject.toml": settings, "backend.py": BACKEND.format(wheel=str(wheel)), "src/mine/__init__.py": ""}
    run_installer(*install, "-e", write(tmp_path / "lib", sources))
    editable = Editable(Dependency("my-lib", "3.0", "python"), str(tmp_path / "lib"))
    assert python.named(project_at(root), "my-lib") == python.imported(project_at(root), "mine.core") == editable


def test_what_an_upgrade_left_behind_is_passed_over(tmp_path):
    wheels = [make_wheel(tmp_path, "lib", version, {"lib.py": ""}) for version in ("9.0", "10.0")]
    os.utime(make_venv(tmp_path / "venv", *wheels) / SITE / "lib-9.0.dist-info", (0, 0))
    for find in (python.named, python.imported):
        assert find(project_at(tmp_path), "lib").dependency.version == "10.0"


def test_a_distribution_without_modules_names_what_it_brings_in(tmp_path):
    site = make_venv(tmp_path / "venv", make_wheel(tmp_path, "core", "1", {"core.py": ""})) / SITE
    write(site, {"all-1.dist-info/METADATA": "Name: all\nRequires-Dist: core==1\nRequires-Dist: all; extra == 'x'\n"})
    with pytest.raises(Unavailable, match=r"It brings in core\. "):
        python.named(project_at(tmp_path), "all")


def test_an_egg_info_without_a_list_of_files_is_read(tmp_path):
    files = {
        "PyOld-0.9.egg-info/PKG-INFO": "Name: PyOld\nVersion: 0.9\n",
        "PyOld-0.9.egg-info/top_level.txt": "old\n",
        "old/__init__.py": "",
        "tiny-0.1-py3.11.egg-info": "Name: tiny\nVersion: 0.1\n",
        "tiny.py": "",
    }
    write(make_venv(tmp_path / "venv") / SITE, files)
    old, tiny = (python.imported(project_at(tmp_path), name) for name in ("old", "tiny"))
    assert (old.dependency.name, old.dependency.version, files_of(old)) == ("PyOld", "0.9", ["old/__init__.py"])
    assert (tiny.dependency.version, files_of(tiny)) == ("0.1", ["tiny.py"])


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[project]\nname="x"\noptional-dependencies.t=["a[x]>=1", "b @ file:b", "x[u]"]'},
        {"pyproject.toml": '[dependency-groups]\ndev=["a; os_name==\'nt\'", {include-group="t"}]\nt=["b"]'},
        {"pyproject.toml": '[tool.poetry.dependencies]\npython="^3"\na="^1"\n[tool.poetry.group.t.dependencies]\nb={}'},
        {
            "requirements.txt": "\ufeff# c\r\na==1 \\\r\n  --hash=x\r\n-r deps/b.txt\r\n",
            "deps/b.txt": "b\n-r ../requirements.txt",
        },
        {"requirements-dev.txt": "a==1\n    # via -r dev.in\nc==1\n    # via a\n-e git+https://e/b#egg=b\n./c.whl\n"},
        {"requirements/base.txt": "a  # why\n--index-url https://e\n", "requirements/test.txt": "b~=1.0"},
        {"setup.cfg": "[options]\ninstall_requires =\n  a>1\n[options.extras_require]\nt = b"},
        {"setup.py": "BASE = ['a']\nsetup(name='c', install_requires=BASE, extras_require={'t': BASE + ['b']})"},
        {"Pipfile": '[packages]\na = "*"\n[dev-packages]\nb = {version = "==1"}'},
        {"environment.yml": "dependencies:\n- python=3.12\n- conda-forge::a=1.2=h0\n- pip\n- pip:\n  - b==1"},
        {"pixi.toml": '[dependencies]\npython="3.12.*"\na=">=1"\n[feature.t.pypi-dependencies]\nb="*"'},
        {"requirements.txt": "a\nb".encode("utf-16"), "pyproject.toml": "[[[", "setup.py": "(", "environment.yml": "{"},
        {"requirements.txt": "a\nb", "pyproject.toml": "project = 1\ntool.poetry = [2]", "setup.cfg": "x"},
    ],
)
def test_every_kind_of_manifest_names_its_dependencies(tmp_path, files):
    assert sorted(each.name for each in python.dependencies(project_at(write(tmp_path, files)))) == ["a", "b"]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"uv.lock": "", "pyproject.toml": 'project.dependencies = ["PyYAML"]'}, "uv sync"),
        ({"uv.lock": "", "pyproject.toml": 'project.optional-dependencies.y = ["PyYAML"]'}, "uv sync --extra y"),
        ({"pyproject.toml": 'tool.poetry.dependencies.PyYAML = "^6"'}, "poetry install"),
        ({"Pipfile": 'packages.PyYAML = "*"'}, "pipenv install --dev"),
        ({"environment.yml": "dependencies: [pyyaml]"}, "conda env update -f environment.yml"),
        ({"requirements.txt": "", "requirements-dev.txt": "pyyaml"}, "pip install -r requirements-dev.txt"),
    ],
)
def test_the_remedy_is_the_project_s_own_tool(tmp_path, files, command):
    with pytest.raises(Unavailable, match=f"Run `{command}`"):
        python.imported(project_at(write(tmp_path, files)), "yaml")
