"""The few neighbours that bundles and the reranker show of a symbol."""

from satori.graph.graph import graph_of
from satori.languages import load_language
from satori.search.neighbours import neighbours, vertex_of_rows

STORE = """\
class Store:
    def __init__(self):
        pass

    def save(self):
        self.save()
        return self.flush()

    def flush(self):
        pass


class Cache:
    def save(self):
        pass
"""
USE = "from shop.store import {0}\n\n\ndef {1}():\n    {0}().save()\n    {0}().save()\n"


def around(host, root, qualified, deadline=None):
    client = host.client(root)
    client.search("anything")
    snapshot = client.repository.snapshot
    rows = snapshot.symbols_named(qualified.rpartition(".")[2])
    (row,) = [row for row in rows.tolist() if snapshot.symbol(row).qualified == qualified]
    with graph_of(snapshot, root.name, load_language) as graph:
        graph.deadline = deadline or graph.deadline
        vertex = vertex_of_rows(graph, snapshot, int(snapshot.symbol_files(row)), row)
        return [[found.vertex.id for found in kind] for kind in neighbours(graph, snapshot, vertex)]


def test_only_resolved_calls_count_and_tests_stand_apart(host, repository):
    files = {"shop/store.py": STORE, "web/views.py": USE.format("Store", "create")}
    files |= {"test_a.py": USE.format("Store", "test_save"), "shop/vague.py": "def vague(x):\n    x.save()\n"}
    files |= {f"app{n}/use.py": USE.format("Cache", "warm") for n in range(40)}
    root = repository(files)
    assert around(host, root, "Store.save", deadline=-1) == [[], [], []]
    callers, tests = ["web/views.py::create"], ["test_a.py::test_save"]
    assert around(host, root, "Store.save") == [callers, ["shop/store.py::Store.flush"], tests]
    assert around(host, root, "Store.__init__") == [callers, [], tests]
    assert len(around(host, root, "Cache.save")[0]) == 3


def test_rust_has_tests_in_the_same_file(host, repository):
    text = "fn add() {}\nfn sum() { add() }\nmod tests {\n    #[test]\n    fn adds() { super::add() }\n}\n"
    root = repository({"Cargo.toml": '[package]\nname = "a"\n', "src/lib.rs": text})
    assert around(host, root, "add") == [["src/lib.rs::sum"], [], ["src/lib.rs::tests.adds"]]
