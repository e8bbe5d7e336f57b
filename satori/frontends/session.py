"""One client's connection: what it said of itself, and the actor that each of its calls has."""

import functools
import os
import threading
from collections.abc import Callable

from msgspec import Struct

from satori.api.actor import AGENT, HOOK, PERSON, Actor, Decision, History, Role, agent_role
from satori.api.folders import OpenFolders
from satori.api.settings import Settings
from satori.api.workspace import Workspace
from satori.frontends.render.style import Style
from satori.launcher.variables import WORKSPACE, is_unexpanded


class Hello(Struct):
    """The first line on a connection, which launcher/protocol.py writes."""

    cwd: str
    env: dict[str, str]
    is_hook: bool = False  # It makes one call as a command does, for an agent that is starting.


class Session:
    def __init__(self, workspace: Workspace, role: Role, folders: OpenFolders, settings: Settings) -> None:
        """The role comes from the socket that the client is on. Nothing that it sends can widen that."""
        self.workspace = workspace
        self.role = role
        self.folders = folders
        self.settings = settings
        self.style = Style(is_shell=folders.is_shell)
        self._history = History()

    @functools.cached_property
    def has_memory(self) -> bool:
        """It is settled once, since the client has been given its list of tools."""
        return self.settings.has_memory

    def actor(
        self, report: Callable[[dict[str, object]], None], cancelled: threading.Event, decision: Decision | None
    ) -> Actor:
        """Make the actor of one call, with `config.toml` as it is now."""
        self.settings = self.settings.current()
        role = agent_role(self.settings) if self.role is AGENT else self.role
        return Actor(role, self.folders, self.settings, self.has_memory, self._history, report, cancelled, decision)


def agent_session(workspace: Workspace, hello: Hello) -> Session:
    """SATORI_WORKSPACE stands in for the working directory, since some clients start their servers at home."""
    named = hello.env.get(WORKSPACE, "").strip()
    start = hello.cwd
    if named and not is_unexpanded(named):
        start = os.path.realpath(os.path.join(hello.cwd, os.path.expanduser(named)))
    return Session(workspace, AGENT, OpenFolders(start), Settings(hello.env, hello.cwd))


def hook_session(workspace: Workspace, hello: Hello) -> Session:
    return Session(workspace, HOOK, OpenFolders(hello.cwd), Settings(hello.env, hello.cwd))


def person_session(workspace: Workspace, hello: Hello) -> Session:
    return Session(workspace, PERSON, OpenFolders(hello.cwd, is_shell=True), Settings(hello.env, hello.cwd))
