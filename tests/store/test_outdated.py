"""An index of the first release holds text that may be secret. A new host deletes that, used or not."""

import json
import shutil
from pathlib import Path

import pytest
from harness import contents_under, files_under, until
from stored import Host, manifest_of, new_repository

from satori.index.outdated import strip_outdated_indexes
from satori.store.disk import Pin
from satori.store.generations import Generations

FIXTURE = Path(__file__).parent / "fixtures/format-1"
EXPECTED = json.loads((FIXTURE / "expected.json").read_text())
WORDS = (b"automobil", b"Ledger")  # Of its text, its terms and its symbols.


def holders(folder):
    return [path for path, content in contents_under(folder).items() if any(word in content for word in WORDS)]


@pytest.fixture
def old(tmp_path, workers):
    """Returns a host, a repository, and the folder of its old index."""
    root = new_repository(tmp_path / "sample", EXPECTED["source"])
    host = Host({"SATORI_EMBEDDING_MODEL": str(FIXTURE / "model")}, workers)
    folder = shutil.copytree(FIXTURE / "index", host.folder(root))
    label = (folder / "index.json").read_text()
    (folder / "index.json").write_text(label.replace("ROOT", str(root)).replace("MODEL", host.vector_config.model))
    assert holders(folder)
    yield host, root, folder
    host.stop()


def test_the_text_goes_and_the_vectors_serve_the_rebuild(old, redone):
    host, root, folder = old
    strip_outdated_indexes()
    assert holders(folder) == []
    (entry,) = host.call(root, "list_codebases")["codebases"]
    assert entry["state"] == "ready" and entry["files"] == len(EXPECTED["source"])
    assert host.answers(root) == EXPECTED["observed"]["best"]
    assert host.manage(root, "sync")["warnings"] == [] and redone.embedded == []


def test_one_that_is_being_read_is_left_for_the_next_time(old):
    _, _, folder = old
    pin = Pin(Generations(folder).folder_of(manifest_of(folder).segments[0]))
    before = holders(folder)
    strip_outdated_indexes()
    assert holders(folder) == before
    pin.release()
    strip_outdated_indexes()
    assert holders(folder) == []


def test_a_rebuild_keeps_no_old_generation_as_its_spare(old):
    host, root, folder = old
    for name in EXPECTED["source"]:
        (root / name).unlink()
    (root / "large.py").write_text("".join(f"def f{n}():\n    return {n}\n" for n in range(3000)))
    host.search(root, "f1")
    extractions = {manifest.extraction for manifest in Generations(folder).manifests()[0]}
    assert EXPECTED["extraction"] not in extractions
    until(lambda: host.tick() or not holders(folder))


def test_a_new_host_does_it_unasked(own_world):
    folder = shutil.copytree(FIXTURE / "index", own_world.state / "repos/0123456789abcdef-01234567")
    shutil.copytree(FIXTURE / "index", folder / "notes")
    own_world.run("list")
    until(lambda: all(path.name != "text.bin" for path in files_under(folder)))
