import re
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import codes, ids, until, write

FILES, READERS = 4, 3


def test_each_reply_is_one_generation_with_every_edit_before_it(world):
    def source(file, version):
        return "".join(f"def probe_{part}_{file}_{version}(): pass\n" for part in ("head", "tail"))

    def ballast(round_):
        """Rewriting it is churn enough for a new base."""
        return "".join(f"def filler_{n}():\n    return {round_}\n\n\n" for n in range(1200))

    root = world.repository({f"m{file}.py": source(file, 0) for file in range(FILES)} | {"ballast.py": ballast(0)})
    client = world.client(root)
    client.search("probe")
    (index,) = (label.parent for label in world.state.glob("repos/*/index.json") if f'"{root}"' in label.read_text())
    finished, done, by_generation = [0] * FILES, threading.Event(), {}
    newest = [0] * READERS

    def read(reader, session):
        while not done.is_set():
            floor, last = list(finished), max(newest)
            reply = session.once("search_codebase", query='must:"def probe_"', limit=50, disclosureLimit=50)
            found = sorted(ids(reply))
            versions = [int(re.search(r"\d+$", name)[0]) for name in found[::2]]
            parts = ("head", "tail")
            assert found == [f"m{n}.py::probe_{part}_{n}_{versions[n]}" for n in range(FILES) for part in parts]
            assert by_generation.setdefault(reply["generation"], versions) == versions
            assert reply["generation"] >= last
            if "STALE" not in codes(reply):  # Only on a machine so busy that a sync takes seconds.
                assert all(version >= least for version, least in zip(versions, floor, strict=True))
                newest[reader] = reply["generation"]

    def save(name, text):
        write(root, {"save.tmp": text})
        (root / "save.tmp").rename(root / name)

    def edit():
        for reader in readers:
            if reader.done():
                reader.result()
        file = sum(finished) % FILES
        save(f"m{file}.py", source(file, finished[file] + 1))
        finished[file] += 1

    def base():
        return re.search(r'"id":"(\w+)"', (index / "CURRENT").read_text())[1]

    with ThreadPoolExecutor(READERS) as threads:
        readers = [threads.submit(read, n, world.client(root)) for n in range(READERS)]
        try:
            for step in ("compaction", "reindex", "compaction"):
                old = base()
                if step == "reindex":
                    client.once("manage_index", action="reindex", waitMs=0)
                else:
                    save("ballast.py", ballast(sum(finished) + 1))
                until(lambda: edit() or edit() or edit() or base() != old)  # noqa: B023 - it is called here
            until(lambda: edit() or len(by_generation) > 30)
        finally:
            done.set()
    for reader in readers:
        reader.result()
    history = [by_generation[number] for number in sorted(by_generation)]
    assert all(list(versions) == sorted(versions) for versions in zip(*history, strict=True))
