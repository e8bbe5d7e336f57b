"""Which repository answers a call that has no `path`."""

import anyio
import mcp
import mcp_types as types
import pytest
from harness import NO_MODEL, REAL_DEADLINES, SATORI, TIMEOUT, commit_all, git, ids, write

FLY = {"a.py": "def fly(): pass\n"}


def with_roots(world, start, roots):
    """The client never tells of a change to `roots`."""
    client = world.client(start, handshake=False)
    client.answers["roots/list"] = lambda _: {"roots": [{"uri": root.as_uri()} for root in roots]}
    client.initialize(roots={})
    return client


@pytest.fixture
def worktrees(world):
    main = world.repository(FLY)
    commit_all(main)
    git(main, "worktree", "add", "-q", "-b", "feature", linked := main / ".claude/worktrees/a b é")
    return main, write(linked, {"a.py": "def fly_higher(): pass\n"})


def test_a_server_that_starts_in_home_is_told_the_workspace(world):
    root = world.repository(FLY)
    assert ids(world.client(world.home, SATORI_WORKSPACE=str(root)).search("fly")) == ["a.py::fly"]
    assert ids(with_roots(world, world.home, [root]).search("fly")) == ["a.py::fly"]
    assert ids(world.client(root, SATORI_WORKSPACE="${workspaceFolder}").search("fly")) == ["a.py::fly"]
    assert with_roots(world, world.home, []).search("fly")["status"] == "denied"


def test_a_command_keeps_to_its_working_directory(world):
    here, other = world.repository(FLY), world.repository({})
    assert "a.py::fly" in world.run("search", "fly", cwd=here, SATORI_WORKSPACE=str(other)).stdout


def test_every_folder_that_the_client_has_open_can_be_used(world):
    first, second = world.repository({}), world.repository(FLY)
    plain = world.repository(FLY, use_git=False)
    client = with_roots(world, second, [first, second, plain])
    assert client.search("fly")["root"] == str(second)
    assert client.search("fly", path=str(first))["status"] == "ok"
    assert client.call("index_codebase", path=str(plain))["files"] == 1


def test_an_absolute_file_names_its_root(world, worktrees):
    main, linked = worktrees
    for start in (world.home, main):
        client = world.client(start)
        assert "fly_higher" in client.call("read_file", file=f"{linked}/a.py")["text"]
        assert client.call("file_outline", file=f"{linked}/a.py")["root"] == str(linked)
        assert client.call("call_graph", symbol=f"{linked}/a.py::fly_higher")["status"] == "ok"
        assert client.call("read_file", file=f"{linked}/no/such.py")["status"] == "not_found"
        assert client.call("read_file", file=f"{main}/a.py")["root"] == str(main)


def test_a_call_follows_the_client_into_a_worktree_and_back(world, worktrees):
    main, linked = worktrees
    for start in worktrees:
        roots = [main]
        client = with_roots(world, start, roots)
        assert ids(client.search("fly")) == ["a.py::fly"]
        roots[:] = [linked, main]
        assert ids(client.search("fly")) == ["a.py::fly_higher"]
        roots[:] = [main]
        assert ids(client.search("fly")) == ["a.py::fly"]


def test_a_new_host_learns_the_roots_too(own_world):
    client = with_roots(own_world, own_world.home, [own_world.repository(FLY)])
    client.search("fly")
    (host,) = own_world.processes("satori.host")
    host.kill()
    assert ids(client.search("fly")) == ["a.py::fly"]


def test_a_client_that_never_gives_its_roots_is_asked_once(own_world):
    asked = []
    client = own_world.client(own_world.repository(FLY), handshake=False, **NO_MODEL, **REAL_DEADLINES)
    client.answers = {"roots/list": asked.append, "notifications/cancelled": lambda _: None}
    client.initialize(roots={"listChanged": True})
    assert ids(client.search("fly")) == ids(client.search("fly")) == ["a.py::fly"]
    assert len(asked) == 1


def test_a_reply_names_its_worktree_where_there_are_others(world, worktrees):
    for root in worktrees:
        client = world.client(root)
        client.search("fly")
        for reply in (client.text("search_codebase", query="fly"), client.text("read_file", symbol="absent")):
            assert reply.startswith(f"From the worktree {root}. ")
    alone = world.client(world.repository(FLY))
    alone.search("fly")
    assert "worktree" not in alone.text("search_codebase", query="fly")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.filterwarnings("ignore:.*roots.*deprecated")
def test_the_sdk_clients_roots(world, mode):
    root = world.repository(FLY)
    server = mcp.StdioServerParameters(command=SATORI[0], args=[*SATORI[1:], "mcp"], env=world.env, cwd=world.home)

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri())])

    async def talk():
        with anyio.fail_after(TIMEOUT):
            async with mcp.Client(server, mode=mode, list_roots_callback=roots) as client:
                return await client.call_tool("read_file", {"file": "a.py"})

    assert "def fly" in anyio.run(talk).content[0].text
