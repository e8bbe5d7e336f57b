"""Crates are fetched by the real cargo, from a registry that is a folder and from a local git repository."""

import hashlib
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from compiled_projects import listed, project, refusal, version
from harness import commit_all, git, write

from satori.core.errors import Ambiguous
from satori.packages import finding
from satori.packages.ecosystems.cargo.requirements import meets
from satori.packages.records import Editable

needs_cargo = pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
DEBIAN = Path("/usr/share/cargo/registry")
needs_semver = pytest.mark.skipif(not list(DEBIAN.glob("semver-1.*")), reason="needs librust-semver-dev")
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))  # Before a test's home hides it.

RELEASES = [
    ("dice", "0.7.3", {"seed": "1"}),
    ("dice", "0.8.5", {"seed": "2"}),
    ("seed", "1.0.0", {}),
    ("seed", "2.0.0", {}),
    ("text-wrap", "1.1.0", {}),
    ("md-5", "0.10.0", {}),
]


def package(name, rest="", release="0.1.0"):
    return f'[package]\nname = "{name}"\nversion = "{release}"\nedition = "2021"\n{rest}\n'


def publish(folder, name, release, needs):
    rest = '[lib]\nname = "md5"\n' if name == "md-5" else ""
    rest += "[dependencies]\n" + "".join(f'{each} = "{wanted}"\n' for each, wanted in needs.items())
    source = write(folder / "source" / name / release, {"Cargo.toml": package(name, rest, release), "src/lib.rs": ""})
    archive = folder / f"registry/{name}-{release}.crate"
    index = folder / f"registry/index/{name[:2]}/{name[2:4]}/{name}"
    index.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz") as opened:
        opened.add(source, f"{name}-{release}")
    usual = {"features": [], "optional": False, "default_features": True}
    deps = [{"name": each, "req": wanted} | usual for each, wanted in needs.items()]
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    with index.open("a") as lines:
        print(json.dumps({"name": name, "vers": release, "deps": deps, "cksum": checksum, "features": {}}), file=lines)


