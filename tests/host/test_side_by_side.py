"""A session's calls run side by side. Each call here waits for its client's roots until the test gives them."""

from harness import until

from satori.frontends.mcp.turns import MAX_SESSION_CALLS

CALL = {"method": "tools/call", "params": {"name": "list_codebases"}}


def client_with_roots(world):
    client = world.client(world.repository({}), handshake=False)
    client.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}})
    return client


def give_roots(client, asked):
    assert asked["method"] == "roots/list"
    client.send({"id": asked["id"], "result": {"roots": []}})


def test_a_waiting_call_delays_no_later_one_and_can_be_cancelled(world):
    client = client_with_roots(world)
    client.send(CALL | {"id": "first"})
    unanswered = client.receive()
    client.send(CALL | {"id": "second"})
    give_roots(client, client.receive())
    assert client.receive()["id"] == "second"
    client.send({"method": "notifications/cancelled", "params": {"requestId": "first"}})
    withdrawn = client.receive()
    assert (withdrawn["method"], withdrawn["params"]) == ("notifications/cancelled", {"requestId": unanswered["id"]})


def test_calls_past_a_sessions_limit_queue_and_other_sessions_go_on(world):
    client = client_with_roots(world)
    for number in range(MAX_SESSION_CALLS + 1):
        client.send(CALL | {"id": f"call {number}"})
    asked = [client.receive() for _ in range(MAX_SESSION_CALLS)]
    assert world.client(world.repository({})).once("list_codebases")["status"] == "ok"

    give_roots(client, asked.pop())
    answered = [client.receive()]  # Only after this reply does the last call start, and ask.
    asked.append(client.receive())
    for each in asked:
        give_roots(client, each)
    answered += [client.receive() for _ in asked]
    assert len({reply["id"] for reply in answered if "result" in reply}) == MAX_SESSION_CALLS + 1


def test_a_client_that_goes_during_its_first_call_does_not_keep_the_host(own_world, voyage):
    """The call waits for the user's consent, which may take ten minutes."""
    root = own_world.repository({"cart.py": "def total():\n    return 1\n"})
    client = own_world.client(root, handshake=False, SATORI_IDLE_SECONDS="0", **voyage.env)
    client.initialize(elicitation={})
    client.send({"id": "first", "method": "tools/call", "params": {"name": "index_codebase"}})
    assert client.receive()["method"] == "elicitation/create"
    client.close()
    until(lambda: not own_world.processes("satori.host"))
