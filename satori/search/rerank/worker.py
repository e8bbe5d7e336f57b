"""Runs the reranker's child from the host's side. Only whoever has the turn may use it.

A caller that gives up leaves the child owing one answer, which the next caller or a tick collects. So a short deadline
costs no other session its worker, and only silence past the limits below counts as a hang.
"""

import logging
import math
import os
import time
from collections.abc import Callable

from satori.core.backoff import Backoff
from satori.core.child import Child, ChildLost
from satori.models.lateon_files import ModelFiles
from satori.search.rerank.waiting import Deadline, RerankFailed
from satori.search.rerank.wire import MAX_MODELS, ScoreReply, ScoreRequest

log = logging.getLogger(__name__)

LOAD_SECONDS = 30
PACKET_SECONDS = 3  # One takes some tens of milliseconds.
IDLE_SECONDS = 600
FIRST_RETRY_SECONDS = 1
LONGEST_RETRY_SECONDS = 300
_SOCKET_SECONDS = 0.05  # A request fits the socket's buffer, and an answer is written at once.

# onnxruntime reports to its makers unless this is set before it is imported.
_ENV = {"ORT_DISABLE_TELEMETRY": "1", "TOKENIZERS_PARALLELISM": "false"}


def _new_child(silence_seconds: float, python: str = "") -> Child[ScoreRequest, ScoreReply]:
    return Child("satori.search.rerank.child", ScoreReply, silence_seconds, os.environ | _ENV, python)


def flaw_in_scoring(model: str, python: str) -> str:
    """Score one word in a child of that interpreter, and return why that failed. Empty if it worked."""
    try:
        with _new_child(LOAD_SECONDS, python) as child:
            return child.ask(ScoreRequest(ModelFiles(model, ()), 1, "code", ["code"])).flaw
    except ChildLost:
        return "its worker died or hung"


class Worker:
    def __init__(self, refuse: Callable[[ModelFiles, str, bool], None]) -> None:
        """`refuse` hears of a model that cannot be used: why, and whether a digest is wrong."""
        self._refuse = refuse
        self._child = _new_child(_SOCKET_SECONDS)
        self._loaded: list[tuple[ModelFiles, int]] = []  # As the child has them: the last used is last.
        self._asked: ScoreRequest | None = None  # The latest request.
        self._asked_at = 0.0
        self._due = math.inf  # When the answer that is owed counts as a hang.
        self._backoffs: dict[ModelFiles, Backoff] = {}  # So that one session's bad model stops no other's.

    @property
    def _owes_answer(self) -> bool:
        return self._due < math.inf

    def check(self, files: ModelFiles) -> None:
        """Raise RerankFailed while this model is backed off. This alone needs no turn."""
        backoff = self._backoffs.get(files)
        if backoff and (left := backoff.seconds_left):
            times = "once" if backoff.failures == 1 else f"{backoff.failures} times in a row"
            raise RerankFailed("back_off", f"its worker failed {times}. A new one can start in {math.ceil(left)} s")

    def start_loading(self, files: ModelFiles, threads: int) -> None:
        """Have the child load the model, without waiting for it."""
        if not self._owes_answer and (files, threads) not in self._loaded:
            self._send(ScoreRequest(files, threads))

    def ask(self, request: ScoreRequest, deadline: Deadline) -> ScoreReply:
        while self._owes_answer or (request.files, request.threads) not in self._loaded:
            self.start_loading(request.files, request.threads)
            earlier = self._collect(deadline)
            if earlier.flaw and self._asked and self._asked.files == request.files:
                return earlier
        deadline.check()
        self._send(request)
        answer = self._collect(deadline)
        if len(answer.scores) == len(request.packets):
            self._backoffs.pop(request.files, None)
        return answer

    def tend(self) -> None:
        """Take a late answer, and end a child that is dead, hung or long idle. Call it between reranks."""
        if not self._child.is_started:
            return
        if self._has_spoken(0):
            self._receive()
        elif not self._owes_answer and time.monotonic() - self._asked_at > IDLE_SECONDS:
            self._end()

    def _send(self, request: ScoreRequest) -> None:
        self._asked = request
        self._asked_at = time.monotonic()
        self._due = self._asked_at + (PACKET_SECONDS if request.packets else LOAD_SECONDS)
        try:
            self._child.send(request)
        except ChildLost as error:
            raise self._lost("crash", "died") from error
        except OSError as error:
            raise self._lost("crash", f"could not start ({error.strerror})") from error

    def _collect(self, deadline: Deadline) -> ScoreReply:
        deadline.wait(self._has_spoken)
        return self._receive()

    def _has_spoken(self, seconds: float) -> bool:
        if self._child.has_spoken(seconds):
            return True
        if time.monotonic() > self._due:
            raise self._lost("hang", "stopped answering")
        return False

    def _receive(self) -> ScoreReply:
        request = self._asked
        assert request
        try:
            answer = self._child.receive()
        except ChildLost as error:
            raise self._lost("crash", "died") from error
        self._due = math.inf
        if answer.flaw:
            self._refuse(request.files, answer.flaw, answer.wrong_digest)
            if not self._loaded:
                self._end()
            return answer
        fewest = min(1, len(request.packets))
        if not fewest <= len(answer.scores) <= len(request.packets) or not all(map(math.isfinite, answer.scores)):
            raise self._lost("invalid_scores", "gave invalid scores")
        used = request.files, request.threads
        others = [model for model in self._loaded if model != used]
        self._loaded = [*others, used][-MAX_MODELS:]
        return answer

    def _lost(self, outcome: str, what: str) -> RerankFailed:
        assert self._asked
        self._end()
        backoff = self._backoffs.setdefault(self._asked.files, Backoff(FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS))
        seconds = backoff.fail()
        log.warning("the reranker's worker %s", what)
        return RerankFailed(outcome, f"its worker {what}. A new one can start in {seconds:g} s")

    def _end(self) -> None:
        self._child.end(wait=False)  # Freeing its memory takes longer than a call past its deadline may wait.
        self._loaded = []
        self._due = math.inf