def cargo(root, *arguments):
    env = os.environ | {"CARGO_HOME": f"{root.parent}/home/.cargo", "RUSTUP_HOME": RUSTUP_HOME}
    done = subprocess.run(["cargo", *arguments], cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def fetched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cargo")
    for release in RELEASES:
        publish(folder, *release)
    tools = {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n', "crates/saw/src/lib.rs": ""}
    write(folder / "tools", tools | {"crates/saw/Cargo.toml": package("saw")})
    git(folder / "tools", "init", "-q")
    commit_all(folder / "tools")
    config = f'[source.crates-io]\nreplace-with = "local"\n[source.local]\nlocal-registry = "{folder}/registry"\n'
    write(folder, {"home/.cargo/config.toml": config, "near/Cargo.toml": package("near"), "near/src/lib.rs": ""})
    shared = '[workspace.dependencies]\ndice = "0.8"\n'
    web = f"""[dependencies]
dice.workspace = true
old_dice = {{ package = "dice", version = "0.7" }}
text-wrap = "1"
md-5 = "0.10"
saw = {{ git = "file://{folder}/tools" }}
near = {{ path = "../../../near" }}
cli = {{ path = "../cli" }}
"""
    files = {
        "Cargo.toml": f'[workspace]\nresolver = "2"\nmembers = ["crates/*"]\n{shared}',
        "crates/web/Cargo.toml": package("web", web),
        "crates/cli/Cargo.toml": package("cli", '[dependencies]\ndice = ">=0.7, <0.8"'),
        "crates/web/src/lib.rs": "",
        "crates/cli/src/lib.rs": "",
    }
    cargo(write(folder / "app", files), "fetch")
    return folder / "app"


@pytest.fixture
def web(fetched):
    return project(fetched, start="crates/web")


@needs_cargo
@pytest.mark.parametrize(
    ("name", "folder", "prefix"),
    [
        ("dice", "dice-0.8.5", "dice/"),
        ("old_dice", "dice-0.7.3", "dice/"),
        ("dice@0.7", "dice-0.7.3", "dice/"),
        ("seed@2", "seed-2.0.0", "seed/"),
        ("text_wrap", "text-wrap-1.1.0", "text_wrap/"),
        ("text-wrap", "text-wrap-1.1.0", "text_wrap/"),
        ("md5", "md-5-0.10.0", "md5/"),
        ("saw", "crates/saw", "saw/"),
    ],
)
def test_a_crate_is_found_as_the_member_uses_it(web, name, folder, prefix):
    found = finding.named(web, name)
    (tree,) = found.parts
    assert tree.folder.startswith(web.home) and tree.folder.endswith(f"/{folder}") and tree.prefix == prefix
    assert finding.named(web, finding.spelling(web, found.dependency)).parts == found.parts


@needs_cargo
def test_each_member_has_its_own_version(fetched, web):
    cli = project(fetched, start="crates/cli")
    assert version(cli, "dice") == "0.7.3" and "dice@0.8.5" in finding.named(cli, "dice").remark
    assert finding.imported(web, "old_dice::Die").dependency.version == "0.7.3"
    with pytest.raises(Ambiguous, match=r"seed@1\.0\.0, seed@2\.0\.0"):
        finding.named(web, "seed")


@needs_cargo
def test_a_path_dependency_is_editable_and_a_member_is_no_dependency(fetched, web):
    assert finding.named(web, "near").folder == str(fetched.parent / "near")
    assert finding.imported(web, "cli::run") is None
    assert {name for name, _ in listed(web)} == {"dice", "text-wrap", "md-5", "saw", "near"}


@needs_cargo
def test_a_backtrace_leads_to_its_file_unless_it_is_of_another_version(fetched, web):
    for folder in ("/usr/local/cargo/registry/src/host-0123456789abcdef/", "C:\\.cargo\\registry\\src\\host\\", ""):
        found, file = finding.holding(web, f"{folder}dice-0.7.3/src/lib.rs")
        assert (found.dependency.version, file) == ("0.7.3", "dice/src/lib.rs")
    assert finding.holding(web, "/r/registry/src/h/md-5-0.10.0/src/lib.rs")[1] == "md5/src/lib.rs"
    assert "has 0.7.3, 0.8.5" in refusal(web, "/r/registry/src/h/dice-0.6.0/src/lib.rs", finding.holding)
    commit = git(fetched.parent / "tools", "rev-parse", "HEAD")[:7]
    path = "/ci/.cargo/git/checkouts/tools-0123456789abcdef/{}/crates/saw/src/lib.rs"
    assert finding.holding(web, path.format(commit))[1] == "saw/src/lib.rs"
    assert commit in refusal(web, path.format("0000000"), finding.holding)
    assert finding.holding(web, "crates/web/src/lib.rs") is None


@needs_cargo
def test_vendored_crates_answer_and_the_others_say_how_to_get_them(fetched, tmp_path):
    shutil.copytree(fetched, tmp_path / "app")
    app = project(tmp_path / "app", start="crates/web")
    assert "dice 0.8.5 is not downloaded. Run `cargo fetch`." in refusal(app, "dice")
    write(tmp_path, {"home/.cargo/registry/cache/host-0/dice-0.8.5.crate": "another registry's"})
    assert "not unpacked" in refusal(app, "dice")
    write(tmp_path, {"home/.cargo/registry/src/host-0/dice-0.8.5/Cargo.toml": package("dice", release="0.8.5")})
    assert refusal(app, "dice")
    cargo(fetched, "vendor", "--respect-source-config", str(tmp_path / "app/vendor"))
    assert finding.named(app, "dice").parts[0].folder == f"{app.root}/vendor/dice"
    assert finding.named(app, "old_dice").parts[0].folder == f"{app.root}/vendor/dice-0.7.3"
    assert finding.holding(app, "/build/vendor/dice/src/lib.rs")[0].dependency.version == "0.8.5"
    write(app.root, {"crates/web/Cargo.toml": package("web", '[dependencies]\ndice = "0.9"')})
    assert "Cargo.lock is behind Cargo.toml" in refusal(app, "dice")


def test_a_manifest_cannot_lead_to_a_folder_that_is_no_crate(tmp_path):
    def locked(name, release):
        return f'[[package]]\nname = "{name}"\nversion = "{release}"\nsource = "registry+https://example.invalid"\n'

    write(tmp_path, {"home/private/a.rs": "", "home/.cargo/registry/src/host/far-1/a.rs": ""})
    sources = "".join(
        f'[source.{name}]\nreplace-with = "{name}2"\n[source.{name}2]\ndirectory = "{directory}"\n'
        for name, directory in (("a", "../home"), ("b", "."))
    )
    files = {
        "Cargo.toml": package("app", '[dependencies]\nnear = { path = "../home/private" }\nodd = 3\n[workspace]'),
        "Cargo.lock": locked("private", "1.0.0") + locked("far", "1/../../../../../private") + locked("own", "1.0.0"),
        ".cargo/config.toml": sources,
        "own/Cargo.toml": package("own", release="1.0.0"),
        "own/.cargo-checksum.json": "{}",
    }
    app = project(tmp_path / "app", files)
    Path(app.root, "vendor").symlink_to(tmp_path / "home")
    assert "not downloaded" in refusal(app, "private")
    assert "not valid" in refusal(app, "far")
    assert "was not found" in refusal(app, "near")
    assert isinstance(finding.named(app, "own"), Editable)  # So the repository's own rules hold for it.


@needs_semver
def test_debians_crates_answer_where_they_replace_the_registry(tmp_path):
    app = project(tmp_path / "app", {"Cargo.toml": package("app", '[dependencies]\nsemver = "1"')})
    assert "There is no Cargo.lock" in refusal(app, "semver")
    config = f'[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "{DEBIAN}"\n'
    write(app.root, {".cargo/config.toml": config})
    found = finding.named(app, "semver")
    assert found.parts[0].folder == f"{DEBIAN}/semver-{found.dependency.version}" and "Debian" in found.remark


def test_the_standard_library_is_that_of_the_projects_toolchain(tmp_path):
    for channel, release in (("stable", "1.80.0 (aaaaaaaaa"), ("1.75.0", "1.75.0 (bbbbbbbbb")):
        manifest = f'[pkg.rustc]\nversion = "{release} 2024-01-01)"\n'
        files = {"multirust-channel-manifest.toml": manifest, "src/rust/library/core/src/option.rs": ""}
        write(tmp_path / f"home/.rustup/toolchains/{channel}-x86_64-unknown-linux-gnu/lib/rustlib", files)
    write(tmp_path, {"home/.rustup/settings.toml": 'default_toolchain = "stable-x86_64-unknown-linux-gnu"'})
    app = project(tmp_path / "app", {"Cargo.toml": package("app")})
    assert version(app, "core") == "1.80.0"
    write(app.root, {"rust-toolchain.toml": '[toolchain]\nchannel = "1.75.0"\n'})
    assert finding.imported(app, "core::option::Option").dependency.version == "1.75.0"
    assert finding.holding(app, f"/rustc/{'b' * 40}/library/core/src/option.rs")[1] == "core/src/option.rs"
    assert "another build" in refusal(app, f"/rustc/{'a' * 40}/library/core/src/option.rs", finding.holding)
    assert "rustup component add rust-src" in refusal(app, "alloc")


@pytest.mark.parametrize(
    ("requirement", "met", "unmet"),
    [
        ("1.2", "1.9.0", "2.0.0"),
        ("1.2", "1.2.0", "1.1.9"),
        ("0.2.3", "0.2.9", "0.3.0"),
        ("0.0.3", "0.0.3", "0.0.4"),
        ("~1.2.3", "1.2.9", "1.3.0"),
        ("1.2.*", "1.2.7", "1.3.0"),
        ("=1.0.0-rc.1", "1.0.0-rc.1", "1.0.1"),
        (">1, <=3.1", "3.1.5", "1.5.0"),
    ],
)
def test_requirements_are_read_as_cargo_reads_them(requirement, met, unmet):
    assert meets(met, requirement) and not meets(unmet, requirement)
