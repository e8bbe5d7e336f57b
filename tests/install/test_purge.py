import os
from pathlib import Path

import pytest
from harness import write
from wheels import CHECKOUT

from satori.core.errors import SatoriError
from satori.install.purge import purge
from satori.install.venvs.lifecycle import ensure
from satori.launcher.state import log_path, own_build, state_root
from satori.notes.trust import record_trust
from satori.store.vector_stores import claims
from satori.store.vector_stores.lance.store import LanceStore
from satori.store.vector_stores.protocol import StoreFailed

THE_USERS = {
    "notes/decision.md": "kept",
    "bin/deploy": "",
    "logs/app.log": "",
    "models/mine/model.safetensors": "",
    "models/minishlab--potion-code-16M-v2/config.json": "put here by hand",
    "repos/project/main.py": "",
    "roots/square.py": "",
    "run/app.pid": "",
    "runtimes/node-22/bin/node": "",
}


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


@pytest.fixture
def used(host, repository):
    """Make a state root that Satori has been installed in and has indexed with."""
    ensure(str(CHECKOUT), (), print, False)
    client = host.client(repository({"a.py": "def f():\n    pass\n"}), SATORI_MEMORY="1")
    assert client.call("manage_index", action="create")["status"] == "ok"
    assert client.call("work_lease", action="acquire", scope="a.py", holder="me")["granted"]
    record_trust("0" * 16, trusted=True)
    host.close()
    own_build()
    Path(log_path()).touch()
    made = {"models/a--b/satori-model.json": "{}", "models/a--b.failed": "", "models/.a--b.lock": ""}
    return write(Path(state_root()), made | {"config.toml": '[reranker]\nprovider = "lateon"\n'})


def test_nothing_is_left_and_the_checkout_is_not_followed(used):
    before = files(used)
    assert purge(print, dry_run=True) and files(used) == before
    assert purge(print, dry_run=False) and not used.exists() and (CHECKOUT / "satori/__init__.py").exists()
    assert not purge(print, dry_run=False) and not used.exists()


def test_only_what_satori_made_goes(used, tmp_path):
    theirs = THE_USERS | {"config.toml": 'title = "My site"\n'}
    write(used, theirs)
    os.symlink(write(tmp_path / "outside", {"file": ""}), used / "repos" / f"{'0' * 16}-{'0' * 8}")
    said = []
    purge(said.append, dry_run=False)
    assert files(used) == set(theirs) and (tmp_path / "outside/file").exists()
    assert said[-1].startswith(f"Left in {used}: bin, config.toml")


def test_tables_outside_the_state_root_are_dropped_or_remembered(tmp_path, monkeypatch):
    place = claims.StoreAddress("lancedb", str(tmp_path / "tables"))
    for folder in (tmp_path / "draft", state_root()):
        os.mkdir(folder)
    name = claims.claim(place, tmp_path / "draft")
    write(tmp_path / "tables", {f"{name}.lance/data/0.lance": "", "theirs.lance/data/0.lance": ""})

    def refuse(*_):
        raise StoreFailed("It is away.")

    with monkeypatch.context() as patched, pytest.raises(SatoriError, match=f"{name}. It is away. Then run this again"):
        patched.setattr(LanceStore, "drop", refuse)
        purge(print, dry_run=False)
    assert purge(print, dry_run=False) and not os.path.exists(state_root())
    assert os.listdir(tmp_path / "tables") == ["theirs.lance"]
