"""Lets the hosts of many tests share one import of LanceDB.

A host writes each new index to LanceDB in a child, which spends two seconds on that import. Tests make hundreds of
indexes. So a `sitecustomize` module makes that child, as it starts, hand its standard streams to a server that has done
the import and forks. The fork runs the real module, and the first process stands in for it: it exits with the fork's
status, and the fork is killed if it is. Nothing in the host is replaced.
"""

import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import warnings
from contextlib import contextmanager

MODULE = "satori.store.vector_stores.lance.child"
_STREAMS = [0, 1, 2]


@contextmanager
def serving_lance(folder):
    """Run the server, and yield the variable that sends a host's LanceDB children to it."""
    address = str(folder / "socket")
    hook = f"import runpy; runpy.run_path({__file__!r})['stand_in']({address!r})"
    (folder / "sitecustomize.py").write_text(f"import sys\nif {MODULE!r} in sys.orig_argv:\n    {hook}\n")
    env = {"HOME": str(folder), "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}  # As in a host.
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(address)
        listener.listen()
        server = subprocess.Popen([sys.executable, "-P", __file__], stdin=listener, env=env)
    try:
        yield {"PYTHONPATH": str(folder)}
    finally:
        server.kill()
        server.wait()


def stand_in(address):
    """Have the server run this process's command, and exit as that does."""
    arguments = sys.orig_argv[sys.orig_argv.index(MODULE) :]
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.connect(address)
    socket.send_fds(server, [json.dumps([arguments, dict(os.environ)]).encode()], _STREAMS)
    os._exit(int(server.recv(16) or 1))


def _serve():
    listener = socket.socket(fileno=os.dup(0))
    tests = os.pidfd_open(os.getppid())
    for module in (
        "satori.store.vector_stores.lance.table",
        "satori.store.vector_stores.lance.store",
        "pyarrow.dataset",
    ):
        importlib.import_module(module)
    importlib.import_module("pyarrow").array([1]).to_numpy()  # pyarrow leaves some imports to its first use.
    warnings.filterwarnings("ignore", "lancedb fork support")  # It has no threads yet.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel reaps the supervisors.
    while tests not in select.select([listener, tests], [], [])[0]:  # It does not outlive a run that is killed.
        connection, _ = listener.accept()
        with connection:
            if os.fork() == 0:
                try:
                    listener.close()
                    _supervise(connection)
                finally:
                    os._exit(0)


def _supervise(connection):
    """Fork the child. Report its exit status, or kill it once its stand-in has gone."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    message, streams, *_ = socket.recv_fds(connection, 1 << 17, len(_STREAMS))
    arguments, env = json.loads(message)
    pid = os.fork()
    if pid == 0:
        _run_module(arguments, env, streams)
    select.select([connection, os.pidfd_open(pid)], [], [])
    os.kill(pid, signal.SIGKILL)
    _, status = os.waitpid(pid, 0)
    connection.send(b"%d" % abs(os.waitstatus_to_exitcode(status)))


def _run_module(arguments, env, streams):
    try:
        for stream, number in zip(streams, _STREAMS, strict=True):
            os.dup2(stream, number)
        os.environ.clear()
        os.environ.update(env)
        sys.argv = arguments
        runpy.run_module(MODULE, run_name="__main__")
        os._exit(0)
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve()
