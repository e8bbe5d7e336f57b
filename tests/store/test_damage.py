"""Damage to each file that a real index is found to hold."""

import json
import os
import shutil

import pytest
from harness import codes, ids, write
from stored import (
    EDIT,
    FILES,
    QUERIES,
    Backup,
    case,
    contents,
    delete,
    empty,
    files_in,
    flip,
    fresh_contents,
    halve,
    identities,
    index_of,
    leftovers,
    load,
    make_sample,
    manifest_of,
)

from satori.store.generations import Generations
from satori.store.manifest import Damaged, Part, decode

LIVE = sorted({*FILES, *EDIT} - {"c.py"})


def part_of(name):
    """Fails for a kind of file that belongs to no part, which nothing would verify."""
    (part,) = (part for part in Part if name.startswith(part.value))
    return part


def sealed_files(folder):
    """Each one's name in the index, its segment's position and its part."""
    positions = {info.id: at for at, info in enumerate(manifest_of(folder).segments)}
    for name in files_in(folder / "segments"):
        segment, _, inner = name.partition("/")
        if not name.endswith(".lock"):
            yield f"segments/{name}", positions[segment], part_of(inner)


def reported(status):
    return " ".join(warning["message"] for warning in status["warnings"] if warning["code"] == "INDEX_DAMAGED")


def assert_whole(host, root, fresh):
    folder = host.folder(root)
    assert host.answers(root) == QUERIES
    assert contents(load(folder)) == fresh and manifest_of(folder).segments[0].names(Part.STORE)
    assert host.manage(root, "status")["warnings"] == []


def assert_only_that_was_rebuilt(folder, files, before, at, part, redone):
    lost = {name for name, *place in files if place == [at, part] or (part is Part.FACTS and place[0] == at)}
    if (at, part) != (0, Part.FACTS):
        assert {before[name] for name, *_ in files if name not in lost} <= {*identities(folder).values()}
    assert redone.parsed == ([LIVE, sorted(EDIT), []][at] if part is Part.FACTS else [])
    assert len(redone.embedded) == (len(EDIT) if (at, part) == (1, Part.CODES) else 0)  # A delta has just one copy.


@pytest.mark.parametrize("damage", [flip, halve, empty, delete])
def test_a_new_host_mends_each_sealed_file(host, sample, redone, tmp_path, damage):
    folder, fresh = host.folder(sample), fresh_contents(host, sample)
    backup, files = Backup(folder, tmp_path / "backup"), list(sealed_files(folder))
    assert {part for _, at, part in files if at == 0} == set(Part)
    for name, at, part in files:
        host.stop()
        backup.restore()
        if damage is not delete and not (folder / name).stat().st_size:
            continue
        with case(f"{name} of segment {at}"):
            before = identities(folder)
            damage(folder / name)
            redone.clear()
            assert ids(host.search(sample, 'must:"feed(hound)"')) == ["b.py::stroll"]
            assert name in reported(host.manage(sample, "status"))
            host.manage(sample, "sync")
            assert_whole(host, sample, fresh)
            assert_only_that_was_rebuilt(folder, files, before, at, part, redone)


def test_repair_mends_each_sealed_file_under_a_running_host_or_asks_for_a_reindex(host, sample, redone, tmp_path):
    folder, fresh = host.folder(sample), fresh_contents(host, sample)
    backup, files = Backup(folder, tmp_path / "backup"), list(sealed_files(folder))
    for name, at, part in files:
        if at == 2:
            continue
        host.stop()
        backup.restore()
        with case(f"{name} of segment {at}"):
            host.search(sample, "fly")
            before = identities(folder)
            flip(folder / name)
            redone.clear()
            reply = host.manage(sample, "repair")
            if (at, part) == (0, Part.FACTS):
                assert reply["status"] == "requires_reindex" and name in reply["message"] and not redone.parsed
                reply = host.manage(sample, reply["recommendedNextAction"]["args"]["action"])
            assert (reply["status"], reply["state"]) == ("ok", "ready") and name in reported(reply)
            assert_whole(host, sample, fresh)
            assert_only_that_was_rebuilt(folder, files, before, at, part, redone)


@pytest.mark.parametrize("damage", [flip, halve, empty, delete])
def test_a_new_host_needs_none_of_the_other_files(host, sample, redone, tmp_path, damage):
    folder, fresh = host.folder(sample), fresh_contents(host, sample)
    backup, sealed = Backup(folder, tmp_path / "backup"), {name for name, *_ in sealed_files(folder)}
    number, base = manifest_of(folder).generation, [name for name, at, _ in sealed_files(folder) if at == 0]
    for name in sorted({*files_in(folder)} - sealed):
        host.stop()
        backup.restore()
        if damage is not delete and not (folder / name).stat().st_size:
            continue
        with case(name):
            before = identities(folder)
            damage(folder / name)
            redone.clear()
            assert host.answers(sample) == QUERIES
            status = host.manage(sample, "sync")
            # A missing PREVIOUS is what a kill leaves, and the others say nothing of the index's contents.
            if name == "CURRENT" or (name == "PREVIOUS" and damage is not delete):
                assert name in reported(status)
            assert status["generation"] >= number and not redone.parsed and not redone.embedded
            assert [each["root"] for each in host.call(sample, "list_codebases")["codebases"]] == [str(sample)]
            assert_whole(host, sample, fresh)
            assert {before[name] for name in base} <= {*identities(folder).values()}


