"""Only a person can agree that a repository is sent away, and leaving a provider stops that."""

import shlex
import threading

import anyio
import mcp
import mcp_types as types
import pytest
from harness import SATORI, TIMEOUT, codes, ids, until, with_defaults, write
from mock_voyage import KEY

from satori.index.workers import BATCH_FILES
from satori.models.variables import config_path
from satori.models.voyage import Voyage

FILES = {f"{name}.py": f"def fetch_{name}():\n    return {name}\n" for name in ("bill", "car", "dog")}
YES = {"action": "accept", "content": {"confirm": True}}


def with_a_user(world, root, answer, **env):
    """Returns the client, and the questions that its user has been asked."""
    questions = []

    def ask(params):
        questions.append(params["message"])
        return answer

    client = world.client(root, handshake=False, **env)
    client.answers["elicitation/create"] = ask
    client.initialize(elicitation={})
    return client, questions


def test_an_agent_cannot_confirm_and_is_given_a_command_for_its_user(world, voyage):
    client = world.client(world.repository(FILES), **voyage.env)
    for action in ("sync", "repair", "reindex", "create"):
        denied = client.call("manage_index", action=action, confirm=True)
        assert denied["status"] == "denied" and denied["estimate"]["chunks"] == 3
        assert "recommendedNextAction" not in denied and "confirm" not in denied["message"].replace(denied["root"], "")
    client.search("dog")
    assert voyage.requests == []

    words = shlex.split(denied["message"].rpartition("terminal: ")[2])
    at = words.index("satori")
    env = dict(word.split("=", 1) for word in words[:at]) | {"VOYAGEAI_API_KEY": KEY}
    assert KEY not in denied["message"]
    shown = world.run(*words[at + 1 :], **env).stderr
    assert "3 chunks" in shown and voyage.requests == []
    assert world.run(*shlex.split(shown.rpartition("satori ")[2]), **env).returncode == 0
    assert ids(client.search("hound")) == ["dog.py::fetch_dog"]


def test_the_user_is_asked_through_the_client(world, voyage):
    root = world.repository(FILES)
    client, questions = with_a_user(world, root, YES, **voyage.env)
    client.search("dog")
    assert questions == voyage.requests == []
    assert client.call("index_codebase")["vectors"] == {"embedded": 3, "total": 3}
    client.call("index_codebase")
    (question,) = questions
    assert str(root) in question and "3 chunks" in question and "Voyage at 127.0.0.1" in question


@pytest.mark.parametrize(
    ("answer", "times"),
    [
        ({"action": "decline"}, 1),
        ({"action": "accept", "content": {"confirm": False}}, 1),
        ({"action": "accept", "content": {}}, 1),
        ({"action": "cancel"}, 2),
        ({"action": "nonsense"}, 2),
    ],
)
def test_anything_but_a_yes_sends_nothing_and_a_no_is_not_asked_again(world, voyage, answer, times):
    client, questions = with_a_user(world, world.repository(FILES), answer, **voyage.env)
    for _ in range(2):
        assert client.call("manage_index", action="create", confirm=True)["status"] == "denied"
    assert len(questions) == times and voyage.requests == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.filterwarnings("ignore:.*roots.*deprecated")
def test_the_sdk_clients_user(world, voyage, mode):
    root, env = world.repository(FILES), with_defaults(world.env, voyage.env)
    server = mcp.StdioServerParameters(command=SATORI[0], args=[*SATORI[1:], "mcp"], env=env, cwd=world.home)
    answers = [{"action": "cancel"}, YES]

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri())])

    async def ask(_context, _params):
        assert voyage.requests == []
        return types.ElicitResult(**answers.pop(0))

    async def talk():
        with anyio.fail_after(TIMEOUT):
            async with mcp.Client(server, mode=mode, list_roots_callback=roots, elicitation_callback=ask) as client:
                return [await client.call_tool("index_codebase", {}) for _ in range(2)]

    cancelled, agreed = anyio.run(talk)
    assert cancelled.is_error and not agreed.is_error and not answers
    until(lambda: len(voyage.paid) == 3)


