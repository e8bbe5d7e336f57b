"""Tests which code the launcher runs. These wheels are too small to search, so the trial is left to test_upgrade.py."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from base64 import b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from forks import fork
from harness import TIMEOUT, write
from wheels import CHECKOUT, copy_checkout, small_wheel

from satori import __version__
from satori.core.errors import SatoriError
from satori.install.trial import Trial
from satori.install.venvs import lifecycle, sources, uv
from satori.install.venvs.lifecycle import remove
from satori.install.venvs.record import current, launcher_path
from satori.launcher import build
from satori.launcher.state import socket_path, state_root


@pytest.fixture(autouse=True)
def said(monkeypatch):
    monkeypatch.setattr(lifecycle, "try_out", lambda *_: Trial("", [], 0, {}))
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_")) or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    for name in ("PIP_NO_INDEX", "UV_NO_CONFIG"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("UV_DEFAULT_INDEX", Path(state_root(), "no index").as_uri())
    return []


@pytest.fixture
def ensure(said):
    return lambda source=None, extras=(), dry_run=False: lifecycle.ensure(
        source and str(source), extras, said.append, dry_run
    )


@pytest.fixture
def upgrade(said):
    return lambda source=None: lifecycle.upgrade(source and str(source), said.append)


@pytest.fixture
def run_as(monkeypatch, tmp_path_factory):
    """Make a wheel the running copy."""

    def run_as(wheel):
        code = sources.fetch(str(wheel), tmp_path_factory.mktemp("running"))
        origin = json.dumps({"url": wheel.as_uri()})
        next(code.package.parent.glob("*.dist-info")).joinpath("direct_url.json").write_text(origin)
        monkeypatch.setattr(sources, "PACKAGE", str(code.package))

    return run_as


def launched(*words):
    done = subprocess.run([launcher_path(), *words], capture_output=True, text=True, timeout=TIMEOUT)
    return (done.stdout or done.stderr).strip()


def everything():
    files = (path for path in Path(state_root()).rglob("*") if not path.is_dir())
    return {path: (status.st_ino, status.st_mtime_ns) for path in files if (status := path.lstat())}


def test_install_follows_the_running_copy_but_never_undoes_an_upgrade(ensure, upgrade, run_as, tmp_path, said):
    run_as(small_wheel(tmp_path / "a", "1.0"))
    assert ensure(dry_run=True) and not os.path.exists(state_root())
    (socket := Path(socket_path("1.0", sources.running_code().build))).touch()
    assert ensure() and launched() == "1.0"
    assert not socket.exists()  # So the host that the installing environment started leaves.
    before = everything()
    assert not ensure() and everything() == before

    upgrade(small_wheel(tmp_path / "b", "1.0", "print('rebuilt')"))
    assert not ensure() and launched() == "1.0\nrebuilt"
    upgrade(small_wheel(tmp_path, "2.0"))
    assert not ensure() and launched() == "2.0" and said[-1].startswith("Keeping Satori 2.0")
    run_as(small_wheel(tmp_path, "3.0"))
    assert ensure() and launched() == "3.0"
    run_as(small_wheel(tmp_path, "2.5"))
    upgrade()
    assert launched() == "3.0" and "up to date" in said[-1]


def test_upgrade_takes_what_is_now_where_this_copy_came_from(ensure, upgrade, run_as, tmp_path):
    with pytest.raises(SatoriError, match="Run `satori install`"):
        upgrade()
    run_as(wheel := small_wheel(tmp_path, "1.0"))
    ensure()
    small_wheel(tmp_path, "1.0", "print('rebuilt')")
    upgrade()
    assert launched() == "1.0\nrebuilt"
    wheel.unlink()
    with pytest.raises(SatoriError, match=r"is gone\. Give `--from`"):
        upgrade()


def upgrade_until(step, source):
    """Upgrade, and kill this process just before the change to the disk that has this number."""
    steps = itertools.count()

    def watch(event, arguments):
        changes = event in ("os.mkdir", "os.link", "os.symlink", "os.rename", "os.remove", "os.rmdir")
        if (changes or (event == "open" and arguments[2] & os.O_CREAT)) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    lifecycle.upgrade(str(source), lambda _: None)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_an_upgrade_can_be_killed_at_any_step(ensure, upgrade, run_as, tmp_path):
    run_as(small_wheel(tmp_path, "1.0"))
    ensure()
    shutil.copytree(state_root(), saved := tmp_path / "saved", symlinks=True)
    wheel, seen = small_wheel(tmp_path, "2.0"), []
    for step in itertools.count(0, 1 if os.environ.get("EVERY_STEP") else 17):
        if not (status := os.waitpid(fork([0, 1], upgrade_until, step, wheel), 0)[1]):
            break
        assert os.waitstatus_to_exitcode(status) == -signal.SIGKILL
        seen.append(launched())
        upgrade(wheel)
        left = [path.name[:3] for path in [*launcher_path().parent.iterdir(), *current().folder.parent.iterdir()]]
        assert launched() == "2.0" and sorted(left) in (["1.0", "2.0", "sat"], ["2.0", "sat"])
        shutil.rmtree(state_root())
        shutil.copytree(saved, state_root(), symlinks=True)
    assert seen == sorted(seen) and {"1.0"} <= set(seen) <= {"1.0", "2.0"} and len(seen) > 3


DAMAGE = {
    "no launcher": lambda it: launcher_path().unlink(),
    "an empty launcher": lambda it: launcher_path().write_text(""),
    "a launcher that cannot be run": lambda it: launcher_path().chmod(0o600),
    "no python": lambda it: it.python.unlink(),
    "changed code": lambda it: (it.package / "__main__.py").write_text("print(0)"),
    "a lost dependency": lambda it: shutil.rmtree(it.site / "xxhash"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_chosen_venv_is_mended_and_stays_the_chosen_one(ensure, run_as, tmp_path, damage):
    run_as(small_wheel(tmp_path, "2.0"))
    ensure(wheel := small_wheel(tmp_path, "1.0"))
    DAMAGE[damage](current())
    if damage != "changed code":
        wheel.unlink()
    before = everything()
    assert ensure(dry_run=True) and everything() == before
    assert ensure() and launched() == "1.0" and not ensure()
    assert (current().site / "xxhash").is_dir()


def test_the_launcher_says_when_its_python_is_gone(ensure, tmp_path):
    ensure(small_wheel(tmp_path, "1.0"))
    (python := current().python).unlink()
    python.symlink_to(tmp_path / "python3.10")
    assert "removed or upgraded" in launched() and "Run `satori install`" in launched()


def test_a_checkout_runs_live_and_its_own_environment_is_not_copied(ensure):
    assert ensure(CHECKOUT) and not ensure() and not ensure(CHECKOUT)
    assert current().checkout == str(CHECKOUT.resolve())
    assert os.listdir(current().site) == ["satori-runtime.pth"]
    assert launched("-v") == f"satori {__version__}"


def test_another_checkout_gets_dependencies_and_shows_its_edits(ensure, upgrade, tmp_path, said):
    project = '[project]\nname = "Satori_Codemap"\ndependencies = ["idna"]\n'
    files = {"__init__.py": '__version__ = "1.0"', "__main__.py": "", "launcher/__init__.py": ""}
    write(write(tmp_path, {"pyproject.toml": project}) / "satori", files)
    ensure(tmp_path)
    write(tmp_path, {"satori/__main__.py": "import idna, xxhash; print('edited')"})
    assert "No module named 'xxhash'" in launched()
    write(tmp_path, {"pyproject.toml": project.replace('"]', '", "xxhash"]')})
    upgrade()
    assert launched() == "edited" and current().checkout
    shutil.rmtree(tmp_path / "satori")
    assert f"{tmp_path}/satori/__init__.py is gone" in launched()


def test_an_extra_that_is_lacking_is_installed_and_kept_by_upgrades(ensure, upgrade, tmp_path, monkeypatch):
    with_extra = partial(small_wheel, tmp_path, main="import far", requires=['far-store>=1; extra == "milvus"'])
    ensure(with_extra("1.0"))
    assert "No module named 'far'" in subprocess.run([launcher_path()], capture_output=True, text=True).stderr
    for name in ("PIP_FIND_LINKS", "UV_FIND_LINKS"):
        monkeypatch.setenv(name, str(small_wheel(tmp_path / "links", "1.0", name="far-store", package="far").parent))
    assert ensure(extras=["milvus"])
    shutil.rmtree(tmp_path / "links")
    upgrade(with_extra("2.0"))
    assert subprocess.run([launcher_path()], capture_output=True).returncode == 0 and current().extras == ("milvus",)


def test_the_reranker_is_added_on_request_kept_by_upgrades_and_can_be_given_up(ensure, upgrade, tmp_path, monkeypatch):
    with_extra = partial(small_wheel, tmp_path, main="import far", requires=['onnxruntime>=99; extra == "reranker"'])
    ensure(with_extra("1.0"))
    with pytest.raises(SatoriError, match="`satori install --reranker none` does without it"):
        ensure(extras=["reranker"])
    assert current().extras == ()
    links = small_wheel(tmp_path / "links", "99", name="onnxruntime", package="far").parent
    for name in ("PIP_FIND_LINKS", "UV_FIND_LINKS"):
        monkeypatch.setenv(name, str(links))
    assert ensure(extras=["reranker"])
    shutil.rmtree(links)
    upgrade(with_extra("2.0"))
    assert subprocess.run([launcher_path()], capture_output=True).returncode == 0 and current().extras == ("reranker",)
    ensure(small_wheel(tmp_path, "3.0", requires=['onnxruntime>=100; extra == "reranker"']))
    assert (current().version, current().extras) == ("3.0", ())


def test_an_extra_at_hand_comes_along_while_another_is_downloaded(ensure, tmp_path, monkeypatch):
    for name in ("PIP_FIND_LINKS", "UV_FIND_LINKS"):
        monkeypatch.setenv(name, str(small_wheel(tmp_path / "links", "1.0", name="far-store", package="far").parent))
    requires = ['tomlkit; extra == "reranker"', 'far-store; extra == "milvus"']
    ensure(small_wheel(tmp_path, "1.0", main="import far, tomlkit", requires=requires), extras=["milvus"])
    assert subprocess.run([launcher_path()], capture_output=True).returncode == 0


@pytest.fixture
def server(tmp_path):
    """Serve a folder over HTTP, and note each request's path and credentials."""
    served = SimpleNamespace(folder=tmp_path / "served", paths=set(), credentials=set())

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            served.paths.add(self.path)
            served.credentials.add(self.headers["Authorization"])

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=served.folder)) as http:
        threading.Thread(target=http.serve_forever, args=(0.02,)).start()
        served.place = f"127.0.0.1:{http.server_port}"
        yield served
        http.shutdown()


