import ast
import json
import sys
from pathlib import Path

import anyio
import mcp
import pytest
from harness import SATORI, TIMEOUT, ids
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from satori.frontends.mcp.schema import SCHEMA_FILE, generate
from satori.launcher.handshake import HANDSHAKE_VERSIONS, STATELESS_VERSIONS, VERSION_KEY

FILES = {"cart.py": "def total():\n    return 1\n"}
TOOLS = {"search_codebase", "continue_search", "file_outline", "read_file", "manage_index", "list_codebases"}
TOOLS |= {"call_graph", "change_impact"}
READ = {"name": "read_file", "arguments": {"file": "cart.py"}}


def envelope(version="2026-07-28"):
    return {"_meta": {VERSION_KEY: version, "io.modelcontextprotocol/clientCapabilities": {}}}


def initialize(client, version="2025-06-18"):
    about = {"name": "test", "version": "1"}
    result = client.request("initialize", {"protocolVersion": version, "capabilities": {}, "clientInfo": about})
    client.send({"method": "notifications/initialized"})
    return result


@pytest.mark.parametrize(
    ("asked", "agreed"), [("2024-11-05", "2024-11-05"), ("2025-11-25", "2025-11-25"), ("1999-01-01", "2025-11-25")]
)
def test_initialize_then_calls(world, asked, agreed):
    client = world.client(world.repository(FILES), handshake=False)
    result = initialize(client, asked)
    assert result["protocolVersion"] == agreed and "search_codebase" in result["instructions"]
    assert client.request("ping") == {}
    assert ids(client.search("total")) == ["cart.py::total"]


def test_discover_then_stateless_calls(world):
    client = world.client(world.repository(FILES), handshake=False)
    assert "2026-07-28" in client.request("server/discover", envelope())["supportedVersions"]
    assert {tool["name"] for tool in client.request("tools/list", envelope())["tools"]} >= TOOLS
    result = client.request("tools/call", READ | envelope())
    assert result["resultType"] == "complete" and "def total" in result["content"][0]["text"]


@pytest.mark.parametrize("params", [envelope("2099-01-01"), {}])
def test_a_refused_discover_can_fall_back_to_initialize(world, params):
    client = world.client(world.repository(FILES), handshake=False)
    client.send({"id": "probe", "method": "server/discover", "params": params})
    assert "error" in client.receive()
    initialize(client)
    assert ids(client.search("total")) == ["cart.py::total"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdk_client(world, mode):
    server = mcp.StdioServerParameters(
        command=SATORI[0], args=[*SATORI[1:], "mcp"], env=world.env, cwd=world.repository(FILES)
    )

    async def talk():
        with anyio.fail_after(TIMEOUT):
            async with mcp.Client(server, mode=mode) as client:
                calls = [await client.call_tool("read_file", given) for given in ({"file": "cart.py"}, {"file": 3})]
                return await client.list_tools(), *calls

    listing, good, bad = anyio.run(talk)
    assert {tool.name for tool in listing.tools} >= TOOLS
    assert not good.is_error and "def total" in good.content[0].text
    assert bad.is_error and bad.content[0].text.startswith("invalid")


def test_every_revision_that_the_sdk_knows_is_spoken():
    assert [*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS] == HANDSHAKE_VERSIONS + STATELESS_VERSIONS


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdk_client_is_told_of_progress(own_world, mode):
    """The host is new, so starting its worker outlasts the first report."""
    root = own_world.repository({f"m{number}.py": "def f():\n    pass\n" * 50 for number in range(300)})
    server = mcp.StdioServerParameters(command=SATORI[0], args=[*SATORI[1:], "mcp"], env=own_world.env, cwd=root)
    reports = []

    async def note(progress, _total, message):
        reports.append((progress, message))

    async def talk():
        with anyio.fail_after(TIMEOUT):
            async with mcp.Client(server, mode=mode) as client:
                return await client.call_tool("index_codebase", {}, progress_callback=note)

    assert not anyio.run(talk).is_error
    assert reports and [progress for progress, _ in reports] == list(range(1, len(reports) + 1))


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        ("resources/list", {}, -32601),
        ("tools/call", {}, -32602),
        ("tools/call", {"name": "read_file", "arguments": []}, -32602),
        ("tools/call", READ | {"_meta": 3}, -32602),
        ("tools/call", READ | {"_meta": {VERSION_KEY: "2026-07-28"}}, -32602),
        ("tools/call", READ | envelope("2099-01-01"), -32022),
        ("tools/call", [1], -32600),
    ],
)
def test_a_wrong_request_gets_its_error_and_the_session_goes_on(world, method, params, code):
    client = world.client(world.repository(FILES))
    client.send({"id": "wrong", "method": method, "params": params})
    reply = client.receive()
    assert (reply["id"], reply["error"]["code"]) == ("wrong", code)
    assert "def total" in client.text("read_file", file="cart.py")


def test_tools_are_listed_with_no_usable_host(own_world):
    own_world.state.write_text("a file, not a folder")
    client = own_world.client(own_world.repository(FILES))
    assert {tool["name"] for tool in client.request("tools/list")["tools"]} >= TOOLS
    reply = client.once("list_codebases")
    assert reply["status"] == "failed" and "SATORI_HOME" in reply["message"]
    own_world.state.unlink()
    assert client.once("list_codebases")["status"] == "ok"


def test_the_default_tool_list_is_short_and_says_when_to_use_each_tool(world):
    tools = world.client(world.repository(FILES)).request("tools/list")["tools"]
    assert len(json.dumps({"tools": tools}, separators=(",", ":"))) < 9000
    assert all(tool["description"].startswith("Use ") for tool in tools)
    always = {tool["name"] for tool in tools if tool.get("_meta") == {"anthropic/alwaysLoad": True}}
    assert always == {"search_codebase", "get_context", "find_references"}


def test_the_schema_file_is_current():
    assert Path(SCHEMA_FILE).read_text() == generate(), "run python -m satori.frontends.mcp.schema"


def test_the_launcher_imports_only_the_standard_library():
    imported = set()
    for path in Path(SCHEMA_FILE).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    others = {name for name in imported if name.partition(".")[0] not in sys.stdlib_module_names}
    assert {name for name in others if not name.startswith("satori.launcher.")} == {"satori.__version__"}
