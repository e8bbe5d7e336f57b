"""What only a large repository meets, with the thresholds lowered."""

import random
from contextlib import suppress

import numpy as np
import psutil
import pytest
from harness import codes, ids, until, write
from tiny_model import WORDS

from satori.index import building
from satori.index.writer import Writer
from satori.search.retrieval.bm25 import Bm25
from satori.store import segment_writer, table_writer
from satori.store.postings import Postings
from satori.store.terms import BODY, NAME
from satori.store.vector_stores import approximate


def functions(seed, count, words=WORDS[2:]):
    chance = random.Random(seed)
    return "".join(f"def f{n}(): {' + '.join(chance.choices(words, k=chance.randint(1, 90)))}\n" for n in range(count))


def searchers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):  # Another child may be ending.
            if "satori.store.vector_stores.lance.child" in child.cmdline():
                found.append(child)
    return found


def test_text_comes_first_then_vectors_then_approximate_search(host, repository, monkeypatch):
    monkeypatch.setattr(building, "MAX_CHUNKS_EMBEDDED_AT_ONCE", 100)
    monkeypatch.setattr(approximate, "MIN_ROWS", 2000)
    common = ["car", "buy", "send", "bill"]
    files = {f"m{n}.py": functions(n, 500, common) for n in range(10)}
    root = repository(files | {"pet.py": "def pet(): dog\n", "old.py": "def old(): dog + dog\n"})
    client = host.client(root, SATORI_EMBEDDING_OUTPUT_DIMENSION="30")  # Which the index has to pad.
    served = []
    publish = Writer._publish
    monkeypatch.setattr(Writer, "_publish", lambda *a: served.append(publish(*a)) or served[-1])
    status = client.call("manage_index", action="create", waitMs=80_000)
    assert (served[0].chunk_count, served[0].segments[0].vectors) == (5002, None)
    assert (status["warnings"], status["vectors"]["embedded"]) == ([], 5002)

    def hounds(query="hound"):
        reply = client.search(query, debug=True)
        assert codes(reply) == ["WEAK_MATCH"]
        return reply["debug"]["dense"], sorted(ids(reply))

    both = ["old.py::old", "pet.py::pet"]
    assert hounds() == ("exact", both)  # The first search does not wait for LanceDB.
    until(lambda: hounds()[0] == "approximate")
    assert hounds() == ("approximate", both)
    assert hounds("hound path:pet.py") == ("exact", ["pet.py::pet"])
    (root / "old.py").unlink()
    write(root, {"new.py": "def new(): dog\n"})
    assert hounds() == ("approximate", ["new.py::new", "pet.py::pet"])

    (searcher,) = until(lambda: len(found := searchers()) == 1 and found)  # A child that wrote may be ending.
    searcher.kill()
    assert hounds() == ("exact", ["new.py::new", "pet.py::pet"])
    until(lambda: not searcher.is_running())

    (index,) = client.repository.snapshot.segments[0].folder.glob("lance/*/_indices/*/auxiliary.idx")
    index.write_bytes(index.read_bytes()[:-1])
    assert codes(client.call("manage_index", action="repair", waitMs=80_000)) == ["INDEX_DAMAGED"]
    until(lambda: hounds() == ("approximate", ["new.py::new", "pet.py::pet"]))


@pytest.mark.parametrize("posted", [True, False])
def test_a_delta_scores_as_it_would_in_a_fresh_build(host, repository, monkeypatch, posted):
    """With tantivy in a delta only the rarities are shared, so there its chunks are like the base's."""
    if not posted:
        monkeypatch.setattr(segment_writer, "MAX_POSTED_CHUNKS", 10)
    first = {"a.py": functions(1, 200), "c.py": "def f1(): rare\n"}
    later = {"b.py": functions(1, 200), "d.py": "def f1(): dog\n"}
    edited, fresh = host.client(repository(first)), host.client(repository(first | later))
    edited.search("dog")
    write(edited.session.folders.main, later)

    def scores(client, every):
        client.search("dog")
        snapshot = client.repository.snapshot
        terms = [(BODY, "dog"), (BODY, "car"), *(() if every else ((BODY, "rare"), (NAME, "f1")))]
        weights = np.arange(1.0, len(terms) + 1)
        rows, values = Bm25(snapshot, terms).best(weights, every, True, 999, lambda rows: rows >= 0, None)
        paths = map(snapshot.path, snapshot.chunk_files(rows).tolist())
        return dict(
            zip(zip(paths, snapshot.chunks.take("start_line", rows).tolist(), strict=True), values, strict=True)
        )

    for every in (False, True):
        assert len(expected := scores(fresh, every)) > 200
        assert scores(edited, every) == pytest.approx(expected, rel=1e-4)
    assert isinstance(edited.repository.snapshot.segments[1].terms, Postings) == posted


def test_tables_that_pass_through_the_disk_are_the_same(host, repository, monkeypatch):
    files = {f"m{n:03}.py": f'def é{n}():\n    """Doc {n}."""\n' * (n % 4) for n in range(200)}

    def tables():
        (client := host.client(repository(files))).search("doc")
        (base,) = client.repository.snapshot.segments
        stored = (base.files, base.chunks, base.symbols)
        return [table[name].to_pylist() for table in stored for name in table.schema if name != "stamp"]

    in_memory = tables()
    monkeypatch.setattr(table_writer, "_HELD_ROWS", 60)
    assert tables() == in_memory


def test_a_literal_is_found_wherever_it_lies_in_a_large_text(host, repository):
    chance = random.Random(3)
    files = {f"t{n:02}.txt": "".join(f"{chance.getrandbits(150):x}\n" for _ in range(5000)) for n in range(24)}
    (client := host.client(repository(files))).search("anything")
    snapshot = client.repository.snapshot
    (base,) = snapshot.segments
    assert "grams.bin" in base.info.files
    text, ends = base.text[:], base.offsets[base.first_chunk[1:]]
    seams = [block * 65_536 - back for block in (1, 63, 64, 65) for back in (0, 1, 3, 40, 70)]
    for start in (0, len(text) - 9, *seams):
        for length in (3, 4, 9, 100):
            literal, at, expected = text[start : start + length], -1, set()
            while (at := text.find(literal, at + 1)) >= 0:
                if at + len(literal) <= ends[ends.searchsorted(at, "right")]:
                    expected.add(int(base.offsets.searchsorted(at, "right")) - 1)
            assert list(snapshot.chunks_holding(literal)) == sorted(expected) != []