def files_holding(secret):
    files = [path for path in Path.home().rglob("*") if path.is_file() and not path.is_symlink()]
    return [path for path in files if secret in path.read_bytes()]


@pytest.mark.parametrize("where", ["pip.conf", "variable", "uv.toml"])
def test_the_users_index_is_used_and_is_never_asked_for_satori(ensure, server, tmp_path, monkeypatch, where):
    for name in ("PIP_CONFIG_FILE", "PIP_NO_INDEX", "UV_NO_CONFIG", "UV_DEFAULT_INDEX"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "system"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user"))
    index = f"http://ann:zebra@{server.place}/simple"
    pips = index if where == "pip.conf" else f"http://{server.place}/overridden"
    write(tmp_path, {"user/pip/pip.conf": f"[global]\nfind-links = {tmp_path}/gone\n[install]\nindex_url = {pips}\n"})
    if where == "variable":
        monkeypatch.setenv("PIP_INDEX_URL", index)
    write(tmp_path, {"user/uv/uv.toml": f'index-url = "{index}"' if where == "uv.toml" else "# index-url = 1"})
    small_wheel(server.folder / "simple/far-store", "1.0", name="far-store", package="far")

    requires = ['far-store; extra == "milvus"', 'satori-codemap[reranker]; extra == "milvus"']
    ensure(small_wheel(tmp_path, "1.0", main="import far", requires=requires), extras=["milvus"])

    assert subprocess.run([launcher_path()], capture_output=True).returncode == 0
    assert {tuple(path.split("/")[1:3]) for path in server.paths} <= {("simple", "far-store"), ("simple", "xxhash")}
    assert f"Basic {b64encode(b'ann:zebra').decode()}" in server.credentials and not files_holding(b"zebra")


def test_the_index_gives_its_latest_under_the_distributions_name(ensure, upgrade, server, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://{server.place}/simple")
    small_wheel(server.folder / "simple/satori-codemap", "1.0")
    assert ensure("satori-codemap") and launched() == "1.0"
    small_wheel(server.folder / "simple/satori-codemap", "2.0")
    upgrade()
    assert launched() == "2.0" and all(path.startswith("/simple/satori-codemap/") for path in server.paths)


def test_a_venv_has_its_own_uv_to_upgrade_with(ensure, tmp_path):
    ensure(small_wheel(tmp_path, "1.0", main="import uv; print(uv.find_uv_bin())", requires=["uv"]))
    assert launched() == f"1.0\n{current().folder}/bin/uv"


def test_a_password_in_a_url_is_used_and_never_kept_or_shown(ensure, server, said):
    wheel, place = small_wheel(server.folder, "1.0"), server.place
    ensure(f"http://ann:zebra1@{place}/{wheel.name}?token=zebra2")
    with pytest.raises(SatoriError, match="could not be fetched") as refused:
        ensure(f"http://ann:zebra1@{place}/satori_codemap-2.0-py3-none-any.whl?token=zebra2")
    assert f"Basic {b64encode(b'ann:zebra1').decode()}" in server.credentials
    assert launched() == "1.0" and current().source == f"http://{place}/{wheel.name}"
    assert "zebra" not in f"{said}{refused.value}"
    assert not files_holding(b"zebra")


@pytest.mark.parametrize(
    ("given", "taken", "shown"),
    [
        (
            "https://u:p@example.invalid/a.git@v2",
            "git+https://u:p@example.invalid/a.git@v2",
            "git+https://example.invalid/a.git@v2",
        ),
        ("git+https://t@example.invalid/a#subdirectory=b", None, "git+https://example.invalid/a#subdirectory=b"),
        (
            "git@example.invalid:a/b.git",
            "git+ssh://git@example.invalid/a/b.git",
            "git+ssh://git@example.invalid/a/b.git",
        ),
        ("git+ssh://u:p@w@example.invalid/a", None, "git+ssh://example.invalid/a"),
        ("satori-codemap", None, "satori-codemap"),
    ],
)
def test_ways_to_spell_a_source(given, taken, shown):
    assert sources.parse(given) == (taken or given) and uv.without_credentials(taken or given) == shown


def test_what_is_not_satori_is_refused_and_the_venv_stays(ensure, tmp_path, monkeypatch):
    ensure(small_wheel(tmp_path, "1.0"))
    monkeypatch.chdir(write(tmp_path, {"cut.whl": "PK", "other/pyproject.toml": '[project]\nname = "satori"'}))
    before = everything()
    for source, why in {
        "satori": "does not exist",
        "--index-url=x": "does not exist",
        "cut.whl": "is no wheel",
        "other": "is a checkout of satori",
        ".": "is no checkout",
        "https://u:zebra/x@example.invalid/a": "%-encoded",
        "ftp://u:zebra@example.invalid/a": "no URL",
        small_wheel(tmp_path, "2.0", name="satori"): "is not satori-codemap",
        small_wheel(tmp_path, "2.1", python=">=4"): "needs Python >=4",
        small_wheel(tmp_path, "2.2", requires=["no good ="]): "cannot be read",
    }.items():
        with pytest.raises(SatoriError, match=why) as refused:
            ensure(source)
        assert "zebra" not in str(refused.value) and everything() == before


def test_a_newer_format_and_a_strangers_file_are_left_untouched(ensure, upgrade, tmp_path):
    wheel = small_wheel(tmp_path, "1.0")
    write(launcher_path().parent, {"satori": "#!/bin/sh\necho mine\n"})
    with pytest.raises(SatoriError, match="is not Satori's launcher"):
        ensure(wheel)
    remove()
    launcher_path().unlink()
    ensure(wheel)
    write(current().folder, {"runtime.json": '{"format": 2}'})
    before = everything()
    for action in (ensure, upgrade, remove):
        with pytest.raises(SatoriError, match="from a newer Satori"):
            action()
    assert everything() == before


def test_a_build_is_its_content_wherever_it_lies(tmp_path, monkeypatch):
    package = copy_checkout(tmp_path / "checkout") / "satori"
    same = build.running_build(str(tmp_path))
    monkeypatch.setattr(build, "PACKAGE", str(package))
    write(package, {"__pycache__/a.pyc": "", ".errors.py.swp": "", "errors.py~": ""})
    seen = [build.running_build(str(tmp_path))]
    for change in ({"launcher/state.py": "edited"}, {"search/added.py": ""}):
        write(package, change)
        seen.append(build.running_build(str(tmp_path)))
    assert seen[0] == same and len(set(seen)) == 3 and build.running_build(str(tmp_path)) == seen[-1]
