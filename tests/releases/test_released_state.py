"""What each release wrote must open whole. make.py saves the state of one release, and what that release said of it."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest
import released_state as state
from harness import TIMEOUT, Client, contents_under, files_under, ids, write

from satori.extract.facts import EXTRACTION_VERSION

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("fixtures/*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


@pytest.fixture
def world(release, tmp_path, voyage):
    world = state.new_world(tmp_path)
    state.restore(world, voyage, release)
    yield world
    world.close()


@pytest.fixture
def shop(world):
    return world.folder / state.SHOP


def manifests(world):
    paths = sorted(path for path in files_under(world.state / "repos") if path.name == "CURRENT")
    return {path: json.loads(path.read_text())["manifest"] for path in paths}


def contents(folder):
    return {str(path.relative_to(folder)): content for path, content in contents_under(folder).items()}


def test_there_is_a_release_to_open():
    assert RELEASES


def test_its_indexes_answer_as_they_did_and_are_not_rebuilt(world, shop, expected):
    before = manifests(world)
    listed = state.command_json(world, "list")["codebases"]
    assert sorted(entry["root"] for entry in listed) == [str(world.folder / state.SITE), str(shop)]
    client = world.client(shop)
    questions = expected["questions"]["shop"]
    assert state.observe_code(client, questions) == expected["shop"]["code"]
    assert state.observe_notes(client) == expected["shop"]["notes"]
    assert state.command_json(world, "repair", cwd=shop)["warnings"] == []

    after = manifests(world)
    assert after.keys() == before.keys()
    for path, old in before.items():
        if old["extraction"] == EXTRACTION_VERSION:
            assert after[path]["segments"][0] == old["segments"][0]

    write(shop, {"later.py": "from cart import Cart\ndef later(): Cart().total()\n"})
    edges = client.call("call_graph", symbol="cart.py::Cart.total", direction="callers")["edges"]
    assert sorted(edge["from"] for edge in edges) == ["later.py::later", "till.py::ring"]
    (shop / "later.py").unlink()
    state.command_json(world, "index", "--reindex", cwd=shop)
    assert state.observe_code(client, questions) == expected["shop"]["code"]


def test_its_notes_keep_their_approvals_and_its_leases_hold(world, shop, expected):
    files = contents(shop / ".satori/notes")
    notes = expected["shop"]["notes"]["notes"]
    listed = state.command_json(world, "notes", "list", cwd=shop)["notes"]
    active = {note["id"] for note in listed if note["noteStatus"] == "active"}
    assert active == {id for id, note in notes.items() if note["noteStatus"] == "active"}
    assert contents(shop / ".satori/notes") == files

    (candidate,) = (id for id, note in notes.items() if note["kind"] == "task")
    state.command_json(world, "notes", "review", "--approve", candidate, cwd=shop)
    client = world.client(shop)
    assert {note["id"] for note in client.call("search_memory")["notes"]} == active | {candidate}

    (lease,) = expected["shop"]["notes"]["leases"]
    refused = client.call("work_lease", action="acquire", scope=["cart.py"], holder="Bo")
    assert not refused["granted"] and refused["leases"][0]["leaseId"] == lease["leaseId"]
    state.command_json(world, "notes", "lease", "release", "--lease-id", lease["leaseId"], cwd=shop)
    assert client.call("work_lease", action="acquire", scope=["cart.py"], holder="Bo")["granted"]


def test_its_root_mark_consent_and_trust_hold(world, voyage, expected):
    root = world.folder / state.SITE
    client = world.client(root, **state.remote(voyage))
    assert state.observe_code(client, expected["questions"]["site"]) == expected["site"]["code"]
    assert state.observe_notes(client) == expected["site"]["notes"]
    assert voyage.paid == []

    write(root, {"post.py": "def post():\n    dispatch(invoice)\n"})
    assert client.call("manage_index", action="sync")["vectors"] == {"embedded": 2, "total": 2}
    assert len(voyage.paid) == 1
    reply = state.command_json(world, "search", "send the bill", cwd=root, **state.remote(voyage))
    assert reply["root"] == str(root) and ids(reply)[0] == "post.py::post"


def test_its_client_entries_start_this_version_through_its_launcher(world, shop, expected):
    assert state.observe_clients(world) == expected["clients"]
    entry = json.loads((world.home / ".claude.json").read_text())["mcpServers"]["satori"]
    assert entry["args"] == ["mcp"]
    env = {name: value for name, value in world.env.items() if name != "SATORI_HOME"}  # The launcher knows its own.
    client = Client(shop, env, command=[entry["command"]])
    try:
        assert state.observe_notes(client) == expected["shop"]["notes"]
    finally:
        client.close()

    (hook,) = json.loads((world.home / ".codex/hooks.json").read_text())["hooks"]["SessionStart"][0]["hooks"]
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": TIMEOUT}
    started = subprocess.run(shlex.split(hook["command"]), cwd=shop, env=env, check=True, **options)
    assert "Prices are cents" in started.stdout


def test_upgrade_reads_the_source_from_its_runtime_record(world):
    world.command = [world.state / "bin/satori"]
    upgraded = world.run("upgrade")
    assert upgraded.returncode == 1 and f"{world.folder / 'release'}, which" in upgraded.stderr


def test_install_keeps_every_choice(world, expected):
    config = (world.state / "config.toml").read_bytes()
    installed = world.run("install")
    assert installed.returncode == 0, installed.stdout + installed.stderr
    assert (world.state / "config.toml").read_bytes() == config
    assert state.observe_clients(world) == expected["clients"]
    assert (world.home / ".codex/hooks.json").exists()


def test_uninstall_gives_back_the_files_that_it_found(world, expected):
    done = world.run("uninstall")
    assert done.returncode == 0, done.stdout + done.stderr
    assert contents(world.home) == {name: text.encode() for name, text in expected["home"].items()}
    assert not (world.state / "bin").exists() and not (world.state / "runtimes").exists()
