"""npm's packages as npm and pnpm install them, and Yarn's Plug'n'Play."""

import json
import shutil
import zipfile

import pytest
from harness import write
from package_installs import files_of, make_tarball, project_at, run_installer

from satori.packages import finding
from satori.packages.ecosystems import npm
from satori.packages.records import Dependency, Editable, Unavailable

INSTALLS = {
    "npm": ["npm", "install", "--offline", "--no-audit", "--no-fund", "--no-update-notifier"],
    "pnpm": ["pnpm", "install", "--offline", "--no-frozen-lockfile"],
}
EVERY_FOLDER = (".", "packages/old", "packages/ui")


def needing(program):
    return pytest.param(program, marks=pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}"))


def manifest(**fields):
    return json.dumps({"version": "1.0.0", **fields})


@pytest.fixture(scope="module", params=map(needing, INSTALLS))
def root(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm").resolve()
    typed = {"index.js": "", "index.d.ts": "", "v4/core.js": ""}
    new, old = (make_tarball(folder, "schema", version, typed) for version in ("4.0.0", "3.0.0"))
    deep = {version: make_tarball(folder, "deep", version, {"deep.js": ""}) for version in ("1.0.0", "2.0.0")}
    wanted = {
        "schema": new,
        "renamed": old,
        "@acme/server": make_tarball(
            folder, "@acme/server", "1.0.0", {"app.js": ""}, dependencies={"deep": deep["1.0.0"]}
        ),
        "worker": make_tarball(folder, "worker", "1.0.0", {"job.js": ""}, dependencies={"deep": deep["2.0.0"]}),
        "@types/acme__server": make_tarball(folder, "@types/acme__server", "1.0.5", {"index.d.ts": ""}),
        "@types/node": make_tarball(
            folder, "@types/node", "20.0.0", dict.fromkeys(["fs.d.ts", "fs/promises.d.ts", "os.d.ts"], "")
        ),
        "ui": "workspace:*" if request.param == "pnpm" else "*",
    }
    files = {
        "package.json": manifest(name="app", workspaces=["packages/*"], dependencies=wanted),
        "packages/ui/package.json": manifest(name="ui"),
        "packages/old/package.json": manifest(name="old", dependencies={"schema": old}),
    }
    if request.param == "pnpm":
        files["pnpm-workspace.yaml"] = "packages: ['packages/*']"
    root = write(folder / "app", files)
    run_installer(folder, root, *INSTALLS[request.param])
    return root


@pytest.mark.parametrize("name", ["schema", "schema/v4/core"])
def test_a_package_s_files_are_named_as_imported(root, name):
    found = npm.named(project_at(root), name)
    assert found.dependency == Dependency("schema", "4.0.0", "npm")
    assert files_of(found) == ["schema/index.d.ts", "schema/index.js", "schema/package.json", "schema/v4/core.js"]


def test_each_workspace_has_its_own_version(root):
    assert npm.imported(project_at(root, "packages/old", "packages", "."), "schema").dependency.version == "3.0.0"
    assert npm.imported(project_at(root / "packages/ui"), "schema").dependency.version == "4.0.0"
    assert "schema@3.0.0 (in packages/old)" in npm.named(project_at(root, *EVERY_FOLDER), "schema").remark
    listed = npm.dependencies(project_at(root, *EVERY_FOLDER))
    assert [each.version for each in listed if each.name == "schema"] == ["4.0.0", "3.0.0"]


def test_an_alias_keeps_the_name_that_is_imported(root):
    found = npm.named(project_at(root), "renamed")
    assert (found.dependency.version, found.remark) == ("3.0.0", "It is an alias of schema.")
    assert "renamed/index.js" in files_of(found)


def test_types_join_a_package_that_has_none(root):
    files = files_of(npm.imported(project_at(root), "@acme/server/app"))
    assert {"@acme/server/app.js", "@types/acme__server/index.d.ts"} <= set(files)


@pytest.mark.parametrize("name", ["fs", "node:fs/promises"])
def test_node_s_modules_are_read_from_their_declarations(root, name):
    assert files_of(npm.imported(project_at(root), name)) == ["@types/node/fs.d.ts", "@types/node/fs/promises.d.ts"]


def test_every_copy_of_an_indirect_dependency_can_be_had(root):
    project = project_at(root)
    assert "Other packages use deep@" in npm.named(project, "deep").remark
    assert [finding.named(project, f"deep@{major}").dependency.version for major in "12"] == ["1.0.0", "2.0.0"]


def test_a_workspace_is_editable(root):
    assert npm.named(project_at(root), "ui") == Editable(Dependency("ui", "1.0.0", "npm"), str(root / "packages/ui"))


@pytest.mark.parametrize(
    ("path", "version", "file"),
    [
        ("/srv/node_modules/schema/index.js", "4.0.0", "schema/index.js"),
        ("/srv/packages/old/node_modules/schema/index.js", "3.0.0", "schema/index.js"),
        (r"C:\app\node_modules\@acme\server\app.js", "1.0.0", "@acme/server/app.js"),
        ("file:///srv/node_modules/.pnpm/deep@2.0.0_peer@1.0.0/node_modules/deep/deep.js", "2.0.0", "deep/deep.js"),
        ("/srv/node_modules/@acme/server/node_modules/deep/deep.js", "1.0.0", "deep/deep.js"),
        ("/srv/node_modules/worker/node_modules/deep/deep.js", "2.0.0", "deep/deep.js"),
    ],
)
def test_a_frame_leads_to_the_copy_that_ran(root, path, version, file):
    found, inner = npm.holding(project_at(root), path)
    assert (found.dependency.version, inner) == (version, file)


def test_other_frames_lead_nowhere(root):
    for path in ("/srv/schema/index.js", "/node_modules/schema/gone.js", "/node_modules/schema/../../package.json"):
        assert npm.holding(project_at(root), path) is None
    with pytest.raises(Unavailable, match=r"from schema 9\.0\.0, and this project has 4\.0\.0"):
        npm.holding(project_at(root), "/srv/node_modules/.pnpm/schema@9.0.0/node_modules/schema/index.js")


@pytest.mark.parametrize("name", ["httpx", "..", "@acme/..", ".pnpm", "/etc", "a\0b", "", "node:../fs"])
def test_other_names_are_not_npm_s(root, name):
    assert npm.named(project_at(root), name) is None


@pytest.mark.parametrize(
    ("lock", "tool"), [("x", "npm"), ("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")]
)
def test_the_remedy_is_the_project_s_own_tool(tmp_path, lock, tool):
    project = project_at(write(tmp_path, {"package.json": manifest(dependencies={"zod": "^4"}), lock: ""}))
    with pytest.raises(Unavailable, match=f"Run `{tool} install`"):
        npm.named(project, "zod")
    with pytest.raises(Unavailable, match=f"`{tool} add -D @types/node`"):
        npm.named(project, "node:fs")
    write(tmp_path, {"node_modules/zod/package.json": manifest(name="zod")})
    assert npm.named(project, "zod").remark == f"package.json asks for ^4. Run `{tool} install`."


@pytest.mark.parametrize("link", ["node_modules", "node_modules/lib", "node_modules/.pnpm/lib@1.0.0/node_modules/lib"])
@pytest.mark.parametrize("target", [".ssh", "other", "app/private", "app"])
def test_a_link_to_what_is_no_installed_package_is_not_read(tmp_path, link, target):
    other = manifest(name="other")
    write(tmp_path, {".ssh/lib/config": "", "other/package.json": other, "other/lib/package.json": other})
    root = write(tmp_path / "app", {"private/package.json": other, "private/lib/package.json": manifest(name="lib")})
    (root / link).parent.mkdir(parents=True, exist_ok=True)
    (root / link).symlink_to(tmp_path / target)
    found = npm.named(project_at(root), "lib")
    # The repository's own folders are read by its own rules.
    assert found is None or (target == "app/private" and isinstance(found, Editable))


def test_plug_n_play_leads_into_yarn_s_zip_files(tmp_path):
    def entry(place, **dependencies):
        return {"packageLocation": place, "packageDependencies": list(dependencies.items())}

    name = "zod-npm-4.0.0-0123456789-10c0.zip"
    for file in (name, "backup.zip"):
        with zipfile.ZipFile(tmp_path / file, "w") as archive:
            archive.writestr("node_modules/zod/index.js", "")
            archive.writestr("private.txt", "")
    virtual = f"./.yarn/__virtual__/zod-virtual-1/2/{name}/node_modules/zod/"
    registry = [
        ["app", [["workspace:.", entry("./", zod="virtual:1#npm:4.0.0", z=["zod", "npm:4.0.0"], forged="npm:1")]]],
        ["zod", [["npm:4.0.0", entry(f"../{name}/node_modules/zod/")], ["virtual:1#npm:4.0.0", entry(virtual)]]],
        ["forged", [["npm:1", entry("../backup.zip/node_modules/zod/")]]],
    ]
    wanted = {"zod": "^4", "z": "npm:zod@4"}
    state = json.dumps({"packageRegistryData": registry}, indent=1).replace("\n", "\\\n")
    files = {".pnp.cjs": f"const RAW_RUNTIME_STATE =\n'{state}';", "package.json": manifest(dependencies=wanted)}
    project = project_at(write(tmp_path / "app", files))
    found = npm.named(project, "zod")
    assert (found.dependency.version, files_of(found)) == ("4.0.0", ["zod/index.js"])
    assert files_of(npm.named(project, "z")) == ["z/index.js"]
    assert npm.holding(project, f"/ci/cache/{name}/node_modules/zod/index.js")[1] == "zod/index.js"
    assert npm.named(project, "forged") is None
