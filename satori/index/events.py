"""Everything that can happen to an open repository. Its loop takes these from one queue, in order."""

from concurrent.futures import Future
from enum import Enum

from msgspec import Struct

from satori.core.errors import SatoriError
from satori.store.segment import Segment

Completion = Future[SatoriError | None]  # The loop sets it to why the work failed, or to None once the work is done.


class Slot(Enum):
    """A place for one job beside the loop. There are three, so that a long job never holds up the saving of edits."""

    LONG = "upkeep"  # Reading references, embedding, compacting, storing, restoring or rebuilding.
    MERGE = "merge"
    COMMIT = "commit"


class CallEvent(Struct, frozen=True):
    """An event that a call sends. While one is in the queue, other calls queue behind it."""


class SyncWanted(CallEvent, frozen=True):
    """A call needs a snapshot with every edit that was finished before this event."""

    reply: Completion


class SearchComing(CallEvent, frozen=True):
    """The next sync is for a search, which needs no references."""


class ReferencesWanted(CallEvent, frozen=True):
    """A call waits until the snapshot has its references."""

    reply: Completion


class SettleWanted(CallEvent, frozen=True):
    """A call waits until every vector that can be had is in and stored, and all of it is on disk."""

    reply: Completion


class RebuildWanted(CallEvent, frozen=True):
    """A user has asked for a new base, made from the source alone."""


class RebuildReported(CallEvent, frozen=True):
    """A user has heard how the last rebuild ended, so the next `RebuildWanted` starts another."""


class DamageFound(CallEvent, frozen=True):
    """A verification has found damaged files. If `needs_rebuild`, only the source can make up for them."""

    files: list[str]
    needs_rebuild: bool


class TablesLost(CallEvent, frozen=True):
    """A verification has found tables missing from the vector store. Upkeep writes them again."""

    names: list[str]


class DamageReported(CallEvent, frozen=True):
    """A user has heard of this damage."""

    files: list[str]


class Tick(Struct, frozen=True):
    """About a second has passed. `flood_is_over` says that many files have changed, and that this has stopped."""

    flood_is_over: bool


class JobEnded(Struct, frozen=True):
    """A job has ended with nothing to publish. The events below are its other outcomes."""

    slot: Slot


class Rewritten(JobEnded, frozen=True):
    """A job has written a replacement for its segments."""

    segment: Segment


class RebuildEnded(JobEnded, frozen=True):
    outcome: Segment | SatoriError  # The new base, or why there is none.


class JobMetDamage(JobEnded, frozen=True):
    """A job has found that a file it needs is damaged or gone."""


class JobFailed(JobEnded, frozen=True):
    failure: SatoriError


Event = CallEvent | Tick | JobEnded
