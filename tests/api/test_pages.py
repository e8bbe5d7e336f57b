import json

import pytest
from harness import ids, write

from satori.api import result_sets
from satori.api.result_sets import ResultSet, ResultSets
from satori.core.errors import Expired
from satori.search.results import Result

FILES = {f"f{n}.py": f"def handler_{n}():\n    return 'zeppelin {'x' * 120}'\n" for n in range(120)}


def test_pages_come_from_one_frozen_set(world):
    root = world.repository(FILES)
    client = world.client(root)
    first = client.search("zeppelin", limit=12, disclosureLimit=5, includeResultIndex=True)
    everything = [entry["symbolId"] for entry in first["resultIndex"]]
    assert ids(first) == everything[:5] and len(everything) == 12 and first["omittedBeyondLimitGroupCount"] == 108
    step = first["recommendedNextAction"]
    second = client.call(step["tool"], **step["args"])
    assert ids(second) == everything[5:]
    assert second["continuation"] == {"handle": step["args"]["handle"], "offset": 12, "complete": True}
    assert world.client(root).call(step["tool"], **step["args"]) == second

    changed, deleted = (result["file"] for result in second["results"][:2])
    write(root, {changed: "x = 1\n"})
    (root / deleted).unlink()
    third = client.call(step["tool"], **step["args"])
    assert [result.pop("stale", False) for result in third["results"]] == [True, True] + [False] * 5
    assert third == second


def test_a_text_page_that_does_not_fit_says_how_to_go_on(world):
    client = world.client(world.repository(FILES))
    client.search("zeppelin")
    text = client.text("search_codebase", query="zeppelin", limit=100, disclosureLimit=100)
    shown = text.count("::handler_")
    assert len(text) < 10_000 and 20 < shown < 100
    assert text.splitlines()[-1].startswith(f"{100 - shown} more: continue_search") and f'"offset": {shown}' in text


def test_a_search_that_its_limit_cuts_ends_with_the_call_for_more(world):
    client = world.client(world.repository(FILES | {f"sub/{name}": FILES[name] for name in list(FILES)[:5]}))
    first = client.search("zeppelin", path="sub", limit=2)
    for text in (
        client.text("search_codebase", query="zeppelin", path="sub", limit=2),
        client.text("continue_search", handle=first["continuation"]["handle"], offset=1),
    ):
        arguments = json.loads(text.rpartition("past `limit`: search_codebase ")[2])
        assert sorted(ids(client.call("search_codebase", **arguments))) == [
            f"sub/f{n}.py::handler_{n}" for n in range(5)
        ]


def test_wrong_handles_and_offsets(world):
    client = world.client(world.repository(FILES))
    handle = client.search("zeppelin")["continuation"]["handle"]
    assert client.call("continue_search", handle="r0", offset=0)["status"] == "expired"
    assert client.call("continue_search", handle=handle, offset=21)["status"] == "invalid"
    assert ids(client.call("continue_search", handle=handle, offset=20)) == []


@pytest.mark.parametrize(("limit", "value"), [("LIFETIME_SECONDS", -1), ("MAX_BYTES", 10)])
def test_sets_expire_by_age_and_by_size(monkeypatch, limit, value):
    sets, frozen = ResultSets(), ResultSet("/r", 1, [], [], 0)
    handle = sets.freeze(frozen)
    assert sets.thaw(handle) == frozen
    monkeypatch.setattr(result_sets, limit, value)
    with pytest.raises(Expired):
        sets.thaw(handle)


def test_later_results_are_made_once_and_not_for_the_first_page():
    first, later = (Result(file, 1, 2, "", file, "file", "python", 1.0, 0, "1: x") for file in ("a.py", "b.py"))
    made = []

    def make_rest():
        made.append(later)
        return [later]

    sets = ResultSets()
    handle = sets.freeze(ResultSet("/r", 1, [first], [], 0), make_rest)
    assert not made
    assert sets.thaw(handle).results == [first, later]
    sets.finish()
    assert sets.thaw(handle).results == [first, later] and made == [later]
