"""Who makes a call, and what they may do. A front end makes the `Actor`, and nothing in a request can widen it."""

import math
import threading
from collections.abc import Callable
from enum import Flag, auto

from msgspec import Struct, field

from satori.api.folders import OpenFolders
from satori.api.settings import Settings
from satori.core.errors import Denied, Invalid


class Permission(Flag):
    READ = auto()  # Code and notes.
    MANAGE_INDEXES = auto()
    PROPOSE_NOTES = auto()
    LEASE = auto()
    REVIEW_NOTES = auto()  # Approve, trust, import and export them.
    CONSENT = auto()  # To sending a repository to a remote service.
    ANY_ROOT = auto()  # Read and index any folder, and open it to agents.


class Role(Struct, frozen=True):
    """What a kind of caller may do, and for how many seconds it waits for an index."""

    permissions: Permission
    first_build_seconds: float
    sync_seconds: float
    notes_seconds: float
    indexing_seconds: float  # When it has asked for the index to be built.
    catch_up_seconds: float = 0  # In place of a stale answer, while the sync makes progress.


AGENT = Role(
    Permission.READ | Permission.MANAGE_INDEXES | Permission.PROPOSE_NOTES | Permission.LEASE,
    first_build_seconds=10,  # Most repositories are done by then.
    sync_seconds=2,
    notes_seconds=10,
    indexing_seconds=20,
    catch_up_seconds=40,  # MCP clients commonly give a call a minute, and the answer needs the rest.
)
# An agent's program gives its whole start hook five seconds.
HOOK = Role(Permission.READ, first_build_seconds=10, sync_seconds=2, notes_seconds=1, indexing_seconds=0)
PERSON = Role(~Permission(0), math.inf, math.inf, math.inf, math.inf)


def agent_role(settings: Settings) -> Role:
    """Return AGENT, with SATORI_WAIT_SECONDS in place of its waits if that is set."""
    try:
        seconds = settings.wait_seconds()
    except Invalid:  # The call reports it, when it reads the other settings.
        return AGENT
    return AGENT if seconds is None else Role(AGENT.permissions, seconds, seconds, seconds, seconds)


class Cancelled(BaseException):
    """Ends a call for which its client no longer waits."""


class Question(Struct, frozen=True):
    """Something that only the user behind an agent can decide."""

    subject: str  # Tells it from other questions, so that an answer is never taken for another's.
    message: str


class Decision(Struct, frozen=True):
    """The user's answer to a question. It comes from the agent's program, and never from a call's arguments."""

    subject: str
    agrees: bool


class History:
    """What a client has been told and asked in its earlier calls."""

    def __init__(self) -> None:
        self.declined: set[str] = set()  # The subjects of the questions to which its user has said no.
        self._last_problems: dict[str, str] = {}

    def is_repeated(self, topic: str, problem: str) -> bool:
        """Record a problem, and say whether it was also the last one on this topic."""
        last = self._last_problems.get(topic)
        self._last_problems[topic] = problem
        return problem == last


class Actor(Struct, frozen=True):
    role: Role
    folders: OpenFolders
    settings: Settings
    has_memory: bool = False
    history: History = field(default_factory=History)
    report: Callable[[dict[str, object]], None] = lambda _: None  # Takes progress, and may raise Cancelled.
    cancelled: threading.Event = field(default_factory=threading.Event)
    decision: Decision | None = None

    def may(self, permission: Permission) -> bool:
        return permission in self.role.permissions

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Denied("Only the user can do that. Ask them to run the `satori` command in their own terminal.")

    def require_memory(self) -> None:
        if not self.has_memory:
            raise Denied("Memory is off. Turn it on with `satori install --memory`, or set SATORI_MEMORY=1.")
