"""Has Voyage rerank, in the place of the local model."""

from collections.abc import Callable
from concurrent.futures import wait

from satori.models import served, voyage
from satori.models.files import ModelError
from satori.models.service import CircuitBreaker, Transient
from satori.models.vector_config import Credentials
from satori.search.rerank.reranker import QUERY_CHARS, RerankReport
from satori.search.rerank.settings import RerankSettings
from satori.search.rerank.waiting import Deadline, RerankFailed

_ATTEMPTS = 2
_RETRY_SECONDS = 0.25
_SLOW_PAUSE_SECONDS = 15


class VoyageReranker:
    """Serves the sessions that have the same address and key."""

    def __init__(self, credentials: Credentials) -> None:
        self._client = voyage.VoyageClient(credentials)
        self._breaker = CircuitBreaker()

    def model(self, settings: RerankSettings) -> str:
        return settings.model

    def score(
        self,
        model: str,
        settings: RerankSettings,
        query: str,
        build: Callable[[], dict[int, str]],
        deadline: Deadline,
        report: RerankReport,
    ) -> dict[int, float]:
        if self._breaker.is_open:
            raise RerankFailed("provider", self._breaker.problem)
        packets = build()
        while packets:
            report.attempts += 1
            try:
                scores = self._ask(model, query[:QUERY_CHARS], list(packets.values()), deadline)
            except ModelError as error:
                pause = (error.wait or _RETRY_SECONDS) if isinstance(error, Transient) else float("inf")
                if report.attempts == _ATTEMPTS or deadline.left() < pause + 1:
                    self._breaker.trip(error)
                    raise RerankFailed("provider", str(error)) from None
                deadline.wait(deadline.abandoned.wait, pause)
            else:
                self._breaker.reset()
                report.encoded = len(packets)
                return dict(zip(packets, scores, strict=True))
        return {}

    def _ask(self, model: str, query: str, packets: list[str], deadline: Deadline) -> list[float]:
        asked = served.requests.submit(self._client.rerank, model, query, packets, deadline.check() + 1)
        if not deadline.wait(lambda seconds: wait([asked], seconds).done, deadline.left() - _RETRY_SECONDS):
            raise Transient(f"Voyage did not answer within {deadline.ms} ms. Ask again later", _SLOW_PAUSE_SECONDS)
        return asked.result()
