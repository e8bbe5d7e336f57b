"""The least that people and other tools lay out is enough, and what a repository forges leads nowhere."""

import json

import pytest
from compiled_projects import listed, project, refusal, version, write_zip
from harness import NO_MODEL, codes, write
from installed_shop import SITE

from satori.packages import finding

MARKER = "marker_of_private_text"
REGISTRY = ".cargo/registry/src/index-0123456789abcdef"
POM = (
    "<project><groupId>a</groupId><artifactId>app</artifactId>{}<dependencies><dependency><groupId>org.acme</groupId>"
    "<artifactId>codec</artifactId><version>{}</version></dependency></dependencies></project>\n"
)
MANIFESTS = {
    "pyproject.toml": '[project]\nname = "app"\ndependencies = ["PyYAML"]\n',
    "package.json": '{\n"dependencies": {"bare": "*"}\n}\n',
    "composer.json": '{\n"require": {"acme/log": "*"}\n}\n',
    "go.mod": "module app\n\ngo 1.19\n\nrequire (\n\texample.com/Web v1.2.0\n)\n",
    "Cargo.toml": '[package]\nname = "app"\n\n[dependencies]\nnum-parse = "1.2"\n',
    "pom.xml": POM.format("", "3.0"),
}
IN_PROJECT = {
    ".gitignore": "vendor\n",
    ".venv/pyvenv.cfg": "",
    f"{SITE}/PyYAML-6.0.dist-info/METADATA": "Name: PyYAML\nVersion: 6.0\n",
    f"{SITE}/yaml/__init__.py": "def load(text):\n    return text\n",
    "node_modules/bare/index.js": "export function start() {}\n",
    "vendor/acme/log/composer.json": '{"version": "2.0.0", "autoload": {"psr-4": {"Acme\\\\": "src"}}}',
    "vendor/acme/log/src/Log.php": "<?php\nnamespace Acme;\nclass Log {\n  function info() {}\n}\n",
    "src/app/main.py": "import yaml\n",
    "src/app/main.js": "import {start} from 'bare';\n",
    "src/app/main.go": 'package main\n\nimport "example.com/Web"\nimport "fmt"\n',
    "src/app/Main.java": "import org.acme.Codec;\nclass Main {}\n",
    "src/app/main.php": "<?php\nuse Acme\\Log;\n",
    "src/lib.rs": "use num_parse::parse;\n",
}
IN_HOME = {
    ".pyenv/versions/3.11.9/lib/python3.11/os.py": "",
    ".pyenv/versions/3.11.9/lib/python3.11/json/__init__.py": "def dumps(value):\n    return ''\n",
    "go/pkg/mod/example.com/!web@v1.2.0/web.go": "package Web\n\nfunc Serve() {}\n",
    "goroot/src/fmt/print.go": "package fmt\n\nfunc Println() {}\n",
}
for release in ("1.2.5", "1.3.0-rc.1", "2.0.0"):
    crate = f"{REGISTRY}/num-parse-{release}"
    IN_HOME[f"{crate}/Cargo.toml"] = f'[package]\nname = "num-parse"\nversion = "{release}"\n'
    IN_HOME[f"{crate}/src/lib.rs"] = "pub fn parse() {}\n"
INSTALLED = {
    ("PyYAML", "6.0"),
    ("bare", "unknown"),
    ("acme/log", "2.0.0"),
    ("example.com/Web", "v1.2.0"),
    ("num-parse", "1.2.5"),
    ("org.acme:codec", "3.0"),
}


def fill(home):
    write(home, IN_HOME)
    source = {"org/acme/Codec.java": "package org.acme;\npublic class Codec {\n  public void encode() {}\n}\n"}
    write_zip(home / ".m2/repository/org/acme/codec/3.0/codec-3.0-sources.jar", source)