def test_each_flipped_bit_and_each_cut_of_current_is_noticed(host, sample):
    path = host.folder(sample) / "CURRENT"
    whole = path.read_bytes()
    for at in range(len(whole)):
        flipped = (whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :] for bit in range(8))
        for data in (whole[:at], *flipped):
            with case(f"byte {at}: {data[max(0, at - 20) : at + 20]}"), pytest.raises(Damaged):
                decode(data, path)
        path.write_bytes(data)
        previous, damage = Generations(path.parent).read()
        assert previous and damage == ["CURRENT"]


@pytest.mark.parametrize(
    ("patterns", "parsed", "embedded"),
    [
        (["CURRENT", "PREVIOUS"], True, True),
        (["segments/*/codes.bin", "segments/*/lance/*/data/*"], False, True),
        (["segments/*/names.arrow", "segments/*/lance/*/data/*"], False, False),
        (["CURRENT", "segments/*/names.arrow"], False, False),
        (["segments/*/files.arrow"], True, False),
        (["**/*"], True, True),
    ],
)
def test_several_files_at_once(host, sample, redone, patterns, parsed, embedded):
    folder, fresh = host.folder(sample), fresh_contents(host, sample)
    for path in [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]:
        halve(path)
    redone.clear()
    assert reported(host.manage(sample, "sync"))
    assert_whole(host, sample, fresh)
    assert (bool(redone.parsed), bool(redone.embedded)) == (parsed, embedded)
    assert leftovers(folder) == []


@pytest.mark.parametrize("loaded", [False, True])
def test_repair_does_nothing_to_a_healthy_index(host, sample, redone, loaded):
    if loaded:
        host.search(sample, "fly")
    before, number = identities(host.folder(sample)), manifest_of(host.folder(sample)).generation
    redone.clear()
    reply = host.manage(sample, "repair")
    assert (reply["status"], reply["generation"], reply["warnings"]) == ("ok", number, [])
    assert identities(host.folder(sample)) == before and not redone.parsed and not redone.embedded


def test_another_repository_is_unaffected(host, sample, tmp_path):
    other = make_sample(host, tmp_path / "other")
    before = identities(host.folder(other))
    for name in files_in(host.folder(sample)):
        halve(host.folder(sample) / name)
    assert host.answers(other) == host.answers(sample) == QUERIES
    assert host.manage(other, "status")["warnings"] == [] and identities(host.folder(other)) == before


def test_damage_since_loading_is_not_sealed_into_a_merger(host, sample):
    host.search(sample, "fly")
    folder = host.folder(sample)
    flip(folder / "segments" / manifest_of(folder).segments[0].id / "text.bin")
    write(sample, {"many.py": "".join(f"def f{n}(): pass\n" for n in range(1100))})
    assert "text.bin" in reported(host.manage(sample, "sync"))
    assert contents(load(folder)) == fresh_contents(host, sample)


def test_a_real_host_names_a_file_that_was_cut_while_none_ran(own_world):
    root = own_world.repository(FILES)
    client = own_world.client(root)
    client.call("manage_index", action="create")
    own_world.run("terminate")
    halve(next(index_of(own_world.state, root).rglob("*.idx")))
    assert ids(client.search("automobile")) == ["a.py::fly"]
    assert ".idx" in reported(client.call("manage_index", action="status"))
    assert load(index_of(own_world.state, root))


def test_a_manifest_damaged_under_a_running_host_is_written_again(host, sample):
    host.search(sample, "fly")
    os.truncate(host.folder(sample) / "CURRENT", 1)
    assert host.answers(sample) == QUERIES
    assert "CURRENT" in reported(host.manage(sample, "status")) and load(host.folder(sample))


def test_a_label_damaged_under_a_running_host_is_written_again(host, sample):
    host.search(sample, "fly")
    os.truncate(host.folder(sample) / "index.json", 10)
    host.manage(sample, "repair")
    assert [entry["root"] for entry in host.call(sample, "list_codebases")["codebases"]] == [str(sample)]


@pytest.mark.parametrize("part", [".", "segments"])
def test_an_index_deleted_under_the_host_comes_back(host, sample, part):
    host.search(sample, "fly")
    shutil.rmtree(host.folder(sample) / part)
    write(sample, {"c.py": "def fly_too(): pass\n"})
    assert ids(host.search(sample, "fly")) == ["a.py::fly", "c.py::fly_too"]
    assert set(codes(host.manage(sample, "sync"))) <= {"INDEX_DAMAGED"}
    assert contents(load(host.folder(sample))) == fresh_contents(host, sample)
    assert json.loads((host.folder(sample) / "index.json").read_text())["root"] == str(sample)
