"""The tools answer from Debian's Go and Rust sources and from a source jar, with edges between their files."""

import os
import shutil
from pathlib import Path

import pytest
from compiled_projects import write_zip

GIN = "github.com/gin-gonic/gin"
CRATES = Path("/usr/share/cargo/registry")


@pytest.mark.skipif(not os.path.isdir(f"/usr/share/gocode/src/{GIN}"), reason="needs golang-github-gin-gonic-gin-dev")
def test_calls_resolve_between_the_packages_of_a_go_module(world):
    client = world.client(world.repository({"main.go": f'package main\n\nimport _ "{GIN}"\n'}))
    text = client.text("call_graph", symbol="Context.ShouldBind", direction="callees", package=GIN)
    assert f"-> {GIN}/binding/binding.go::Default" in text


@pytest.mark.skipif(not shutil.which("go"), reason="needs golang-go")
def test_a_package_of_gos_library_is_read_alone(world):
    client = world.client(world.repository({"go.mod": "module app\n"}))
    text = client.text("call_graph", symbol="Join", direction="callees", package="path")
    assert "-> path/path.go::Clean" in text and "filepath" not in text


@pytest.mark.skipif(not list(CRATES.glob("semver-1.*")), reason="needs librust-semver-dev")
def test_calls_resolve_between_the_modules_of_a_crate(world):
    files = {
        "Cargo.toml": '[package]\nname = "app"\n[dependencies]\nsemver = "1"\n',
        ".cargo/config.toml": f'[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "{CRATES}"\n',
    }
    text = world.client(world.repository(files)).text("call_graph", symbol="Version::parse", package="semver")
    assert "-> semver/src/parse.rs::Version.from_str" in text


def test_a_source_jar_and_a_module_zip_are_read_without_unpacking(world, tmp_path):
    classes = {
        "org/acme/Json.java": "package org.acme;\nimport org.acme.io.In;\nclass Json { void parse() { In.read(); } }\n",
        "org/acme/io/In.java": "package org.acme.io;\npublic class In { public static void read() {} }\n",
    }
    write_zip(tmp_path / "caches/modules-2/files-2.1/org.acme/json/1.0/ab/json-1.0-sources.jar", classes)
    write_zip(
        tmp_path / "cache/download/a.com/kit/@v/v1.0.0.zip", {"a.com/kit@v1.0.0/a.go": "package kit\nfunc F() {}"}
    )
    files = {"build.gradle": "api 'org.acme:json:1.0'", "go.mod": "module app\nrequire a.com/kit v1.0.0\n"}
    client = world.client(world.repository(files), GRADLE_USER_HOME=str(tmp_path), GOMODCACHE=str(tmp_path))
    assert "-> org/acme/io/In.java::In.read" in client.text("call_graph", symbol="Json.parse", package="org.acme:json")
    assert "func F()" in client.text("read_file", file="a.com/kit/a.go", package="kit")
