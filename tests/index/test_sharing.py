"""Worktrees, sessions and hosts that share a state root."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import codes, commit_all, git, ids, sizes_by_inode, write

FILES = {f"m{n}.py": f"def walk_{n}(): pass\n" for n in range(20)} | {"a.py": "def fly_a(): pass\n"}


def stored_inodes(world, root):
    labels = world.state.glob("repos/*/index.json")
    (folder,) = (label.parent for label in labels if json.loads(label.read_text())["root"] == str(root))
    return set(sizes_by_inode(folder.glob("segments/*/text.bin")))


@pytest.mark.parametrize("place", ["beside", "inside"])
def test_a_new_worktree_starts_from_its_sibling_and_is_its_own(world, place):
    main = world.repository(FILES)
    commit_all(main)
    write(main, {"a.py": "def fly_changed(): pass\n", "draft.py": "def fly_draft(): pass\n"})
    first = world.client(main)
    first.call("manage_index", action="sync")
    tree = main / "trees/new" if place == "inside" else main.with_name(f"{main.name}-new")
    git(main, "worktree", "add", "-q", tree)
    second = world.client(tree)
    reply = second.search("fly")
    assert (reply["root"], ids(reply)) == (str(tree), ["a.py::fly_a"])
    assert ids(second.search('must:"fly_draft"')) == []
    assert stored_inodes(world, main) & stored_inodes(world, tree)

    write(tree, {"b.py": "def fly_b(): pass\n"})
    assert sorted(ids(second.search("fly"))) == ["a.py::fly_a", "b.py::fly_b"]
    assert sorted(ids(first.search("fly"))) == ["a.py::fly_changed", "draft.py::fly_draft"]
    assert first.call("manage_index", action="clear")["status"] == "ok"
    repaired = second.call("manage_index", action="repair")
    assert (repaired["files"], repaired["warnings"]) == (len(FILES) + 1, [])
    assert ids(second.search('must:"walk_7("')) == ["m7.py::walk_7"]


def test_a_new_worktree_starts_from_the_sibling_that_is_most_like_it(world):
    main = world.repository(FILES)
    commit_all(main)
    world.client(main).search("fly")
    distant, alike = (main.with_name(f"{main.name}-{name}") for name in ("distant", "alike"))
    for tree in (distant, alike):
        git(main, "worktree", "add", "-q", "--detach", tree)
    write(distant, dict.fromkeys(FILES, "def other(): pass\n"))
    assert world.client(distant).call("manage_index", action="reindex")["status"] == "ok"
    assert world.client(distant).call("manage_index", action="reindex")["status"] == "ok"  # Now it shares nothing.
    assert ids(world.client(alike).search("fly")) == ["a.py::fly_a"]
    assert stored_inodes(world, alike) & stored_inodes(world, main)


def test_two_sessions_index_two_repositories_and_both_outlast_a_restart(own_world):
    roots = [own_world.repository(FILES), own_world.repository({"b.py": "def fly_b(): pass\n"})]
    with ThreadPoolExecutor(2) as threads:
        clients = [own_world.client(root) for root in roots]
        replies = list(threads.map(lambda client: client.search("fly"), clients))
    generations = [client.settle()["generation"] for client in clients]
    assert [ids(reply) for reply in replies] == [["a.py::fly_a"], ["b.py::fly_b"]]
    own_world.close()
    client = own_world.client(own_world.folder)
    listed = [(entry["root"], entry["state"], entry["files"]) for entry in client.call("list_codebases")["codebases"]]
    assert listed == [(str(roots[0]), "ready", len(FILES)), (str(roots[1]), "ready", 1)]
    assert [client.search("fly", path=str(root))["generation"] for root in roots] == generations


def test_two_hosts_share_one_index(start_host, repository):
    """As hosts of two versions do, each with its own socket."""
    root, hosts = repository(FILES), [start_host(), start_host()]
    clients, last, by_generation = [host.client(root) for host in hosts], [0, 0], {}
    with ThreadPoolExecutor(2) as threads:
        for n in range(40):
            write(root, {"a.py": f"def fly_{n}(): pass\n"})
            asked = [(0, 1), (0,), (1,), (0, 1), (1,)][n % 5]
            for at, reply in zip(asked, threads.map(lambda at: clients[at].search("fly"), asked), strict=True):
                assert (ids(reply), codes(reply)) == ([f"a.py::fly_{n}"], [])
                assert reply["generation"] > last[at] and by_generation.setdefault(reply["generation"], n) == n
                last[at] = reply["generation"]
            if n % 3 == 0:
                hosts[n % 2].indexer.tick()
            if n in (15, 26):
                assert clients[n % 2].call("manage_index", action="reindex")["warnings"] == []
    for host, client in zip(hosts, clients, strict=True):
        assert client.call("manage_index", action="sync")["warnings"] == []
        host.close()
    client = start_host().client(root)
    assert client.call("manage_index", action="repair")["warnings"] == []
    assert ids(client.search("fly")) == ["a.py::fly_39"]
