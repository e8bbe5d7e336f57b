"""Embeds and reranks through Voyage's API."""

import math
import re
from typing import TypeVar

import numpy as np
from msgspec import Struct

from satori import profiles
from satori.models.files import ModelError
from satori.models.provider import Floats, Identity, Row, unit_rows
from satori.models.service import InputTooLarge, Refused, Service
from satori.models.vector_config import Credentials, VectorConfig

T = TypeVar("T")

_EMBED_SECONDS = 120
_TOO_MANY_TOKENS = re.compile("TOO_MANY_TOKENS_IN_BATCH|max allowed tokens per submitted batch")


class _Embedding(Struct):
    index: int
    embedding: bytes | Row


class _Embedded(Struct):
    data: list[_Embedding]


class _Score(Struct):
    index: int
    relevance_score: float


class _Reranked(Struct):
    data: list[_Score]


class VoyageClient:
    def __init__(self, credentials: Credentials) -> None:
        self.service = Service("Voyage", credentials, "Check the network")
        self._has_key = bool(credentials.key)

    def require_key(self) -> None:
        if not self._has_key:
            raise ModelError("there is no key for Voyage. Set VOYAGEAI_API_KEY where the agent or command is started")

    def post(self, path: str, body: object, reply: type[T], seconds: float, settings: str) -> T:
        """Make a request. `settings` names the variables that the user should check if it is refused."""
        self.require_key()
        try:
            return self.service.ask(path, body, reply, seconds)
        except Refused as error:
            if error.status in (401, 403):  # Without the server's words, which may quote a part of the key.
                raise ModelError(f"Voyage refused the key ({error.status}). Check VOYAGEAI_API_KEY") from None
            if error.status == 413 or _TOO_MANY_TOKENS.search(str(error)):
                raise InputTooLarge(str(error)) from None
            raise ModelError(f"{error}. Check {settings if error.status in (400, 422) else 'the address'}") from None

    def rerank(self, model: str, query: str, documents: list[str], seconds: float) -> list[float]:
        """Return a score for each document, in their order."""
        body = {"model": model, "query": query, "documents": documents}
        found = self.post("/rerank", body, _Reranked, seconds, "SATORI_VOYAGE_RERANK_MODEL").data
        if sorted(score.index for score in found) != list(range(len(documents))):
            raise self.service.garbled()
        if not all(math.isfinite(score.relevance_score) for score in found):
            raise self.service.garbled()
        return [score.relevance_score for score in sorted(found, key=lambda score: score.index)]


class Voyage:
    max_texts = 1000
    max_tokens = 100_000  # The lowest limit of any of its models is 120,000.

    def __init__(self, vector_config: VectorConfig, credentials: Credentials) -> None:
        self._model = vector_config.model
        self._dimension = vector_config.dimension
        self._client = VoyageClient(credentials)

    def identify(self) -> Identity:
        self._client.require_key()
        dimension = self._dimension or profiles.load("models")["dimensions"].get(self._model)
        dimension = dimension or len(self._request(["code"], True)[0])
        if not dimension:
            raise self._client.service.garbled()
        return Identity(f"voyage {self._model}", dimension)

    def embed(self, identity: Identity, texts: list[str], is_query: bool) -> Floats:
        rows = self._request(texts, is_query)
        sent = max(map(len, rows))
        if sent and sent != identity.dimension:
            raise ModelError(f"{self._model} gave {sent} dimensions. Set SATORI_EMBEDDING_OUTPUT_DIMENSION to that")
        return unit_rows(self._client.service, rows, len(texts), identity.dimension)

    def _request(self, texts: list[str], is_query: bool) -> list[Floats]:
        body: dict[str, object] = {"model": self._model, "input": texts, "encoding_format": "base64"}
        body["input_type"] = "query" if is_query else "document"
        if self._dimension:
            body["output_dimension"] = self._dimension
        settings = "SATORI_EMBEDDING_MODEL and SATORI_EMBEDDING_OUTPUT_DIMENSION"
        found = self._client.post("/embeddings", body, _Embedded, _EMBED_SECONDS, settings).data
        rows = {each.index: _numbers(each.embedding) for each in found}
        if sorted(rows) != list(range(len(texts))):
            raise self._client.service.garbled()
        return [rows[at] for at in range(len(texts))]


def _numbers(embedding: bytes | Row) -> Floats:
    if isinstance(embedding, bytes):
        return np.frombuffer(embedding, "<f4", len(embedding) // 4)
    with np.errstate(over="ignore"):
        return np.array(embedding or [], np.float32)
