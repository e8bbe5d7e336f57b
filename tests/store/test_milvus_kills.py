"""A real host and its children are killed at each of their requests to Milvus. It takes minutes."""

import threading
from contextlib import suppress
from itertools import count

import psutil
import pytest
from harness import ids, until, write
from stored import EDIT, FILES, case, index_of, verified

from satori.store.vector_stores.records import record_name

pytestmark = pytest.mark.real


def test_a_kill_at_any_request_leaves_a_whole_generation_and_no_orphan(own_world, milvus):
    from strict_milvus import TOKEN

    world, root = own_world, own_world.repository(FILES)
    world.env |= {"SATORI_VECTOR_STORE_PROVIDER": "milvus"}
    world.env |= {"MILVUS_ADDRESS": milvus.address, "MILVUS_TOKEN": TOKEN}
    indexed = world.run("index", "--yes", cwd=root)
    assert (indexed.returncode, indexed.stderr) == (0, "")
    write(root, EDIT)

    def stored_name():
        return record_name(verified(index_of(world.state, root)).segments[0])

    seen = []
    for step in count():
        requests, killed, old = count(), threading.Event(), stored_name()

        def kill(*_, step=step, requests=requests, killed=killed):
            if next(requests) == step:
                for process in world.processes():
                    with suppress(psutil.Error):
                        seen.extend((*process.environ().values(), *process.cmdline()))
                world.close()
                killed.set()

        milvus.after = kill
        arguments = {"action": "reindex", "waitMs": 0}
        world.client(root).send(
            {"id": 9, "method": "tools/call", "params": {"name": "manage_index", "arguments": arguments}}
        )
        until(lambda: killed.is_set() or (old not in milvus.tables() and milvus.tables() == [stored_name()]))  # noqa: B023
        milvus.after = lambda *_: None
        with case(f"request {step}"):
            assert stored_name() in ("", *milvus.tables())
            client = world.client(root)
            assert ids(client.search("dog")) == ["b.py::stroll"]
            assert client.call("manage_index", action="sync")["state"] == "ready"
            until(lambda: milvus.tables() == [stored_name()])
            assert client.call("manage_index", action="repair")["warnings"] == []
        if not killed.is_set():
            break
    assert step > 10 and "satori.store.vector_stores.milvus.child" in seen and TOKEN not in " ".join(seen)
