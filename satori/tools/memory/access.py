"""One call's view of a repository's notes, and of the code that they are anchored to."""

import math
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from satori.errors import Invalid, NotReady, SatoriError
from satori.indexing.failures import WriteFailed
from satori.memory.code import Code
from satori.memory.folder import has_notes_folder
from satori.memory.judge import UNKNOWN, Verdict, unjudged
from satori.memory.notebook import path_of
from satori.memory.shelf import shelf_of
from satori.search.query import Query
from satori.store.snapshot import Snapshot
from satori.store.vectors import Probe
from satori.tools.asking import query_probe
from satori.tools.call import FIRST_BUILD_SECONDS, Call
from satori.tools.symbols import find_symbol
from satori.tools.text import count

HOOK_SECONDS = 1  # For the code's index and for parsing. An agent gives its whole start hook five.
_MAX_NAMED_FLAWS = 3


class Memory:
    def __init__(self, call: Call, for_query: bool = False) -> None:
        """The call has found its root."""
        session = call.session
        self.call, self._code = call, call.repository()
        self._shelf = shelf_of(self._code, session.library.workers)
        self.snapshot: Snapshot | None = None  # Of the notes. The notebook does not keep it alive.
        if has_notes_folder(call.root):
            notes = session.library.open(call.root, session.supply, session.access, notes=True)
            self.snapshot = call.fresh(notes, for_query)
        self.notebook, self.judge = self._shelf.notebook(self.snapshot), self._shelf.judge

    def probe(self, query: Query, brief: bool) -> Probe | None:
        return query_probe(self.call, self.snapshot, query, brief) if self.snapshot else None

    def warn_of_flaws(self) -> None:
        flawed = self.notebook.flawed
        for note in flawed[:_MAX_NAMED_FLAWS]:
            self.call.warn("NOTE_INVALID", f"{path_of(note)} {note.flaw}. It is left as it is, and not used.")
        if (more := len(flawed) - _MAX_NAMED_FLAWS) > 0:
            self.call.warn("NOTE_INVALID", f"`satori notes lint` names {more:,} more.")

    def verdicts(self, anchors: Collection[str], seconds: float = FIRST_BUILD_SECONDS) -> dict[str, Verdict]:
        """An agent waits that long at most. What is not known by then is UNKNOWN, with a warning."""
        if not anchors:
            return {}
        session, start = self.call.session, time.monotonic()
        seconds = math.inf if session.command_line else HOOK_SECONDS if session.is_hook else seconds
        try:
            with self.judge.sitting(self.code_snapshot(seconds)) as code:
                verdicts = self.judge.decide(code, anchors, start + seconds)
            why = "Repeat the call in a moment."
        except (NotReady, WriteFailed) as error:
            verdicts, why = {anchor: unjudged(anchor) for anchor in anchors}, str(error)
        if unknown := [verdict.state for verdict in verdicts.values()].count(UNKNOWN):
            self.call.warn("ANCHORS_UNCHECKED", f"The code of {count(unknown, 'anchor')} is not checked yet. {why}")
        return verdicts

    def code_snapshot(self, seconds: float) -> Snapshot:
        """The one that the call has answered from, or a fresh one. Never a stale one: that could not judge."""
        call = self.call
        if call.answered_from is None or call.stale:
            call.answered_from = self._code.fresh(seconds, call.report, impatient=True).snapshot
            call.generation = call.generation or call.answered_from.number
        return call.answered_from

    @contextmanager
    def code(self) -> Iterator[Code]:
        seconds = math.inf if self.call.session.command_line else FIRST_BUILD_SECONDS
        with self.judge.sitting(self.code_snapshot(seconds)) as code:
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
            raise type(error)(f"Nothing was saved, because of an anchor. {error}", **error.fields) from None
        call.warnings = warnings
        with self.code() as code:
            if (spot := code.outline(file.path).get(symbol.qualified if symbol else "")) is None:
                raise Invalid(f"Nothing was saved: {file.path} has just changed. Repeat the call.")
            return str(code.pin(spot))
