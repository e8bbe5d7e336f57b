"""Embeds with a model that Ollama serves."""

from msgspec import Struct

from satori import profiles
from satori.models.files import ModelError
from satori.models.provider import Floats, Identity, Replaced, Row, unit_rows
from satori.models.service import InputTooLarge, NoVector, Refused, Service, Transient
from satori.models.vector_config import Credentials, VectorConfig

_LOOKUP_SECONDS = 5
_EMBED_SECONDS = 300  # It may have to load the model, and gives that up if the client does.


class _Tag(Struct):
    name: str
    digest: str


class _Tags(Struct):
    models: list[_Tag]


class _Shown(Struct):
    model_info: dict[str, object]
    capabilities: list[str] | None = None


class _Embedded(Struct):
    embeddings: list[Row]


class Ollama:
    # Batches are small, since a query waits its turn behind one.
    max_texts = 16
    max_tokens = 3000

    def __init__(self, vector_config: VectorConfig, credentials: Credentials) -> None:
        self._model = vector_config.model
        self._dimension = vector_config.dimension
        self._service = Service("Ollama", credentials, "Run `ollama serve`, or check OLLAMA_HOST")
        family = vector_config.model.rpartition("/")[2].lower()
        known = profiles.load("models")["prefixes"]
        self._prefixes = next((known[start] for start in known if family.startswith(start)), ["", ""])

    def identify(self) -> Identity:
        name = self._weights()
        shown = self._service.ask("/api/show", {"model": self._model}, _Shown, _LOOKUP_SECONDS)
        own = shown.model_info.get(f"{shown.model_info.get('general.architecture')}.embedding_length")
        if not isinstance(own, int) or "embedding" not in (shown.capabilities or ["embedding"]):
            raise ModelError(f"{self._model} is no embedding model. Name one in SATORI_EMBEDDING_MODEL")
        if self._dimension > own:
            raise ModelError(f"{self._model} has {own} dimensions. Lower SATORI_EMBEDDING_OUTPUT_DIMENSION")
        return Identity(name, self._dimension or own)

    def embed(self, identity: Identity, texts: list[str], is_query: bool) -> Floats:
        body = {"model": self._model, "input": [self._prefixes[is_query] + text for text in texts]}
        try:
            rows = self._service.ask("/api/embed", body, _Embedded, _EMBED_SECONDS).embeddings
        except Transient as error:
            if "unsupported value: " in str(error):  # It cannot write NaN or Inf as JSON, and answers 500 for them all.
                raise NoVector(str(error)) from None
            raise
        except Refused as error:
            if "context length" in str(error):  # Its own truncation fails on some text.
                raise InputTooLarge(str(error)) from None
            self._weights()  # It raises if the model has been removed.
            raise ModelError(f"{error}. Check SATORI_EMBEDDING_MODEL") from None
        if self._weights() != identity.name:  # A reply does not say which weights made it.
            raise Replaced(f"Ollama's {self._model} has been replaced, and the vectors are made again")
        return unit_rows(self._service, rows, len(texts), identity.dimension)

    def _weights(self) -> str:
        """Name the weights that the model's name now stands for. Raise ModelError if Ollama lacks the model."""
        try:
            tags = self._service.ask("/api/tags", None, _Tags, _LOOKUP_SECONDS).models
        except Refused as error:
            raise ModelError(f"{error}. Check OLLAMA_HOST") from None
        for tag in tags:
            if tag.name.lower().removesuffix(":latest") == self._model.lower():
                return f"ollama {tag.digest} {self._prefixes}"
        raise ModelError(f"{self._service.name} has no model {self._model}. Run `ollama pull {self._model}`")
