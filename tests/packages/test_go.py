"""Go's modules are downloaded by the real go command, from a proxy that is a folder."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from compiled_projects import listed, project, refusal, version, write_zip
from harness import write

from satori.core.errors import Ambiguous
from satori.packages import finding
from satori.packages.records import Archive, Editable

needs_go = pytest.mark.skipif(not shutil.which("go"), reason="needs golang-go")
DEBIAN_GIN = Path("/usr/share/gocode/src/github.com/gin-gonic/gin")
needs_gin = pytest.mark.skipif(not DEBIAN_GIN.is_dir(), reason="needs golang-github-gin-gonic-gin-dev")

PSEUDO = "v0.0.0-20240102030405-abcdefabcdef"
RELEASES = [
    ("example.com/Acme/kit", "v1.2.0"),
    ("example.com/Acme/kit", "v1.10.0"),
    ("example.com/Acme/kit/extra", "v0.1.0"),
    ("example.com/go-log/v2", "v2.1.0"),
    ("example.com/early", PSEUDO),
    ("example.com/fork", "v1.0.1"),
]


def go_mod(*lines, release="1.19"):
    return "\n".join(("module example.com/app", f"go {release}", *lines, ""))


def go(root, cache, *arguments):
    variables = {"GOPROXY": f"file://{cache.parent}/proxy", "GOSUMDB": "off", "GOFLAGS": "-modcacherw -mod=mod"}
    env = os.environ | variables | {"GOMODCACHE": str(cache), "GOTOOLCHAIN": "local"}
    done = subprocess.run(["go", *arguments], cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    for path, release in RELEASES:
        manifest = f"module {path}\n"
        held = f"proxy/{path.replace('A', '!a')}/@v/{release}"
        write(folder, {f"{held}.mod": manifest, f"{held}.info": f'{{"Version": "{release}"}}'})
        files = {"go.mod": manifest, "lib.go": f'package lib\n\nconst Version = "{release}"\n'}
        write_zip(folder / f"{held}.zip", {f"{path}@{release}/{name}": text for name, text in files.items()})
    go(folder, folder / "mod", "mod", "download", *map("@".join, RELEASES))
    return folder / "mod"


@pytest.fixture
def app(tmp_path, cache):
    manifest = go_mod(
        "require (",
        "\texample.com/Acme/kit v1.2.0",
        "\texample.com/Acme/kit/extra v0.1.0 // indirect",
        "\texample.com/go-log/v2 v2.1.0",
        f"\texample.com/early {PSEUDO}",
        "\texample.com/absent v1.0.0",
        "\texample.com/old v1.0.0",
        ")",
        "replace example.com/old => example.com/fork v1.0.1",
        "replace example.com/Acme/kit v1.1.0 => ../nowhere",
    )
    return project(tmp_path / "app", {"go.mod": "\ufeff" + manifest.replace("\n", "\r\n")}, GOMODCACHE=cache)


@needs_go
@pytest.mark.parametrize(
    ("name", "module", "release"),
    [
        ("example.com/Acme/kit", "example.com/Acme/kit", "v1.2.0"),
        ("example.com/Acme/kit/inner/deep", "example.com/Acme/kit", "v1.2.0"),
        ("example.com/Acme/kit/extra/inner", "example.com/Acme/kit/extra", "v0.1.0"),
        ("kit", "example.com/Acme/kit", "v1.2.0"),
        ("log", "example.com/go-log/v2", "v2.1.0"),
        ("go-log", "example.com/go-log/v2", "v2.1.0"),
        ("early", "example.com/early", PSEUDO),
        ("old", "example.com/old", "v1.0.1"),
    ],
)
def test_a_module_is_found_at_the_required_version(app, tmp_path, name, module, release):
    app.variables["GOROOT"] = str(tmp_path)  # With Go's own library, `log` would be that.
    found = finding.named(app, name)
    assert (found.dependency.name, found.dependency.version) == (module, release)
    (tree,) = found.parts
    assert tree.prefix == f"{module}/" and release in Path(tree.folder, "lib.go").read_text()


@needs_go
def test_direct_dependencies_are_listed_and_an_absent_one_has_its_command(app):
    assert {("example.com/absent", ""), ("example.com/Acme/kit", "v1.2.0")} < listed(app)
    assert len(listed(app)) == 5
    assert "`go mod download example.com/absent`" in refusal(app, "absent")
    assert finding.imported(app, "example.com/app/internal/db") is None


@needs_go
def test_an_upgrade_is_noticed_at_once(app):
    assert version(app, "kit") == "v1.2.0"
    write(app.root, {"go.mod": go_mod("require example.com/Acme/kit v1.10.0")})
    assert version(app, "kit") == "v1.10.0"


@needs_go
def test_the_cache_is_where_the_go_command_has_it(tmp_path, cache):
    files = {"go.mod": go_mod("require example.com/fork v1.0.1")}
    assert "not in Go's module cache" in refusal(project(tmp_path / "app", files), "fork")
    (tmp_path / "path/pkg").mkdir(parents=True)
    (tmp_path / "path/pkg/mod").symlink_to(cache)
    assert version(project(tmp_path / "app", GOPATH=f"{tmp_path}/path:/other"), "fork") == "v1.0.1"
    write(tmp_path, {"home/.config/go/env": f"GOMODCACHE={cache}\n"})
    assert version(project(tmp_path / "app"), "fork") == "v1.0.1"


@needs_go
def test_a_zip_that_is_not_extracted_is_read_as_it_is(tmp_path, cache):
    shutil.copytree(cache / "cache", tmp_path / "home/go/pkg/mod/cache")
    app = project(tmp_path / "app", {"go.mod": go_mod("require example.com/Acme/kit v1.2.0")})
    (archive,) = finding.named(app, "kit").parts
    assert isinstance(archive, Archive) and archive.folder == "example.com/Acme/kit@v1.2.0/"


@needs_go
def test_a_workspace_shares_the_highest_version_and_separate_modules_do_not(tmp_path, cache):
    files = {
        "a/go.mod": go_mod("require example.com/Acme/kit v1.2.0"),
        "b/go.mod": "module example.com/b\ngo 1.19\nrequire example.com/Acme/kit v1.10.0\n",
    }
    app = project(tmp_path / "app", files, "a", GOMODCACHE=cache)
    assert version(app, "kit") == "v1.2.0" and "b has v1.10.0" in finding.named(app, "kit").remark
    assert version(app, "kit@1.10") == "v1.10.0"
    write(app.root, {"go.work": "go 1.19\nuse (\n./a\n./b\n)\n"})
    assert version(app, "kit") == "v1.10.0"
    assert finding.imported(app, "example.com/b/x").folder == f"{app.root}/b"
    assert version(project(tmp_path / "app", start="a", GOMODCACHE=cache, GOWORK="off"), "kit") == "v1.2.0"


@needs_go
def test_vendor_comes_first_while_it_agrees_with_go_mod(tmp_path, cache):
    files = {
        "go.mod": go_mod("require example.com/Acme/kit v1.2.0", "require example.com/Acme/kit/extra v0.1.0"),
        "main.go": 'package main\n\nimport _ "example.com/Acme/kit"\nimport _ "example.com/Acme/kit/extra"\n',
    }
    app = project(tmp_path / "app", files, GOMODCACHE=cache)
    go(app.root, cache, "mod", "tidy")
    go(app.root, cache, "mod", "vendor")
    (tree,) = finding.named(app, "kit").parts
    assert (tree.folder, tree.without) == (f"{app.root}/vendor/example.com/Acme/kit", ("extra",))
    assert finding.holding(app, "/src/vendor/example.com/Acme/kit/lib.go")[1] == "example.com/Acme/kit/lib.go"
    write(app.root, {"go.mod": go_mod("require example.com/Acme/kit v1.10.0")})
    assert finding.named(app, "kit").parts[0].folder.endswith("kit@v1.10.0")


@needs_go
def test_a_panic_leads_to_its_file_unless_it_is_of_another_version(app):
    for folder in ("/home/ci/go/pkg/mod/", "/cache/", "C:\\Users\\a\\go\\pkg\\mod\\", ""):
        found, file = finding.holding(app, f"{folder}example.com/!acme/kit@v1.2.0/lib.go")
        assert (found.dependency.version, file) == ("v1.2.0", "example.com/Acme/kit/lib.go")
    assert finding.holding(app, "/go/pkg/mod/example.com/fork@v1.0.1/lib.go")[1] == "example.com/old/lib.go"
    assert "has v1.2.0" in refusal(app, "/go/pkg/mod/example.com/!acme/kit@v1.10.0/lib.go", finding.holding)
    assert finding.holding(app, "/app/src/log/log.go") is None


def test_a_short_name_must_be_unique(tmp_path):
    app = project(tmp_path / "app", {"go.mod": go_mod("require a.com/yaml v1.0.0", "require b.com/yaml.v3 v3.0.0")})
    with pytest.raises(Ambiguous, match=r"a\.com/yaml, b\.com/yaml\.v3"):
        finding.named(app, "yaml")


def test_a_manifest_cannot_lead_to_a_folder_that_is_no_module(tmp_path):
    write(tmp_path, {"home/private@v1/a.go": "", "home/go/pkg/mod/a.com/x@v1/a.go": "", "lib/go.mod": "module lib"})
    manifest = go_mod(
        "require ../../../private v1",
        "require a.com/x v1/../../../../../private@v1",
        "require (\na.com/linked v1.0.0\na.com/moved v1.0.0\na.com/lib v1.0.0\n)",
        "replace a.com/moved => ../home/private@v1",
        "replace a.com/lib => ../lib",
    )
    app = project(tmp_path / "app", {"go.mod": manifest, "vendor/modules.txt": "# a.com/linked v1.0.0\n"})
    Path(app.root, "vendor/a.com").mkdir()
    Path(app.root, "vendor/a.com/linked").symlink_to(tmp_path / "home/private@v1")
    assert "not valid" in refusal(app, "private") and "not valid" in refusal(app, "a.com/x")
    assert "not in Go's module cache" in refusal(app, "linked")
    assert "holds no go.mod" in refusal(app, "moved")
    assert isinstance(finding.named(app, "lib"), Editable)


@needs_go
def test_the_standard_library_is_that_of_the_go_on_path(tmp_path):
    app = project(tmp_path / "app", {"go.mod": go_mod()}, PATH=os.environ["PATH"])
    printed = subprocess.run(["go", "version"], capture_output=True, text=True, check=True).stdout
    found = finding.named(app, "net")
    assert f" go{found.dependency.version} " in printed
    assert "net/dial.go" in found.parts[0].only and not any("net/http" in each for each in found.parts[0].only)
    assert finding.named(app, "std").parts[0].only is None
    found, file = finding.holding(app, "/usr/local/go/src/net/http/server.go")
    assert (found.dependency.name, file) == ("net/http", "net/http/server.go") and "may differ" in found.remark
    assert "of Go 1.9.7" in refusal(app, "/opt/hostedtoolcache/go/1.9.7/x64/src/os/file.go", finding.holding)
    assert finding.imported(project(tmp_path / "other", {"a.py": ""}, PATH=os.environ["PATH"]), "os", "go") is None


def test_a_newer_release_in_go_mod_means_its_toolchain(tmp_path):
    def install(folder, release):
        write(tmp_path / folder, {"VERSION": f"go{release}\n", "src/go.mod": "module std\n", "src/os/file.go": ""})

    install("go", "1.21.5")
    files = {"go.mod": go_mod("toolchain go1.22.3", release="1.22")}
    app = project(tmp_path / "app", files, GOROOT=tmp_path / "go")
    assert "built with Go 1.22.3" in refusal(app, "os")
    install("home/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.22.3.linux-amd64", "1.22.3")
    assert version(app, "os") == "1.22.3"
    assert (
        finding.holding(app, "/m/golang.org/toolchain@v0.0.1-go1.22.3.darwin-arm64/src/os/file.go")[1] == "os/file.go"
    )
    assert version(project(tmp_path / "app", GOROOT=tmp_path / "go", GOTOOLCHAIN="local"), "os") == "1.21.5"


@needs_gin
def test_debians_copy_answers_only_as_the_version_that_it_is(tmp_path):
    query = ["dpkg-query", "-W", "-f=${source:Upstream-Version}", "golang-github-gin-gonic-gin-dev"]
    release = "v" + subprocess.run(query, capture_output=True, text=True, check=True).stdout
    app = project(tmp_path / "app", {"main.go": "package main\n"})
    found = finding.named(app, "github.com/gin-gonic/gin/binding")
    assert (found.dependency.version, found.parts[0].folder) == (release, str(DEBIAN_GIN))
    assert finding.named(app, "gin") == found
    write(app.root, {"go.mod": go_mod(f"require github.com/gin-gonic/gin {release}")})
    assert finding.named(app, "gin") == found
    write(app.root, {"go.mod": go_mod("require github.com/gin-gonic/gin v1.0.0")})
    assert f"Debian's copy is {release}" in refusal(app, "gin")