def test_bare_installs_answer_by_name_by_import_and_by_frame(world):
    fill(world.home)
    write(world.home, {"goroot/src/go.mod": "module std\n"})
    client = world.client(world.repository(MANIFESTS | IN_PROJECT), GOROOT=str(world.home / "goroot"), **NO_MODEL)
    reply = client.call("list_codebases", packages=True)
    assert {(each["name"], each["version"]) for each in reply["packages"]} == INSTALLED and not codes(reply)
    for package, symbol, imported in [
        ("pyyaml", "load", "yaml.load"),
        ("bare", "start", "bare.start"),
        ("acme/log", "Log.info", "Acme\\Log::info"),
        ("example.com/Web", "Serve", "example.com/Web.Serve"),
        ("fmt", "Println", "fmt.Println"),
        ("num-parse", "parse", "num_parse::parse"),
        ("codec", "Codec.encode", "org.acme.Codec.encode"),
        ("json", "dumps", "json.dumps"),
        ("python", "json.dumps", "json.dumps"),
    ]:
        named, led = client.call("read_file", symbol=symbol, package=package), client.call("read_file", symbol=imported)
        assert named["status"] == led["status"] == "ok", (named, led)
        assert named["symbolId"] == led["symbolId"]
    for frame, file in [
        ('  File "/srv/lib/python3.11/site-packages/yaml/__init__.py", line 2, in load', "yaml/__init__.py"),
        ("    at start (/srv/node_modules/bare/index.js:1:1)", "bare/index.js"),
        ("#0 /srv/vendor/acme/log/src/Log.php(4): Acme\\Log->info()", "acme/log/src/Log.php"),
        ("example.com/Web.Serve()\n\t/go/pkg/mod/example.com/!web@v1.2.0/web.go:3 +0x1d", "example.com/Web/web.go"),
        (f"   0: num_parse::parse\n      at /u/{REGISTRY}/num-parse-1.2.5/src/lib.rs:1:5", "num_parse/src/lib.rs"),
        ("\tat org.acme.Codec.encode(Codec.java:3)", "org/acme/Codec.java"),
    ]:
        reply = client.search(f"Error: failed\n{frame}")
        assert "packageFrames" in reply, frame
        (found,) = reply["packageFrames"]
        assert client.call("read_file", **found["call"]["args"])["file"] == file


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_manifests_as_windows_saves_them(tmp_path, encoding):
    fill(tmp_path / "home")
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in MANIFESTS.items()}
    app = project(tmp_path / "app", saved | IN_PROJECT)
    assert listed(app) == INSTALLED
    assert "Not read" not in refusal(app, "other")


def test_no_manifest_is_needed(tmp_path):
    fill(tmp_path / "home")
    app = project(tmp_path / "app", IN_PROJECT, GOROOT=tmp_path / "home/goroot")
    names = ("yaml", "bare", "acme/log", "fmt", "go")
    assert [version(app, name) for name in names] == ["6.0", "unknown", "2.0.0", "unknown", "unknown"]


def test_a_stray_file_of_another_language_takes_no_name(tmp_path):
    fill(tmp_path / "home")
    files = IN_PROJECT | {"requirements.txt": "PyYAML\n", f"{SITE}/fmt.py": "x = 1\n"}
    app = project(tmp_path / "app", files, GOROOT=tmp_path / "home/goroot")
    assert [finding.named(app, name).dependency.ecosystem for name in ("fmt", "go:fmt")] == ["python", "go"]


@pytest.mark.parametrize(("variable", "marker"), [("VIRTUAL_ENV", "x"), ("CONDA_PREFIX", "conda-meta/history")])
def test_an_active_environment_needs_no_interpreter(tmp_path, variable, marker):
    site = {name.removeprefix(".venv/"): text for name, text in IN_PROJECT.items() if name.startswith(SITE)}
    active = write(tmp_path / "envs/work", site | {marker: ""})
    assert version(project(tmp_path / "app", {"src/app/main.py": ""}, **{variable: active}), "yaml") == "6.0"


@pytest.mark.parametrize("written", ['"1.4"', '{ git = "https://example.com/n", version = "1.2" }'])
def test_without_a_lock_file_another_crate_does_not_answer(tmp_path, written):
    fill(tmp_path / "home")
    app = project(tmp_path / "app", {"Cargo.toml": MANIFESTS["Cargo.toml"].replace('"1.2"', written)})
    assert "cargo fetch" in refusal(app, "num-parse")


@pytest.mark.parametrize("name", [*MANIFESTS, "Cargo.lock", "setup.py", "setup.cfg", "environment.yml"])
def test_a_broken_manifest_is_named(tmp_path, name):
    fill(tmp_path / "home")
    app = project(tmp_path / "app", MANIFESTS | {name: f"<<<<<<< {MARKER}: [\n{{"})
    said = refusal(app, "num-parse" if name.startswith("Cargo") else "other")
    assert f"Not read, so packages may be missing: {name} (broken syntax" in said and MARKER not in said
    write(tmp_path / "app", {name: MANIFESTS.get(name, "")})
    assert "Not read" not in refusal(app, "other")


def test_the_list_warns_of_what_it_could_not_read(world):
    root = world.repository({"web/package.json": '{\n"dependencies": {"a" "1"}}', "real.toml": ""})
    (root / "pyproject.toml").symlink_to("real.toml")
    done = world.run("list", "--packages", cwd=root, **NO_MODEL)
    flaws = "pyproject.toml (a link, which is not followed), web/package.json (broken syntax at line 2)"
    assert flaws in done.stdout + done.stderr


