"""The host's side of the parse workers. A file that crashes or stalls one loses only its own outline."""

import logging
import signal
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec

from satori.core.errors import SatoriError
from satori.core.system import usable_cores
from satori.index.wire import DigestRequest, Extracted, Request
from satori.launcher.children import module_command
from satori.launcher.socket_child import SocketChild
from satori.launcher.state import log_path
from satori.source.reading import SourceFile

log = logging.getLogger(__name__)

MAX_WORKERS = 8  # Past this, the one thread that writes the index is the limit.
BATCH_FILES = 48
_BATCH_BYTES = 1_000_000  # A batch's facts take several times this, and a few batches for each worker are under way.
SILENCE_SECONDS = 180  # For a worker that is stuck without using CPU; its own timer covers the rest.

_decode = msgspec.msgpack.Decoder(Extracted).decode

Batch = list[tuple[SourceFile, Extracted]]


class _Worker(SocketChild):
    def __init__(self) -> None:
        super().__init__(module_command("satori.index.worker"), SILENCE_SECONDS)


def _batches(files: list[SourceFile], sizes: list[int]) -> list[list[SourceFile]]:
    batches: list[list[SourceFile]] = []
    held = 0
    for file, size in zip(files, sizes, strict=True):
        if not batches or len(batches[-1]) == BATCH_FILES or held + size > _BATCH_BYTES:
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

    def outline(self, root: str, file: SourceFile) -> Extracted:
        with self._short_jobs:
            return self._run(root, [file], with_terms=False)[0][1]

    def digests(self, requests: list[DigestRequest]) -> list[dict[str, str]]:
        """Empty for a text that a worker was lost on, twice."""
        if len(requests) > 1:
            return list(self._threads.map(self._digest, requests))
        with self._short_jobs:
            return list(map(self._digest, requests))

    def extract(self, root: str, files: list[SourceFile], sizes: list[int]) -> Generator[Batch, None, None]:
        """In order. A small job skips the queue, so an edit does not wait for another repository's build."""
        if len(batches := _batches(files, sizes)) <= 1:
            if files:
                with self._short_jobs:
                    batch = self._run(root, files)
                yield batch
            return
        ahead: deque[Future[Batch]] = deque()
        try:
            for part in batches:
                ahead.append(self._threads.submit(self._run, root, part))
                if len(ahead) > 4 * self._count:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
        finally:
            for future in ahead:
                future.cancel()
            self.retire()  # Their caches have grown; the next edit starts a small one.

    def warm(self) -> None:
        """An edit has been seen: have a worker loaded before a call needs it."""
        if not self._idle:
            self._idle.append(_Worker())

    def retire(self, keep: int = 0) -> None:
        while len(self._idle) > keep and (worker := self._take_idle()):
            worker.end()

    def _take_idle(self) -> _Worker | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _run(self, root: str, files: list[SourceFile], with_terms: bool = True) -> Batch:
        done: list[Extracted] = []
        while len(done) < len(files):
            problem = self._ask(Request(root, files[len(done) :], with_terms), done)
            if not problem:
                break
            alone = Request(root, [files[len(done)]], with_terms)
            # A crash gets a second try in a new worker: the first may have been killed for no fault of this file.
            if problem == "grammar_crashed" and not (problem := self._ask(alone, done, _Worker())):
                continue
            alone.problem = problem
            if self._ask(alone, done, _Worker()):
                raise SatoriError(f"Parse workers keep dying. See {log_path()}, and reinstall Satori if it goes on.")
        return list(zip(files, done, strict=True))

    def _digest(self, request: DigestRequest) -> dict[str, str]:
        for is_repeat in (False, True):
            worker = _Worker() if is_repeat else self._take_idle() or _Worker()
            try:
                worker.send(msgspec.msgpack.encode(request))
                digests = msgspec.msgpack.decode(worker.receive(), type=dict[str, str])
            except (EOFError, OSError) as error:
                log.warning("parse worker lost: %s, status %d", type(error).__name__, worker.end())
            else:
                self._idle.append(worker)
                return digests
        return {}

    def _ask(self, request: Request, done: list[Extracted], worker: _Worker | None = None) -> str:
        """Appends the answers to `done`. If the worker is lost, returns the problem of the file it was at."""
        worker = worker or self._take_idle() or _Worker()
        try:
            worker.send(msgspec.msgpack.encode(request))
            for _ in request.files:
                done.append(_decode(worker.receive()))
        except (EOFError, OSError) as error:
            status = worker.end()
            log.warning("parse worker lost: %s, status %d", type(error).__name__, status)
            stalled = status == -signal.SIGPROF or isinstance(error, TimeoutError)
            return "grammar_stalled" if stalled else "grammar_crashed"
        self._idle.append(worker)
        return ""
