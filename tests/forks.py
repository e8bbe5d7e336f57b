"""Starts real processes in milliseconds, by forking them from a server that has done Satori's imports."""

import gc
import importlib
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from satori.index import compactor
from satori.store.vector_stores.lance import child as lance_child

COMPACTOR = compactor.__name__
LANCE = lance_child.__name__


class Child:
    """Offers as much of `Popen` as the host uses."""

    def __init__(self, fork, waitpid=os.waitpid):
        """Start the child. `fork` gets its stdin and stdout, and returns its id."""
        (their_in, our_in) = os.pipe()
        (our_out, their_out) = os.pipe()
        self.pid = fork([their_in, their_out])
        self.returncode = None
        self._waitpid = waitpid
        os.close(their_in)
        os.close(their_out)
        self.stdin = os.fdopen(our_in, "wb")
        self.stdout = os.fdopen(our_out, "rb")

    def poll(self):
        return self.wait(os.WNOHANG)

    def wait(self, flags=0):
        if self.returncode is None and (ended := self._waitpid(self.pid, flags))[0]:
            self.returncode = os.waitstatus_to_exitcode(ended[1])
        return self.returncode

    def kill(self):
        if self.returncode is None:
            os.kill(self.pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stdout.close()
        with suppress(BrokenPipeError):
            self.stdin.close()
        self.wait()


def fork(descriptors, function, *arguments):
    """Run a function in a forked child, which has `descriptors` as 0, 1, 3 and so on, and no others but stderr."""
    if pid := os.fork():
        return pid
    try:
        high = [os.dup2(descriptor, 900 + at) for at, descriptor in enumerate(descriptors)]
        for descriptor, number in zip(high, (0, 1, *range(3, 10)), strict=False):
            os.dup2(descriptor, number)
        os.closerange(len(descriptors) + 1, 1000)
        function(*arguments)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


_MAINS = {COMPACTOR: compactor.main, LANCE: lance_child.main}


def _serve_on_3(main):
    os.dup2(3, 0)
    main()


def fork_job(command, connection, _env):
    """Stand in for `satori.core.child._spawn` in a process that the server has forked."""
    return Child(lambda pipes: fork([*pipes, connection.fileno()], _serve_on_3, _MAINS[command[-1]]))


class ForkServer:
    def __init__(self):
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._lock = threading.Lock()
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}  # As in a host.
        with theirs:
            self._process = subprocess.Popen([sys.executable, Path(__file__)], stdin=theirs, env=env)

    def start(self, function, *arguments, descriptors=()):
        """Run a function in a new process, with the caller's environment. The server must be able to import it."""
        request = ("fork", dict(os.environ), function, *arguments)
        return Child(lambda pipes: self._ask(request, [*pipes, *descriptors]), lambda *it: self._ask(("wait", *it)))

    def spawning(self, real, mains=_MAINS, started=None):
        """Return a stand-in for `satori.core.child._spawn` that forks these modules, and adds each to `started`."""

        def spawn(command, connection, env):
            if command[-1] not in mains:
                return real(command, connection, env)
            child = self.start(_serve_on_3, mains[command[-1]], descriptors=[connection.fileno()])
            child.stdin.close()
            child.stdout.close()
            if started is not None:
                started.append(child)
            return child

        return spawn

    def close(self):
        self._socket.close()
        self._process.kill()
        self._process.wait()

    def _ask(self, request, descriptors=()):
        with self._lock:
            socket.send_fds(self._socket, [pickle.dumps(request)], descriptors)
            return pickle.loads(self._socket.recv(1000))


def _run_in(env, function, *arguments):
    os.environ.clear()
    os.environ.update(env)
    function(*arguments)


def _serve():
    for module in ("satori.store.vector_stores.lance.table", "pyarrow.dataset"):
        importlib.import_module(module)
    pa.array([1]).to_numpy()  # pyarrow leaves some imports to its first use.
    warnings.filterwarnings("ignore", "lancedb fork support")  # It has no threads yet.
    gc.freeze()
    client = socket.socket(fileno=os.dup(0))
    while (received := socket.recv_fds(client, 1 << 17, 8))[0]:
        (action, *arguments) = pickle.loads(received[0])
        descriptors = received[1]
        answer = fork(descriptors, _run_in, *arguments) if action == "fork" else os.waitpid(*arguments)
        for descriptor in descriptors:
            os.close(descriptor)
        client.send(pickle.dumps(answer))


if __name__ == "__main__":
    _serve()
