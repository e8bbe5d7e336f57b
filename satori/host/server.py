"""Accepts sessions, and ends the host when it is idle or told to."""

import functools
import logging
import os
import signal
import time

import anyio
import msgspec
from anyio.abc import SocketAttribute, SocketListener, SocketStream

from satori.api.settings import DEFAULT_IDLE_SECONDS, Settings
from satori.api.workspace import Workspace
from satori.core.errors import Invalid
from satori.core.faults import log_fault
from satori.frontends.cli.server import serve_command
from satori.frontends.connection import GONE, Connection
from satori.frontends.mcp.server import serve_agent
from satori.frontends.session import Hello, agent_session, hook_session, person_session
from satori.host.capacity import full_message, session_limit
from satori.host.listener import TERMINATED, TERMINATED_GOODBYE, Listener
from satori.launcher.protocol import goodbye
from satori.launcher.sockets import peer

log = logging.getLogger(__name__)

TICK_SECONDS = 0.5
FIRST_SESSION_SECONDS = 10  # The least that a host waits for whoever started it.


class Host:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._workspace = Workspace()
        self._connections: set[Connection] = set()
        self._sessions = 0
        self._session_limit = session_limit()
        idle_seconds = _idle_seconds(Hello("", dict(os.environ)))
        self._leave_at = time.monotonic() + max(idle_seconds, FIRST_SESSION_SECONDS)
        self._reason = ""  # Why it ends.

    async def run(self) -> str:
        """Serve until the host is idle or told to stop, and return why it ended."""
        agents = await SocketListener.from_socket(self._listener.agents)
        shell = await SocketListener.from_socket(self._listener.shell)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(agents.serve, functools.partial(self._accept, is_person=False), tasks)
            tasks.start_soon(shell.serve, functools.partial(self._accept, is_person=True), tasks)
            tasks.start_soon(self._until_signalled, tasks.cancel_scope)
            tasks.start_soon(self._tick)
            await self._until_idle()
            tasks.cancel_scope.cancel()
        return self._reason

    async def _accept(self, stream: SocketStream, is_person: bool) -> None:
        connection = Connection(stream)
        self._connections.add(connection)
        try:
            if peer(stream.extra(SocketAttribute.raw_socket))[1] != os.getuid():
                log.warning("refused a connection from another user")
                return
            hello = msgspec.json.decode(await connection.receive(), type=Hello)
            if self._sessions < self._session_limit:
                await self._serve(connection, hello, is_person)
            else:  # Hanging up frees the descriptor. The client connects again at its next call.
                await connection.say_goodbye(goodbye("denied", full_message(self._session_limit)))
        except (*GONE, msgspec.DecodeError):
            pass
        except Exception as error:
            log_fault(log, error)
        finally:
            self._connections.discard(connection)
            await anyio.aclose_forcefully(stream)

    async def _serve(self, connection: Connection, hello: Hello, is_person: bool) -> None:
        self._sessions += 1
        try:
            if is_person:
                await serve_command(connection, person_session(self._workspace, hello))
            elif hello.is_hook:
                await serve_command(connection, hook_session(self._workspace, hello))
            else:
                await serve_agent(connection, agent_session(self._workspace, hello))
        finally:
            self._sessions -= 1
            self._leave_at = time.monotonic() + _idle_seconds(hello)  # Only a session decides this.

    async def _until_signalled(self, scope: anyio.CancelScope) -> None:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
            await anext(signals)
            with anyio.move_on_after(1):
                async with anyio.create_task_group() as goodbyes:  # A client that does not read delays no other.
                    for connection in self._connections:
                        goodbyes.start_soon(connection.say_goodbye, TERMINATED_GOODBYE)
            self._reason = TERMINATED
            scope.cancel()

    async def _until_idle(self) -> None:
        while not self._reason:
            await anyio.sleep(TICK_SECONDS)
            if not self._listener.is_ours():
                self._reason = "its socket was removed"
            elif not self._connections and not self._workspace.busy and time.monotonic() >= self._leave_at:
                self._reason = "idle"

    async def _tick(self) -> None:
        while True:
            await anyio.sleep(2 * TICK_SECONDS)
            try:
                await anyio.to_thread.run_sync(self._workspace.tick, abandon_on_cancel=True)
            except Exception as error:
                log_fault(log, error)


def _idle_seconds(hello: Hello) -> float:
    try:
        return Settings(hello.env, hello.cwd).idle_seconds()
    except Invalid:  # Its calls say so.
        return DEFAULT_IDLE_SECONDS


def serve(listener: Listener) -> str:
    return anyio.run(Host(listener).run)
