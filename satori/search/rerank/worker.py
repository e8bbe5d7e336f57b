"""The host's side of the child. Only whoever has the turn may use it.

A caller that gives up leaves the child owing one answer, which the next caller or a tick collects. So a short deadline
costs no other session its worker, and only silence past the limits below counts as a hang.
"""

import logging
import math
import select
import socket
import threading
import time
from collections.abc import Callable

import msgspec

from satori.launcher.children import module_command
from satori.launcher.socket_child import SocketChild
from satori.models.lateon_files import ModelFiles
from satori.search.rerank.waiting import Deadline, Failed
from satori.search.rerank.wire import MAX_MODELS, Answer, Request

log = logging.getLogger(__name__)

LOAD_SECONDS = 30
PACKET_SECONDS = 3  # One takes some tens of milliseconds.
IDLE_SECONDS = 600
FIRST_RETRY_SECONDS = 1
LAST_RETRY_SECONDS = 300
_SOCKET_BYTES = 1 << 17
_SOCKET_SECONDS = 0.05  # A request fits the socket's buffer, and an answer is written at once.

# onnxruntime reports to its makers unless this is set before it is imported.
_ENV = {"ORT_DISABLE_TELEMETRY": "1", "TOKENIZERS_PARALLELISM": "false"}


class Worker:
    def __init__(self, refuse: Callable[[ModelFiles, str, bool], None]) -> None:
        self._refuse = refuse
        self._child: SocketChild | None = None
        self._loaded: list[tuple[ModelFiles, int]] = []  # As the child has them: the last used is last.
        self._asked: Request | None = None  # The latest.
        self._asked_at = 0.0
        self._due = math.inf  # Finite while an answer is owed.
        # Failures in a row, and when to try again. By model, so that one session's bad model stops no other's.
        self._back_off: dict[ModelFiles, tuple[int, float]] = {}

    def check(self, files: ModelFiles) -> None:
        """Anyone may ask this."""
        failures, retry_at = self._back_off.get(files, (0, 0))
        if (left := retry_at - time.monotonic()) > 0:
            times = "once" if failures == 1 else f"{failures} times in a row"
            raise Failed("back_off", f"its worker failed {times}. A new one can start in {math.ceil(left)} s")

    def start_loading(self, files: ModelFiles, threads: int) -> None:
        """Without waiting."""
        if self._due == math.inf and (files, threads) not in self._loaded:
            self._send(Request(files, threads))

    def ask(self, request: Request, deadline: Deadline) -> Answer:
        while self._due < math.inf or (request.files, request.threads) not in self._loaded:
            self.start_loading(request.files, request.threads)
            earlier = self._collect(deadline)
            if earlier.flaw and self._asked and self._asked.files == request.files:
                return earlier
        deadline.check()
        self._send(request)
        answer = self._collect(deadline)
        if len(answer.scores) == len(request.packets):
            self._back_off.pop(request.files, None)
        return answer

    def tend(self) -> None:
        """Between reranks: take a late answer, and end a child that is dead, hung or long idle."""
        if self._child and self._has_spoken(0):
            self._receive()
        elif self._child and self._due == math.inf and time.monotonic() - self._asked_at > IDLE_SECONDS:
            self._end()

    def _send(self, request: Request) -> None:
        self._asked, self._asked_at = request, time.monotonic()
        self._due = self._asked_at + (PACKET_SECONDS if request.packets else LOAD_SECONDS)
        try:
            if self._child is None:
                self._child = SocketChild(module_command("satori.search.rerank.child"), _SOCKET_SECONDS, _ENV)
                self._child.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES)
            self._child.send(msgspec.msgpack.encode(request))
        except OSError as error:
            raise self._lost("crash", "died" if self._child else f"could not start ({error.strerror})") from error

    def _collect(self, deadline: Deadline) -> Answer:
        deadline.wait(self._has_spoken)
        return self._receive()

    def _has_spoken(self, seconds: float) -> bool:
        assert self._child
        waiting = select.poll()
        waiting.register(self._child.socket, select.POLLIN)
        if waiting.poll(1000 * seconds):
            return True
        if time.monotonic() > self._due:
            raise self._lost("hang", "stopped answering")
        return False

    def _receive(self) -> Answer:
        assert self._child and self._asked
        try:
            answer = msgspec.msgpack.decode(self._child.receive(), type=Answer)
        except (OSError, EOFError, msgspec.DecodeError) as error:
            raise self._lost("crash", "died") from error
        request, self._due = self._asked, math.inf
        key = request.files, request.threads
        if answer.flaw:
            self._refuse(request.files, answer.flaw, answer.wrong_digest)
            if not self._loaded:
                self._end()
            return answer
        counted = bool(request.packets) <= len(answer.scores) <= len(request.packets)
        if not counted or not all(map(math.isfinite, answer.scores)):
            raise self._lost("invalid_scores", "gave invalid scores")
        self._loaded = [*(other for other in self._loaded if other != key), key][-MAX_MODELS:]
        return answer

    def _lost(self, outcome: str, what: str) -> Failed:
        assert self._asked
        self._end()
        failures = self._back_off.get(self._asked.files, (0, 0))[0] + 1
        seconds = min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 20), LAST_RETRY_SECONDS)
        self._back_off[self._asked.files] = failures, time.monotonic() + seconds
        log.warning("the reranker's worker %s", what)
        return Failed(outcome, f"its worker {what}. A new one can start in {seconds:g} s")

    def _end(self) -> None:
        if self._child:  # Freeing its memory takes longer than a call past its deadline may wait.
            threading.Thread(target=self._child.end, daemon=True).start()
        self._child, self._loaded, self._due = None, [], math.inf
