"""The offline runtime, as the kernel sees it: every process is traced, the detached host and its workers too."""

import re
import shutil
import socket
import subprocess
import sys

import pytest
from harness import SATORI, TIMEOUT, Client, codes, ids, until

FILES = {"garage.py": "def park(automobile):\n    return automobile\n", "kennel.py": "def park(hound):\n    pass\n"}
SENDING = "connect,sendto,sendmsg,sendmmsg"

# It connects as a worker would: from a thread, in a process that has left its parent and its session.
STRAY = """
import os, socket, sys, threading
if not os.fork():
    os.setsid()
    threading.Thread(target=socket.create_connection, args=[("127.0.0.1", int(sys.argv[1]))]).start()
"""


@pytest.fixture
def strace(tmp_path):
    """The words to put before a command, and the file that they write."""
    trace = tmp_path / "trace"
    words = ["strace", "-f", "--seccomp-bpf", "-qq", "-s", "200", "-e", f"trace=execve,{SENDING}", "-o", str(trace)]
    if not shutil.which("strace") or subprocess.run([*words, "true"], capture_output=True).returncode:
        pytest.skip("needs `strace`, and the right to trace")
    return words, trace


def network_addresses(trace):
    """Looking a name up counts, also through a resolver's local socket."""
    addresses = re.findall(r"\{sa_family=(AF_\w+, [^}]*)\}", trace.read_text(errors="replace"))
    return [each for each in addresses if each.startswith(("AF_INET", "AF_PACKET")) or "resolve" in each]


def test_an_offline_index_search_and_rerank_open_no_network_connection(own_world, lateon_folder, strace):
    words, trace = strace
    env = own_world.env | {"SATORI_RERANKER_PROVIDER": "lateon", "SATORI_LATEON_MODEL_PATH": str(lateon_folder)}
    del env["HF_HUB_OFFLINE"]
    del env["PYTHONPATH"]  # So LanceDB's child is no fork of another process, and is traced.
    env["VOYAGE_API_KEY"] = "a key alone switches nothing on"
    client = Client(own_world.repository(FILES), env, command=[*words, *SATORI])
    try:
        vectors = client.call("manage_index", action="create")["vectors"]
        assert vectors["embedded"] == vectors["total"] > 0
        until(lambda: any(b'"lance/' in each.read_bytes() for each in own_world.state.glob("repos/*/CURRENT")))

        def reranked():
            reply = client.search("where do we park a car", debug=True)
            return not any(code.startswith("RERANKER") for code in codes(reply)) and reply

        assert ids(until(reranked))[0] == "garage.py::park"
        client.process.stdin.close()
        assert own_world.run("terminate").returncode == 0
        client.process.wait(TIMEOUT)  # strace ends with the last process that it follows.
    finally:
        client.close()
    started = set(re.findall(r'execve\(.*"-m", "(satori[\w.]*)"', trace.read_text(errors="replace")))
    assert started >= {"satori.host.main", "satori.index.worker", "satori.store.vector_stores.lance.child"}
    assert "satori.search.rerank.child" in started
    assert network_addresses(trace) == []


def test_the_trace_shows_a_connection_of_a_detached_process(strace):
    words, trace = strace
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        subprocess.run([*words, sys.executable, "-c", STRAY, str(port)], check=True, timeout=TIMEOUT)
    (address,) = network_addresses(trace)
    assert f"htons({port})" in address
