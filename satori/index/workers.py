"""The host's side of the parse workers. A file that crashes or stalls one loses only its own outline."""

import logging
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from msgspec.structs import replace

from satori.core.child import Child, ChildLost
from satori.core.errors import SatoriError
from satori.core.system import usable_cores
from satori.extract.uses import Uses
from satori.index.wire import (
    DigestRequest,
    Digests,
    Extracted,
    Given,
    Outline,
    OutlineRequest,
    ParseRequest,
    SketchedFile,
    UsesRequest,
    WorkerReply,
    WorkerRequest,
)
from satori.launcher.state import log_path
from satori.source.reading import SourceFile

log = logging.getLogger(__name__)

MAX_WORKERS = 8  # Past this, the one thread that writes the index is the limit.
BATCH_FILES = 48
_BATCH_BYTES = 1_000_000  # A batch's facts take several times this, and a few batches for each worker are under way.
_GIVEN_BATCH_BYTES = 150_000  # A package is small and a call waits for it, so its work has to be shared evenly.
SILENCE_SECONDS = 180  # For a worker that is stuck without using CPU; its own timer covers the rest.

T = TypeVar("T")
U = TypeVar("U")

Batch = list[tuple[SourceFile, Extracted]]
Give = Callable[[SourceFile], Given]  # Reads the files that lie under no root.
_Worker = Child[WorkerRequest, Any]  # The reply's type depends on the request's.


def _new_worker() -> _Worker:
    return Child("satori.index.worker", WorkerReply, SILENCE_SECONDS)


def batches_of(files: list[T], sizes: list[int], most_bytes: int = _BATCH_BYTES) -> list[list[T]]:
    batches: list[list[T]] = []
    held = 0
    for file, size in zip(files, sizes, strict=True):
        if not batches or len(batches[-1]) == BATCH_FILES or held + size > most_bytes:
            batches.append([])
            held = 0
        batches[-1].append(file)
        held += size
    return batches


class Workers:
    def __init__(self) -> None:
        self._count = min(usable_cores(), MAX_WORKERS)
        self._threads = ThreadPoolExecutor(self._count, "parse")
        self._short_jobs = threading.Semaphore(self._count)
        self._idle: deque[_Worker] = deque()

    def outline(self, root: str, file: SourceFile, give: Give | None = None) -> Extracted:
        with self._short_jobs:
            return self._parse(ParseRequest(root, [file], for_index=False), give)[0][1]

    def digests(self, requests: list[DigestRequest]) -> list[dict[str, str]]:
        """Return each text's digests by symbol. A text on which a worker was lost twice has none."""
        if len(requests) > 1:
            return list(self._threads.map(self._digest, requests))
        with self._short_jobs:
            return list(map(self._digest, requests))

    def outlines(self, requests: list[OutlineRequest]) -> list[Outline]:
        """Return each text's symbols. A text on which a worker was lost twice has none."""
        if len(requests) > 1:
            return list(self._threads.map(self._outline, requests))
        with self._short_jobs:
            return list(map(self._outline, requests))

    def extract(
        self, root: str, files: list[SourceFile], sizes: list[int], defers_uses: bool = False, give: Give | None = None
    ) -> Generator[Batch, None, None]:
        """Yield the files' facts in order. A small job skips the queue, so no edit waits for another repository."""
        parts = batches_of(files, sizes, _GIVEN_BATCH_BYTES if give else _BATCH_BYTES)
        requests = [ParseRequest(root, part, True, defers_uses=defers_uses) for part in parts]
        if len(requests) <= 1:
            if files:
                with self._short_jobs:
                    batch = self._parse(requests[0], give)
                yield batch
            return
        try:
            yield from self._in_order(lambda request: self._parse(request, give), requests)
        finally:
            if not defers_uses:  # Else they go on to read those.
                self.retire()  # Their caches have grown; the next edit starts a small one.

    def uses(self, batches: Iterable[list[SketchedFile]]) -> Generator[list[Uses], None, None]:
        """Yield the uses of sketched files in order. A file on which a worker is lost has only unread names."""
        try:
            for replies in self._in_order(self._run, map(UsesRequest, batches)):
                yield [reply.uses for reply in replies]
        finally:
            self.retire()

    def warm(self) -> None:
        """Have a worker loaded before a call needs it."""
        if not self._idle:
            worker = _new_worker()
            worker.start()
            self._idle.append(worker)

    def retire(self, keep: int = 0) -> None:
        """End the idle workers, but for that many."""
        while len(self._idle) > keep and (worker := self._take_idle()):
            worker.end()

    def _take_idle(self) -> _Worker | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _in_order(self, work: Callable[[T], U], requests: Iterable[T]) -> Iterator[U]:
        ahead: deque[Future[U]] = deque()
        try:
            for request in requests:
                ahead.append(self._threads.submit(work, request))
                if len(ahead) > 4 * self._count:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
        finally:
            for future in ahead:
                future.cancel()

    def _parse(self, request: ParseRequest, give: Give | None) -> Batch:
        if give:
            request = replace(request, given={file.path: give(file) for file in request.files})
        return list(zip(request.files, self._run(request), strict=True))

    def _run(self, request: ParseRequest | UsesRequest) -> list[Any]:
        """Return a reply for each of the request's files."""
        files = request.files
        done: list[Any] = []
        worker = self._take_idle() or _new_worker()
        while len(done) < len(files):
            problem = _extract(worker, replace(request, files=files[len(done) :]), done)
            if not problem:
                break
            alone = replace(request, files=[files[len(done)]])
            if problem == "grammar_crashed":
                # A crash gets a second try in a new process: the first may have been killed for no fault of this file.
                problem = _extract(worker, alone, done)
            alone.problem = problem
            if problem and _extract(worker, alone, done):
                raise SatoriError(f"Parse workers keep dying. See {log_path()}, and reinstall Satori if it goes on.")
        self._idle.append(worker)
        return done

    def _digest(self, request: DigestRequest) -> dict[str, str]:
        reply: Digests | None = self._ask(request)
        return reply.by_symbol if reply else {}

    def _outline(self, request: OutlineRequest) -> Outline:
        reply: Outline | None = self._ask(request)
        return reply or Outline([], "grammar_crashed")

    def _ask(self, request: DigestRequest | OutlineRequest) -> Any:
        """Return a worker's reply, or None if one was lost twice."""
        worker = self._take_idle() or _new_worker()
        for _ in range(2):
            try:
                reply = worker.ask(request)
            except ChildLost as lost:
                log.warning("parse worker lost: %s", lost)
            else:
                self._idle.append(worker)
                return reply
        return None


def _extract(worker: _Worker, request: ParseRequest | UsesRequest, done: list[Any]) -> str:
    """Append the worker's replies to `done`. If it is lost, return the problem of the file that it was at."""
    try:
        worker.send(request)
        for _ in request.files:
            done.append(worker.receive())
    except ChildLost as lost:
        log.warning("parse worker lost: %s", lost)
        return "grammar_stalled" if lost.stalled or lost.status == -signal.SIGPROF else "grammar_crashed"
    return ""