def test_the_voyage_reranker_needs_consent_beside_a_local_runtime(world, voyage, dense):
    root = world.repository(FILES)
    env = voyage.env | dense | {"SATORI_EMBEDDING_PROVIDER": "potion", "SATORI_RERANKER_PROVIDER": "voyage"}
    client = world.client(root, **env)
    denied = client.call("manage_index", action="create", confirm=True)
    assert denied["status"] == "denied" and "reranked" in denied["message"]
    assert client.call("manage_index", action="sync")["vectors"]["embedded"] == 3
    reply = client.search("fetch something")
    assert len(ids(reply)) == 3 and "RERANKER_FAILED" in codes(reply) and "until the user agrees" in str(reply)
    assert world.run("search", "fetch something", cwd=root, **env).returncode == 0
    assert voyage.requests == []

    assert world.run("index", "--yes", cwd=root, **env).returncode == 0
    assert "RERANKER_FAILED" not in codes(client.search("fetch something")) and len(voyage.requests) == 1


@pytest.fixture
def choose(voyage):
    """Writes config.toml as `satori install` does."""

    def choose(provider):
        settings = f'[embedding]\nprovider = "{provider}"\nvoyage_url = "{voyage.url}"\n'
        write("/", {config_path(): f'{settings}[reranker]\nprovider = "{provider}"\n'})

    choose("voyage")
    return choose


FROM_THE_FILE = {"SATORI_EMBEDDING_PROVIDER": "", "VOYAGEAI_API_KEY": KEY}


def test_an_open_session_leaves_a_provider_at_its_next_call(host, repository, voyage, choose):
    root = repository(FILES)
    client = host.client(root, **FROM_THE_FILE)
    assert client.index_with_consent()["vectors"]["embedded"] == 3
    remote = client.repository
    choose("none")
    voyage.requests.clear()
    write(root, {"late.py": "def fetch_later():\n    pass\n"})
    assert ids(client.search("fetch something later"))[0] == "late.py::fetch_later"
    remote.settled(TIMEOUT, lambda _: None)  # Even if the index that was left comes to read the edit.
    assert voyage.requests == []

    choose("voyage")
    assert client.call("manage_index", action="sync")["vectors"]["embedded"] == 4


def test_sending_stops_after_the_request_under_way(host, repository, voyage, choose, monkeypatch):
    monkeypatch.setattr(Voyage, "max_texts", 1)
    client = host.client(repository(FILES), **FROM_THE_FILE)
    client.search("dog")
    remote, sending, left = client.repository, threading.Event(), threading.Event()

    def hold_the_first(_):
        sending.set()
        left.wait()

    voyage.before = hold_the_first
    client.user_agrees = True
    try:
        client.once("manage_index", action="create", waitMs=0)
        until(lambda: host.indexer.tick() or sending.is_set())
        choose("none")
    finally:
        left.set()
    until(lambda: host.indexer.tick() or not remote.busy)
    remote.close()
    assert len(voyage.paid) == 1 and remote.health().job_failure is None


def test_edits_are_not_sent_while_no_session_asks(host, repository, voyage):
    root = repository(FILES)
    host.client(root, **voyage.env).index_with_consent()
    voyage.requests.clear()
    write(root, {f"new{n}.py": f"def new{n}():\n    pass\n" for n in range(3 * BATCH_FILES)})
    for _ in range(3):
        host.rest()
    assert voyage.requests == []


def test_another_repository_at_the_same_path_has_no_consent(world, voyage):
    root = world.repository(FILES)
    assert world.run("index", "--yes", cwd=root, **voyage.env).returncode == 0
    root.rename(root.with_name(f"{root.name}-moved"))
    world.repository({"other.py": "def unrelated(): pass\n"}).rename(root)
    client = world.client(root, **voyage.env)
    assert ids(client.search("unrelated")) == ["other.py::unrelated"]
    client.call("manage_index", action="sync")
    assert "unrelated" not in str(voyage.requests)
