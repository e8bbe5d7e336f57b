"""What a generation holds on disk, and how long it stays there."""

import lancedb
import numpy as np
from harness import ids, write
from stored import FILES, contents, files_in, identities, leftovers, load, manifest_of, new_repository
from xxhash import xxh3_64_hexdigest

from satori.index.upkeep import MAX_DELTAS
from satori.store.manifest import Sealed


def test_every_file_of_a_segment_is_sealed(host, sample):
    for info in manifest_of(host.folder(sample)).segments:
        folder = host.folder(sample) / "segments" / info.id
        stored = {name: (folder / name).read_bytes() for name in files_in(folder) if not name.endswith(".lock")}
        assert info.files == {name: Sealed(len(data), xxh3_64_hexdigest(data)) for name, data in stored.items()}


def test_a_generation_is_neither_changed_nor_removed_under_a_reader(host, sample):
    folder = host.folder(sample)
    held = load(folder)
    before, files = contents(held), [identities(segment.folder) for segment in held.segments]
    write(sample, {"a.py": "def soar(): pass\n"})
    assert host.manage(sample, "reindex")["generation"] > held.number
    assert contents(held) == before and [identities(segment.folder) for segment in held.segments] == files
    assert leftovers(folder)
    del held
    host.manage(sample, "sync")
    assert leftovers(folder) == []


def test_lancedb_holds_one_vector_for_each_chunk_of_the_base_also_after_a_compaction(host, sample):
    write(sample, {"a.py": FILES["a.py"] + "".join(f"def f{n}(): dog\n" for n in range(1100))})
    status = host.manage(sample, "sync")
    (base,) = load(host.folder(sample)).segments
    table = lancedb.connect(base.folder / "lance").open_table("vectors").to_arrow()
    assert status["warnings"] == [] and status["chunks"] == len(table) > 1100
    assert table["key"].to_pylist() == base.vectors.keys.tolist()
    stored = np.array(table["vector"].to_pylist(), np.float32)
    assert np.allclose(base.vectors.codes * base.vectors.scales[:, None], stored, atol=0.005)
    assert np.allclose(np.linalg.norm(stored[:1100], axis=1), 1, atol=0.01)


def test_merged_deltas_keep_only_the_rows_in_use(host, tmp_path):
    root = new_repository(tmp_path / "repo")
    for n in range(25):
        write(root, {"c.py": f"def version_{n}(): dog\n"})
        assert ids(host.search(root, "version")) == [f"c.py::version_{n}"]
    host.manage(root, "sync")
    _, *deltas = load(host.folder(root)).segments
    assert len(deltas) <= 2 * MAX_DELTAS and all(len(delta.vectors.keys) == 1 for delta in deltas)
