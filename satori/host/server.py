"""Accepts sessions, each on a thread, and ends the host when it is idle or told to."""

import logging
import os
import selectors
import signal
import socket
import threading
import time

import msgspec

from satori.api.settings import DEFAULT_IDLE_SECONDS, Settings
from satori.api.workspace import Workspace
from satori.core.errors import Invalid
from satori.core.faults import log_fault
from satori.frontends.cli.server import run_command
from satori.frontends.connection import Connection
from satori.frontends.mcp.server import serve_agent
from satori.frontends.session import Hello, agent_session, hook_session, person_session
from satori.host.capacity import full_message, session_limit
from satori.host.listener import TERMINATED, TERMINATED_GOODBYE, Listener
from satori.launcher.protocol import goodbye
from satori.launcher.sockets import peer

log = logging.getLogger(__name__)

TICK_SECONDS = 0.5
FIRST_SESSION_SECONDS = 10  # The least that a host waits for whoever started it.
_GOODBYE_SECONDS = 1


class Host:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._workspace = Workspace()
        self._connections: set[Connection] = set()
        self._session_limit = session_limit()
        self._session_slots = threading.Semaphore(self._session_limit)
        idle_seconds = _idle_seconds(Hello("", dict(os.environ)))
        self._leave_at = time.monotonic() + max(idle_seconds, FIRST_SESSION_SECONDS)

    def run(self) -> str:
        """Serve until the host is idle or told to stop, and return why it ended."""
        signals = _signal_descriptor()
        threading.Thread(target=self._tick, daemon=True).start()
        with selectors.DefaultSelector() as selector:
            selector.register(signals, selectors.EVENT_READ)
            for listening in (self._listener.agents, self._listener.shell):
                listening.setblocking(False)
                selector.register(listening, selectors.EVENT_READ, listening)
            while True:
                for key, _ in selector.select(TICK_SECONDS):
                    if key.fd == signals:
                        self._say_goodbye()
                        return TERMINATED
                    self._accept(key.data)
                if not self._listener.is_ours():
                    return "its socket was removed"
                if not self._connections and time.monotonic() >= self._leave_at and not self._workspace.busy:
                    return "idle"

    def _accept(self, listening: socket.socket) -> None:
        try:
            connected, _ = listening.accept()
        except (BlockingIOError, ConnectionError):  # It has left the queue again.
            return
        except OSError as error:  # No descriptor is free. The client stays in the queue until one is.
            log_fault(log, error)
            time.sleep(TICK_SECONDS)
            return
        connected.setblocking(True)
        connection = Connection(connected)
        self._connections.add(connection)
        is_person = listening is self._listener.shell
        threading.Thread(target=self._greet, args=(connected, connection, is_person), daemon=True).start()

    def _greet(self, connected: socket.socket, connection: Connection, is_person: bool) -> None:
        try:
            if peer(connected)[1] != os.getuid():
                log.warning("refused a connection from another user")
                return
            hello = msgspec.json.decode(connection.receive() or b"", type=Hello)
            if not self._session_slots.acquire(blocking=False):
                # Hanging up frees the descriptor. The client connects again at its next call.
                connection.send(goodbye("denied", full_message(self._session_limit)))
            elif answer := self._serve(connection, hello, is_person):
                connection.send(answer)  # The session has ended first, so whatever follows the command comes after it.
        except (OSError, msgspec.DecodeError):
            pass
        except Exception as error:
            log_fault(log, error)
        finally:
            self._connections.discard(connection)
            connection.close()

    def _serve(self, connection: Connection, hello: Hello, is_person: bool) -> bytes | None:
        """Run a session, and return its answer if it is a command."""
        try:
            if is_person:
                return run_command(connection, person_session(self._workspace, hello))
            if hello.is_hook:
                return run_command(connection, hook_session(self._workspace, hello))
            serve_agent(connection, agent_session(self._workspace, hello))
            return None
        finally:
            self._session_slots.release()
            self._leave_at = time.monotonic() + _idle_seconds(hello)  # Only a session decides this.

    def _say_goodbye(self) -> None:
        """Tell each client on a thread of its own, so that one which does not read delays no other."""
        deadline = time.monotonic() + _GOODBYE_SECONDS
        connections = self._connections.copy()
        threads = [threading.Thread(target=each.send, args=[TERMINATED_GOODBYE], daemon=True) for each in connections]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(deadline - time.monotonic())

    def _tick(self) -> None:
        while True:
            time.sleep(2 * TICK_SECONDS)
            try:
                self._workspace.tick()
            except Exception as error:
                log_fault(log, error)


def _signal_descriptor() -> int:
    """Return a descriptor that becomes readable when the process is told to stop."""
    readable, writable = os.pipe()
    os.set_blocking(writable, False)
    signal.set_wakeup_fd(writable)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    return readable


def _idle_seconds(hello: Hello) -> float:
    try:
        return Settings(hello.env, hello.cwd).idle_seconds()
    except Invalid:  # Its calls say so.
        return DEFAULT_IDLE_SECONDS


def serve(listener: Listener) -> str:
    return Host(listener).run()