def test_a_manifest_cannot_quote_what_is_withheld_or_outside(tmp_path):
    parent = f"<project><properties><secret>{MARKER}</secret></properties></project>"
    module = f"module private\n\nrequire example.com/{MARKER} v1.0.0\n"
    private = {"words.txt": MARKER, "go.mod": module, "parent.xml": parent, "keys.gradle": f"b = '{MARKER}'"}
    write(tmp_path, private)
    files = {f"private/{name}": text for name, text in private.items()} | {
        ".satoriignore": "private/\n",
        ".gitignore": "gradle.properties\n",
        "requirements.txt": "-r private/words.txt\n-r ../words.txt\n-r pins/base.txt\n",
        "pins/base.txt": "included\n",
        "go.work": "use ./private\nuse ..\n",
        "pom.xml": POM.format("<parent><relativePath>private/parent.xml</relativePath></parent>", "${secret}"),
        "api/pom.xml": POM.format("<parent><relativePath>../../parent.xml</relativePath></parent>", "${secret}"),
        "gradle.properties": f"a={MARKER}\n",
        "build.gradle": 'apply from: "private/keys.gradle"\nimplementation "x:a:$a"\nimplementation "x:b:$b"\n',
    }
    root = write(tmp_path / "app", files)
    (root / "requirements-dev.txt").symlink_to("private/words.txt")
    for start in ("", "api"):
        app = project(root, start=start)
        assert {name for name, _ in listed(app)} == {"included", "org.acme:codec", "x:a", "x:b"}
        assert not any(MARKER in refusal(app, name) for name in ("codec", "x:a", "x:b"))


def test_a_folder_that_is_only_named_like_vendor_is_not_one(tmp_path):
    files = {
        "composer.json": '{"require": {"a/b": "*"}, "config": {"vendor-dir": "vendor-contracts"}}',
        "vendor-contracts/composer/installed.json": '[{"name": "a/b"}]',
        "vendor-contracts/a/b/terms.php": MARKER,
    }
    assert "COMPOSER_VENDOR_DIR" in refusal(project(tmp_path / "app", files), "a/b")


def test_a_link_to_another_project_opens_only_once_that_is_indexed(world):
    source = {
        "package.json": '{"name": "lib"}',
        "composer.json": '{"name": "a/lib"}',
        "pyproject.toml": "",
        "go.mod": "module example.com/lib\n",
        "Cargo.toml": '[package]\nname = "lib"\n',
        "lib.py": f"def {MARKER}(): ...\n",
    }
    sibling, private = world.repository(source), world.repository(source, use_git=False)
    names = ("npm:lib", "a/lib", "python:lib", "example.com/lib", "cargo:lib")
    for target, status in ((private, "denied"), (sibling, "not_indexed")):
        origin = {"url": f"file://{target}", "dir_info": {"editable": True}}
        files = {
            ".venv/pyvenv.cfg": "",
            f"{SITE}/lib-1.dist-info/direct_url.json": json.dumps(origin),
            "go.mod": f"module app\nrequire example.com/lib v1.0.0\nreplace example.com/lib => {target}\n",
            "Cargo.toml": f'[package]\nname = "app"\n[dependencies]\nlib = {{ path = "{target}" }}\n',
            "vendor/composer/installed.json": json.dumps([{"name": "a/lib", "install-path": str(target)}]),
            "node_modules/.keep": "",
        }
        root = world.repository(files)
        (root / "node_modules/lib").symlink_to(target)
        client = world.client(root, **NO_MODEL)
        assert {client.call("read_file", file="lib.py", package=name)["status"] for name in names} == {status}
        assert MARKER not in world.run("search", "marker", "--package", "npm:lib", cwd=root, **NO_MODEL).stdout
    call = client.call("read_file", file="lib.py", package="npm:lib")["recommendedNextAction"]
    client.call(call["tool"], **call["args"])
    assert all(MARKER in client.text("read_file", file="lib.py", package=name) for name in names)


def test_a_rule_withholds_a_package_only_if_it_singles_that_out(world):
    root = world.repository(MANIFESTS | IN_PROJECT)
    write(root, {"node_modules/.pnpm/kept@1.0.0/node_modules/kept/index.js": "function kept() {}\n"})
    (root / "node_modules/kept").symlink_to(".pnpm/kept@1.0.0/node_modules/kept")
    client = world.client(root, **NO_MODEL)
    files = {
        "kept": "index.js",
        "pyyaml": "yaml/__init__.py",
        "bare": "bare/index.js",
        "acme/log": "acme/log/src/Log.php",
    }
    for rules, status in (
        (".venv\nnode_modules/*\nvendor/**\n", "ok"),
        (f"{SITE}/yaml\nnode_modules/bare\nnode_modules/kept\nvendor/acme/\n", "denied"),
    ):
        write(root, {".satoriignore": rules})
        assert [client.call("read_file", file=files[name], package=name)["status"] for name in files] == [status] * 4
