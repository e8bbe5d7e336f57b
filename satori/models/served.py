"""Embeds with a model that Ollama or Voyage runs. A search waits only so long, and not at all while it is failing."""

import functools
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from xxhash import xxh3_64_hexdigest

from satori.models.batching import SHORTEST_CHARS, Batcher, Pause
from satori.models.files import ModelError
from satori.models.ollama import Ollama
from satori.models.provider import Floats, Provider, Replaced
from satori.models.quality import measure_quality, record_quality, recorded_quality
from satori.models.service import CircuitBreaker, InputTooLarge, NoVector, Transient
from satori.models.vector_config import Credentials, VectorConfig
from satori.models.voyage import Voyage

PROVIDERS: dict[str, type[Ollama | Voyage]] = {"ollama": Ollama, "voyage": Voyage}
QUERY_SECONDS = 3
_IDENTIFY_SECONDS = 1
_SLOW_PAUSE_SECONDS = 15
_QUERY_CHARS = 4000
_CACHED_QUERIES = 256

requests = ThreadPoolExecutor(16, "provider")  # Nothing else can bound the wait for a name to be resolved.


class ServedModel:
    def __init__(self, provider: Provider, title: str) -> None:
        self._provider = provider
        self._title = title
        self._identity = provider.identify()
        self.dimension = self._identity.dimension
        self.fingerprint = xxh3_64_hexdigest(self._identity.name.encode(), self.dimension)
        self._batcher = Batcher(provider, self._identity)
        self.is_replaced = False
        self._breaker = CircuitBreaker()
        self._vector_of = functools.lru_cache(_CACHED_QUERIES)(self._ask)
        self._quality: float | None = None

    @property
    def quality(self) -> float:
        """Return the model's recorded quality, or 0 while there is none. This never asks the provider."""
        if self._quality is None:
            self._quality = recorded_quality(self.fingerprint)
        return self._quality or 0.0

    def ensure_quality(self, pause: Pause) -> None:
        """Measure the model's quality and record it, unless that has been done. Raise ModelError if it fails."""
        if recorded_quality(self.fingerprint) is not None:
            return
        self._quality = measure_quality(
            lambda texts: np.concatenate(list(self._embed(iter(texts), pause, is_query=True))),
            lambda texts: np.concatenate(list(self._embed(iter(texts), pause, is_query=False))),
        )
        record_quality(self.fingerprint, self._quality)

    def embed_chunks(self, texts: Iterator[str], pause: Pause) -> Iterator[Floats]:
        return self._embed(texts, pause, is_query=False)

    def embed_query(self, text: str) -> Floats:
        """Embed a query, or raise ModelError. A request that takes too long goes on, and serves the next such query."""
        if self._breaker.is_open:
            raise ModelError(self._breaker.problem)
        try:
            vector = requests.submit(self._vector_of, text[:_QUERY_CHARS]).result(QUERY_SECONDS)
        except TimeoutError:
            late = Transient(f"{self._title} took over {QUERY_SECONDS} s. Ask again later", _SLOW_PAUSE_SECONDS)
            self._breaker.trip(late)
            raise late from None
        if not vector.any():
            raise NoVector(f"{self._title} gives no usable vector for this query. Word it differently")
        return vector

    def retry(self) -> None:
        self._breaker.reset()

    def _embed(self, texts: Iterator[str], pause: Pause, is_query: bool) -> Iterator[Floats]:
        try:
            yield from self._batcher.embed(texts, pause, is_query)
        except Replaced:
            self.is_replaced = True
            raise

    def _ask(self, text: str) -> Floats:
        try:
            vector: Floats = self._provider.embed(self._identity, [text], True)[0]
        except NoVector:
            vector = np.zeros(self.dimension, np.float32)
        except ModelError as error:
            if isinstance(error, InputTooLarge) and len(text) > SHORTEST_CHARS:
                return self._ask(text[: len(text) // 2])
            self.is_replaced |= isinstance(error, Replaced)
            self._breaker.trip(error)
            raise
        self._breaker.reset()
        return vector


class ServedModelLoader:
    """Identifies a served model in the background, for the sessions that have the same address and key."""

    def __init__(self, vector_config: VectorConfig, credentials: Credentials) -> None:
        self.vector_config = vector_config
        self._provider = PROVIDERS[vector_config.provider](vector_config, credentials)
        self._lock = threading.Lock()
        self._model: ServedModel | None = None
        self._breaker = CircuitBreaker()
        self._asking: threading.Thread | None = None

    @property
    def fetching(self) -> bool:
        return self._asking is not None and self._asking.is_alive()

    def get(self) -> ServedModel | None:
        """Return the model, or None until the provider has said which one it is."""
        with self._lock:
            if self._model and self._model.is_replaced:
                self._model = None
            if not (self._model or self.fetching or self._breaker.is_open):
                self._asking = threading.Thread(target=self._identify, daemon=True)
                self._asking.start()
                self._asking.join(_IDENTIFY_SECONDS)
            return self._model

    def problem(self) -> str:
        return self._breaker.problem or f"{self.vector_config.provider.title()} has not answered yet"

    def retry(self) -> None:
        self._breaker.reset()
        if model := self._model:
            model.retry()

    def _identify(self) -> None:
        try:
            self._model = ServedModel(self._provider, self.vector_config.provider.title())
            self._breaker.reset()
        except ModelError as error:
            self._breaker.trip(error)
