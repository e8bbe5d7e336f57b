"""Sends a provider any number of texts: in batches that it takes, at a pace that it allows."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from satori.core.backoff import Backoff
from satori.models.files import ModelError
from satori.models.provider import Floats, Identity, Provider, require_vectors
from satori.models.service import MAX_WAIT_SECONDS, InputTooLarge, NoVector, RateLimited, Transient

BYTES_PER_TOKEN = 3  # Fewer than code usually has, so that few batches are refused.
FIRST_WAIT_SECONDS = 0.5
_RETRIES = 4  # In a row.
_RATE_RETRIES = 12  # These must outlast a limit that is counted by the minute.
_LEAST_RATED_TOKENS = 3000  # An account without a payment method has 10,000 a minute, in three requests.
_GROW_AFTER = 4  # Batches double in size each time that this many in a row were taken.
SHORTEST_CHARS = 16  # If a text this short is too long, its length is not the cause.

Pause = Callable[[float, ModelError], None]  # Waits that many seconds, for that reason. It may raise to end the work.


class Batcher:
    def __init__(self, provider: Provider, identity: Identity) -> None:
        self._provider = provider
        self._identity = identity
        self._tokens = provider.max_tokens  # For the next batch. It outlasts a job, as the account's limits do.

    def embed(self, texts: Iterator[str], pause: Pause, is_query: bool = False) -> Iterator[Floats]:
        """Yield each request's vectors as they come, in the order of the texts. A text that has none gets zeros."""
        waiting: deque[str] = deque()
        backoff = Backoff(FIRST_WAIT_SECONDS, MAX_WAIT_SECONDS)
        taken = 0  # Batches in a row that the provider took at this size.
        most_texts = self._provider.max_texts
        while True:
            waiting.extend(islice(texts, self._provider.max_texts - len(waiting)))
            if not waiting:
                return
            batch, tokens = self._next_batch(waiting, most_texts)
            try:
                vectors = self._request(batch, is_query)
            except NoVector as error:
                most_texts = len(batch) // 2
                taken = 0
                pause(0, error)  # The work may have been stopped meanwhile.
            except InputTooLarge as error:
                most_texts = max(1, len(batch) // 2)
                taken = 0
                if len(batch) == 1:
                    if len(batch[0]) <= SHORTEST_CHARS:
                        raise
                    waiting[0] = batch[0][: len(batch[0]) // 2]
                pause(0, error)
            except Transient as error:
                if backoff.failures >= (_RATE_RETRIES if isinstance(error, RateLimited) else _RETRIES):
                    raise
                if isinstance(error, RateLimited):  # A batch above a minute's allowance would never be taken.
                    self._tokens = min(self._tokens, max(_LEAST_RATED_TOKENS, tokens // 2))
                    taken = 0
                seconds = backoff.fail() * random.uniform(0.75, 1)
                pause(error.wait or seconds, error)
            else:
                for _ in batch:
                    waiting.popleft()
                backoff.reset()
                taken += 1
                if taken % _GROW_AFTER == 0:
                    most_texts = min(2 * most_texts, self._provider.max_texts)
                    self._tokens = min(2 * self._tokens, self._provider.max_tokens)
                yield vectors

    def _request(self, batch: list[str], is_query: bool) -> Floats:
        """Embed a batch. Raise NoVector only for several texts, which the caller halves to find the one at fault."""
        try:
            vectors = self._provider.embed(self._identity, batch, is_query)
        except NoVector:
            if len(batch) > 1:
                raise
            vectors = np.zeros((1, self._identity.dimension), np.float32)
        if not vectors.any():
            require_vectors(self._provider, self._identity)  # Zeros are kept, so they must be the texts' own fault.
        return vectors

    def _next_batch(self, waiting: deque[str], most_texts: int) -> tuple[list[str], int]:
        batch: list[str] = []
        tokens = 0
        for text in islice(waiting, most_texts):
            own = len(text.encode()) // BYTES_PER_TOKEN + 1
            if batch and tokens + own > self._tokens:
                break
            batch.append(text)
            tokens += own
        return batch, tokens
