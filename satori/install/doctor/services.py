"""Checks Ollama, Voyage and Milvus, where they are chosen. They are sent a fixed word at most, and never source."""

from urllib.parse import urlsplit

from satori.install.doctor.check import Check, failure_from, ok
from satori.install.doctor.sessions import Setup
from satori.models.files import ModelError
from satori.models.provider import require_vectors
from satori.models.served import PROVIDERS
from satori.models.vector_config import Credentials
from satori.models.voyage import VoyageClient
from satori.store.vector_stores import outside
from satori.store.vector_stores.registry import store_for

_RERANK_SECONDS = 10
_REMEDY = "Check its address, and that it is running."


def check_provider(setup: Setup) -> tuple[Check, int]:
    """Check the embedding service, and also return its vectors' dimension, or 0."""
    vector_config = setup.vector_config
    credentials = setup.credentials
    provider = PROVIDERS[vector_config.provider](vector_config, credentials)
    try:
        identity = provider.identify()
        require_vectors(provider, identity)  # This has no search's deadline: Ollama may have to load the model.
    except ModelError as error:
        return failure_from("model", setup.redact(error), _REMEDY), 0
    said = f"{_at(vector_config.provider, credentials)} embeds with {vector_config.model}."
    return ok("model", said), identity.dimension


def check_voyage_reranker(setup: Setup, model: str, credentials: Credentials) -> Check:
    try:
        VoyageClient(credentials).rerank(model, "code", ["code"], _RERANK_SECONDS)
    except ModelError as error:
        return failure_from("reranker", setup.redact(error), _REMEDY)
    return ok("reranker", f"{_at('voyage', credentials)} reranks with {model}.")


def check_remote_store(setup: Setup, python: str) -> Check:
    """Check the store with `python`, that of the agents' venv, which is the one that needs the store's extra."""
    if problem := outside.check(setup.vector_config, setup.credentials, python):
        return failure_from("store", setup.redact(problem), _REMEDY)
    return ok("store", f"{store_for(setup.vector_config).place} can be used.")


def _at(provider: str, credentials: Credentials) -> str:
    return f"{provider.title()} at {urlsplit(credentials.url).netloc}"
