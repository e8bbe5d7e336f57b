"""Indexes that other versions wrote. fixtures/make.py keeps one of each format."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest
from harness import write
from stored import QUERIES, Host, contents, fresh_contents, identities, load, manifest_of, new_repository, observed
from xxhash import xxh3_64_hexdigest

from satori.extract.facts import EXTRACTION_VERSION
from satori.store.manifest import FORMAT, Part, encode

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_an_index_of_each_format_is_opened_or_migrated_unasked(host, redone, tmp_path, request, number):
    fixture = FIXTURES / f"format-{number}"
    expected = json.loads((fixture / "expected.json").read_text())
    root = new_repository(tmp_path / "sample", expected["source"])
    host = Host({"SATORI_EMBEDDING_MODEL": str(fixture / "model")}, host.workers)
    request.addfinalizer(host.stop)
    folder = shutil.copytree(fixture / "index", host.folder(root))
    label = (folder / "index.json").read_text()
    (folder / "index.json").write_text(label.replace("ROOT", str(root)).replace("MODEL", host.vector_config.model))

    assert host.answers(root) == expected["observed"]["best"]
    status = host.manage(root, "sync")
    assert status["warnings"] == [] and status["generation"] >= expected["generation"]
    assert observed(host, root) == expected["observed"]
    if expected["extraction"] == EXTRACTION_VERSION:
        assert (redone.parsed, redone.embedded) == ([], [])
    assert contents(load(folder)) == fresh_contents(host, root)  # If not, EXTRACTION_VERSION should have gone up.

    # Its table in LanceDB can still be read, and it takes edits.
    host.stop()
    redone.clear()
    (folder / "segments" / manifest_of(folder).segments[0].id / "codes.bin").unlink()
    write(root, {"f.py": "def later(): pass\n"})
    host.manage(root, "sync")
    assert host.answers(root) == expected["observed"]["best"]
    assert (redone.parsed, len(redone.embedded)) == (["f.py"], 1)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("number", [FORMAT + 1, FORMAT + 2, 99])
def test_a_newer_format_is_refused_untouched(host, sample, loaded, number):
    if loaded:
        host.search(sample, "fly")
    folder, body = host.folder(sample), '{"something":"else"}'
    digest = xxh3_64_hexdigest(body.encode(), number)
    write(folder, {"CURRENT": f'{{"format":{number},"digest":"{digest}","manifest":{body}}}', "segments/new/x": "?"})
    before = identities(folder)
    write(sample, {"f.py": "def later(): pass\n"})
    replies = [host.manage(sample, action) for action in ("status", "sync", "repair", "reindex", "create")]
    for reply in (host.search(sample, "fly"), *replies):
        assert reply["status"] == "failed" and "Upgrade Satori" in reply["message"], reply
    host.stop()
    assert identities(folder) == before
    assert host.manage(sample, "clear")["status"] == "ok" and host.answers(sample) == QUERIES


def test_facts_of_an_older_extraction_are_rebuilt_with_their_vectors(host, sample, redone):
    folder, fresh = host.folder(sample), fresh_contents(host, sample)
    old = msgspec.structs.replace(manifest_of(folder), extraction=EXTRACTION_VERSION - 1)
    write(folder, {"CURRENT": encode(old), "PREVIOUS": encode(old)})
    redone.clear()
    assert host.answers(sample) == QUERIES
    assert host.manage(sample, "sync")["warnings"] == []
    assert (redone.parsed, redone.embedded) == (sorted(fresh), [])
    new = manifest_of(folder)
    assert new.extraction == EXTRACTION_VERSION and new.generation > old.generation
    assert new.segments[0].names(Part.STORE) and contents(load(folder)) == fresh
