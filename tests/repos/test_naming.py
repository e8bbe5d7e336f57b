"""Which repositories `repos` and groups name, and how a reply spells what is in another."""

import json
import shlex
import shutil

from harness import NO_MODEL, codes, git, write


def module(name):
    return {"jobs.py": f"def shared():\n    pass\n\n\ndef only_{name}():\n    shared()\n"}


def indexed(world, *names):
    roots = [world.repository(module(name)) for name in names]
    client = world.client(roots[0], **NO_MODEL)
    for root in roots[1:]:
        assert client.call("index_codebase", path=str(root))["status"] == "ok"
    return client, *map(str, roots)


def callers(reply):
    assert reply["status"] == "ok", reply
    return [(edge["root"], edge["from"], edge["toRoot"], edge["to"]) for edge in reply["edges"]]


def test_a_symbol_is_looked_for_at_home_and_then_in_the_others(world):
    client, one, two, three = indexed(world, "one", "two", "three")

    def ask(symbol):
        return client.call("call_graph", symbol=symbol, repos=[two, three])

    assert callers(ask("shared")) == [(one, "jobs.py::only_one", one, "jobs.py::shared")]
    elsewhere = ask("only_two")
    assert (elsewhere["root"], elsewhere["symbolRoot"], elsewhere["symbolId"]) == (one, two, "jobs.py::only_two")
    assert [each["root"] for each in elsewhere["repos"]] == [one, two, three]
    assert callers(ask(f"{three}/jobs.py::shared")) == [(three, "jobs.py::only_three", three, "jobs.py::shared")]
    assert ask("nowhere")["status"] == "not_found"
    assert callers(ask("jobs.py::shared")) == callers(ask("shared"))
    assert ask(f"/{three.rpartition('/')[2]}/jobs.py::shared")["status"] != "ok"  # It only ends as that one's id does.


def test_a_name_that_several_others_have_is_ambiguous_and_each_candidate_works(world):
    client, _, two, three = indexed(world, "one", "twin", "twin")
    reply = client.call("find_references", symbol="only_twin", repos=[two, three])
    assert reply["status"] == "ambiguous"
    for root, candidate in zip((two, three), reply["candidates"], strict=True):
        (definition,) = client.call("find_references", symbol=candidate, repos=[two, three])["references"]
        assert (definition["root"], definition["file"]) == (root, "jobs.py")


def test_text_gives_ids_that_can_be_read_and_calls_that_keep_the_repositories(world):
    client, one, two = indexed(world, "one", "two")
    text = client.text("call_graph", symbol="only_two", repos=[two])
    assert f"-> {two}/jobs.py::shared" in text
    assert client.call("read_file", symbol=f"{two}/jobs.py::shared")["root"] == two

    shown = world.run("refs", "shared", "--repo", two, cwd=one, **NO_MODEL).stdout
    offered = shlex.split(shown.splitlines()[-1].partition(": ")[2])
    assert f"{two}/jobs.py" in world.run(*offered[1:], cwd=one, **NO_MODEL).stdout


def test_without_repos_a_reply_has_no_roots(world):
    client, _ = indexed(world, "one")
    reply = client.call("call_graph", symbol="shared", repos=[])
    assert "repos" not in reply and "root" not in reply["edges"][0]


def test_a_repository_that_an_agent_may_not_read_is_named_and_gives_nothing(world):
    client, _, two = indexed(world, "one", "two")
    private = world.repository(module("private"), use_git=False)
    unindexed = world.repository(module("unindexed"))
    repos = [str(private), str(unindexed), "no-such-group", "/", two]
    reply = client.call("find_references", symbol="shared", includeOthers=True, repos=repos)
    assert codes(reply) == ["REPO_UNAVAILABLE"] * 4
    said = " ".join(each["message"] for each in reply["warnings"])
    assert all(word in said for word in (f"{private} is not", f"{unindexed} is not", "no-such-group", "index_codebase"))
    assert {each["root"] for each in reply["references"]} == {reply["root"], two}
    assert client.call("call_graph", symbol=f"{private}/jobs.py::shared", repos=[two])["status"] == "denied"


def test_a_repository_within_another_is_counted_once(world):
    client, _, outer = indexed(world, "one", "outer")
    inner = write(f"{outer}/inner", module("inner"))
    git(inner, "init", "-q")
    client.call("index_codebase", path=inner)
    reply = client.call("find_references", symbol="only_inner", includeOthers=True, repos=[outer, inner])
    assert [(each["root"], each["file"]) for each in reply["references"]] == [(inner, "jobs.py")]


def test_a_group_opens_its_members_and_outlasts_one_that_goes(world):
    one, two = (str(world.repository(module(name))) for name in ("one", "two"))
    plain = str(world.repository(module("plain"), use_git=False))
    assert world.run("group", "set", "shop", one, two, plain, two).returncode == 0
    listed = json.loads(world.run("group", "list", "--json").stdout)["groups"]
    assert {"name": "shop", "roots": [one, two, plain]} in listed

    client = world.client(world.home, **NO_MODEL)  # It is in no repository, so the group's first member leads.
    reply = client.call("call_graph", symbol="only_plain", repos=["shop"])
    assert (reply["root"], reply["symbolRoot"], codes(reply)) == (one, plain, [])

    shutil.rmtree(two)
    reply = client.call("call_graph", symbol="only_plain", repos=["shop"])
    assert codes(reply) == ["REPO_UNAVAILABLE"] and two in reply["warnings"][0]["message"] and reply["edges"]
    assert f"{two}  (missing)" in world.run("group", "list").stdout

    assert world.run("group", "remove", "shop").returncode == 0
    again = world.run("group", "remove", "shop")
    assert again.returncode == 1 and "no group shop" in again.stderr


def test_a_bad_group_is_refused_and_a_newer_file_is_left_alone(own_world):
    root = own_world.repository({})
    for words in (("a/b", root), ("ok", root / "missing"), ("ok", own_world.home)):
        assert own_world.run("group", "set", *words).returncode == 1
    assert "no groups" in own_world.run("group", "list").stdout

    newer = b'{"format": 2, "groups": []}'
    stored = write(own_world.state, {"groups.json": newer}) / "groups.json"
    refused = own_world.run("group", "set", "ok", root)
    assert refused.returncode == 1 and "newer Satori" in refused.stderr
    assert stored.read_bytes() == newer


def test_a_session_in_no_repository_gets_ids_that_it_can_paste(world):
    _, one, two = indexed(world, "one", "two")
    git(one, "add", ".")
    git(one, "commit", "-qm", "Add jobs")
    client = world.client(world.home, **NO_MODEL)
    for tool, arguments in (
        ("search_codebase", {"query": "only_one"}),
        ("search_codebase", {"query": "jobs", "scope": "history"}),
        ("search_codebase", {"query": "must:only_one", "groupBy": "line"}),
        ("get_context", {"query": "only_one"}),
        ("call_graph", {"symbol": "only_one"}),
        ("find_references", {"symbol": "only_one"}),
    ):
        assert f"{one}/jobs.py::only_one" in client.text(tool, repos=[one, two], **arguments)
    assert client.call("read_file", symbol=f"{one}/jobs.py::only_one")["status"] == "ok"
    handle = client.search("only_one", repos=[one, two])["continuation"]["handle"]
    first = client.call("continue_search", handle=handle, offset=0)["results"][0]
    assert (first["root"], first["symbolId"]) == (one, "jobs.py::only_one") and "stale" not in first
    text = client.text("search_codebase", query="shared", repos=["services"])
    assert text.startswith("not_found") and "no such folder or group" in text
