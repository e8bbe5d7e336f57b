"""One call's view of a repository's notes, and of the code that they are anchored to."""

import math
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from satori.core.errors import Invalid, NotReady, SatoriError
from satori.index.failures import WriteFailed
from satori.index.repository import Repository
from satori.notes.cache import note_cache_of
from satori.notes.checker import AnchorChecks, CheckReport
from satori.notes.code import Code
from satori.notes.folder import has_notes_folder
from satori.notes.notebook import path_of
from satori.search.query import Query
from satori.store.snapshot import Snapshot
from satori.store.vectors import Probe
from satori.tools.asking import query_probe
from satori.tools.call import FIRST_BUILD_SECONDS, SYNC_SECONDS, Call
from satori.tools.symbols import find_span, find_symbol
from satori.tools.text import count

HOOK_SECONDS = 1  # For the code's index and for parsing. An agent gives its whole start hook five.
_MAX_NAMED_FLAWS = 3


def open_notes(call: Call) -> Repository | None:
    """Their index, if there is a notes folder. Raises Denied if a link or a file has its place."""
    if not has_notes_folder(call.root):
        return None
    return call.session.open_index(call.root, notes=True)


class Memory:
    def __init__(self, call: Call, for_query: bool = False, is_aside: bool = False) -> None:
        """The call has found its root. Notes that are only an aside to its answer are not waited for long."""
        session, self._is_aside = call.session, is_aside
        own = math.inf if session.command_line else HOOK_SECONDS if session.is_hook else FIRST_BUILD_SECONDS
        self._seconds = SYNC_SECONDS if is_aside else own
        self.call, self._code = call, call.opened or call.repository()
        self._cache = note_cache_of(self._code, session.library.workers)
        self.snapshot: Snapshot | None = None  # Of the notes. The notebook does not keep it alive.
        if notes := open_notes(call):
            self.snapshot = (
                notes.fresh(self._patience(notes), call.report).snapshot if is_aside else call.fresh(notes, for_query)
            )
        self.notebook, self.checker = self._cache.notebook(self.snapshot), self._cache.checker

    def probe(self, query: Query, brief: bool) -> Probe | None:
        return query_probe(self.call, self.snapshot, query, brief) if self.snapshot else None

    def warn_of_flaws(self) -> None:
        flawed = self.notebook.flawed
        for note in flawed[:_MAX_NAMED_FLAWS]:
            self.call.warn("NOTE_INVALID", f"{path_of(note)} {note.flaw}. It is left as it is, and not used.")
        if (more := len(flawed) - _MAX_NAMED_FLAWS) > 0:
            self.call.warn("NOTE_INVALID", f"`satori notes lint` names {more:,} more.")

    def checks(self, anchors: list[str]) -> AnchorChecks:
        return self._report(self.checker.decide, anchors).checks

    def report_on_active(self) -> CheckReport:
        return self._report(self.checker.decide_all, self.notebook.anchored)

    @contextmanager
    def code(self) -> Iterator[Code]:
        """The judge's turn, on the snapshot that the call has answered from or a fresh one. Never on a stale one."""
        call = self.call
        if call.answered_from is None or call.stale:
            call.answered_from = self._code.fresh(self._patience(self._code), call.report, impatient=True).snapshot
            call.generation = call.generation or call.answered_from.number
        with self.checker.locked_on(call.answered_from, self._seconds) as code:
            yield code

    def pin(self, target: str) -> str:
        """The anchor for a symbol or a file, written as any tool takes it."""
        call = self.call
        call.within, warnings = "", list(call.warnings)
        try:
            file, symbol = find_symbol(call, target)
        except (NotReady, WriteFailed):
            raise
        except SatoriError as error:
            cause = str(error).replace("as `symbol`", "in its place")
            if find_span(call, target):
                cause = "It cannot be a range of lines. Name the symbol, or one line in it."
            raise type(error)(f"Nothing was saved, because of an anchor. {cause}", **error.fields) from None
        call.warnings = warnings
        with self.code() as code:
            if (spot := code.spot(file.path, symbol.qualified if symbol else "")) is None:
                raise Invalid(f"Nothing was saved: {file.path} has just changed. Repeat the call.")
            return str(code.pin(spot))

    def _patience(self, repository: Repository) -> float:
        return 0 if self._is_aside and repository.building else self._seconds

    def _report(self, decide: Callable[[Collection[str], float], CheckReport], anchors: Collection[str]) -> CheckReport:
        """What is not known in time is UNKNOWN, with a warning."""
        report, why = CheckReport(AnchorChecks(), len(anchors)), "Repeat the call in a moment."
        try:
            if anchors:
                with self.code():
                    report = decide(anchors, time.monotonic() + self._seconds)
        except (NotReady, WriteFailed) as error:
            why = str(error)
        if report.unknown:
            self.call.warn(
                "ANCHORS_UNCHECKED", f"The code of {count(report.unknown, 'anchor')} is not checked yet. {why}"
            )
        return report
