"""Python's imports are found where the project files say. All the projects share one repository."""

from edges import edges_of
from harness import codes, write

NAME = '[project]\nname = "a"\n'

# By case: the project file and its text, the module's name, and its path. `{}` is a name that only this case has.
CASES = {
    "package_dir": ("pyproject.toml", '[tool.setuptools.package-dir]\n"" = "code"', "{}.m", "code/{}/m.py"),
    "renamed": ("pyproject.toml", '[tool.setuptools]\npackage-dir = {{"{}.b" = "x"}}', "{}.b", "x/__init__.py"),
    "find": ("pyproject.toml", '[tool.setuptools.packages.find]\nwhere = ["./code/"]', "{}.n.m", "code/{}/n/m.py"),
    "cfg": ("setup.cfg", "[options]\npackage_dir =\n    =code\npackages = find:", "{}", "code/{}.py"),
    "cfg_find": ("setup.cfg", "[options]\npackages=find:\n[options.packages.find]\nwhere=x", "{}.m", "x/{}/m.py"),
    "script": ("setup.py", "setup(package_dir={{'{}': 'code'}})", "{}.m", "code/m.py"),
    "poetry": ("pyproject.toml", '[tool.poetry]\npackages = [{{include = "{}", from = "x"}}]', "{}.m", "x/{}/m.py"),
    "hatch": ("pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["x/{}"]', "{}.m", "x/{}/m.py"),
    "hatch_sources": ("pyproject.toml", '[tool.hatch.build.sources]\n"x/y" = "{}"', "{}.m", "x/y/m.py"),
    "pdm": ("pyproject.toml", NAME + '[tool.pdm.build]\npackage-dir = "x"', "{}", "x/{}.py"),
    "uv": ("pyproject.toml", NAME + '[tool.uv.build-backend]\nmodule-root = "x"', "{}.m", "x/{}/m.py"),
    "maturin": ("pyproject.toml", NAME + '[tool.maturin]\npython-source = "py"', "{}.m", "py/{}/m.py"),
    "flat": ("pyproject.toml", '\ufeff[project]\r\nname = "{}"\r\n', "{}", "{}.py"),
    "pytest": ("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ["x"]', "{}", "x/{}.py"),
    "pytest_9": ("pyproject.toml", '[tool.pytest]\npythonpath = ["x"]', "{}", "x/{}.py"),
    "pytest_ini": ("pytest.ini", "[pytest]\npythonpath = y x", "{}", "x/{}.py"),
    "pytest_quoted": ("pytest.ini", '[pytest]\npythonpath = "x y"', "{}", "x y/{}.py"),
}
RUN = "def run(): ...\n"


def callees(client, symbol):
    return [edge["to"] for edge in edges_of(client, symbol, "callees", minConfidence="exact")]


def test_each_tool_says_where_modules_are(host, repository):
    files, expected = {}, {}
    for case, parts in CASES.items():
        file, text, module, path = (part.format(f"of_{case}") for part in parts)
        files |= {f"{case}/{file}": text + "\n", f"{case}/{path}": RUN}
        files[f"{case}/tools/use.py"] = files[f"other/{case}.py"] = f"import {module}\n{module}.run()\n"
        expected[f"{case}/tools/use.py"] = [f"{case}/{path}::run"]
        expected[f"other/{case}.py"] = [] if "pytest" in case else [f"{case}/{path}::run"]
    client = host.client(repository(files))
    assert {file: callees(client, file) for file in expected} == expected
    importers = edges_of(client, "renamed/x/__init__.py", "callers", "imports")
    assert [edge["file"] for edge in importers] == ["other/renamed.py", "renamed/tools/use.py"]


def test_a_workspace_shares_a_namespace_and_an_edit_changes_it(host, repository):
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]\nexclude = ["packages/a"]\n',
        "main.py": "from acme import core\nfrom acme.web import run\ncore.run()\nrun()\n",
        "packages/web/src/acme/web.py": RUN,
    }
    files |= {f"packages/{name}/pyproject.toml": NAME for name in ("a", "b", "web")}
    files |= {f"packages/{name}/src/acme/core/__init__.py": RUN for name in ("a", "b")}
    root = repository(files)
    client = host.client(root)
    web = "packages/web/src/acme/web.py::run"
    assert callees(client, "main.py") == ["packages/b/src/acme/core/__init__.py::run", web]
    write(root, {"pyproject.toml": '[tool.uv.sources]\ncore = { path = "packages/a" }\n'})
    assert callees(client, "main.py") == ["packages/a/src/acme/core/__init__.py::run", web]
    write(root, {"pyproject.toml": "[tool.uv", "main.py": "from hidden import run\nrun()\n"})
    assert "GRAPH_PARTIAL" in codes(client.call("call_graph", symbol="main.py", direction="callees"))
