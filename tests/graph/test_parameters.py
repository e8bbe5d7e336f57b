"""Parameters that get their type from their callers: the limits, and what an edit of a caller changes."""

import pytest
from edges import edges_of
from harness import write

from satori.graph.resolving.memo import Memo
from satori.graph.resolving.parameters import MAX_REFERENCES

TYPES = "class Disk:\n    def save(self): ...\nclass Draft:\n    def save(self): ...\n"


def saves(client, symbol):
    edges = edges_of(client, symbol, "callees", minConfidence="likely")
    return [edge["to"].partition("::")[2] for edge in edges if edge["name"] == "save"]


def test_an_edit_of_a_caller_changes_the_next_answer(host, repository):
    root = repository({"kinds.py": TYPES, "use.py": "def keep(store):\n    store.save()\n"})
    client = host.client(root)
    limit = MAX_REFERENCES[0]
    for calls, expected in (
        ("keep(Disk())\n", ["Disk.save"]),
        ("keep(Draft())\n", ["Draft.save"]),
        ("keep(Draft())\nkeep(Disk())\n", []),
        ("keep(Disk())\n" * limit, ["Disk.save"]),
        ("keep(Disk())\n" * (limit + 1), []),
        ("keep(Disk())\ndef broken(:\n    ) keep Draft(\n", []),
    ):
        write(root, {"main.py": "from kinds import Disk, Draft\nfrom use import keep\n" + calls})
        assert saves(client, "use.py::keep") == expected, calls


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_of_callers_is_followed_equally_far_in_any_order(host, repository, order):
    links = "".join(f"def link{n}(store):\n    store.save()\n    link{n + 1}(store)\n" for n in range(6))
    client = host.client(repository({"chain.py": f"{TYPES}{links}link0(Disk())\n"}))
    typed = {n for n in range(6)[::order] if saves(client, f"chain.py::link{n}")}
    assert typed == set(range(len(MAX_REFERENCES)))


def test_what_depends_on_no_hop_is_computed_once_for_all():
    memo, computed = Memo(), []

    def plain():
        computed.append(memo.hops)
        return (0,)

    def further():
        return *memo.once(plain), *memo.hop(2, further)

    assert memo.once(further) == (0, 0, 0)
    assert computed == [0]
