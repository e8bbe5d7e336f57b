"""A chosen Ollama, Voyage or Milvus. They are sent a fixed word at most, and never source."""

from urllib.parse import urlsplit

from satori.index import stores
from satori.install.doctor.check import Check, failure_from, ok
from satori.install.doctor.sessions import Setup
from satori.models.files import ModelError
from satori.models.provider import require_vectors
from satori.models.runtime import Access
from satori.models.served import PROVIDERS
from satori.models.voyage import Account

_RERANK_SECONDS = 10
_REMEDY = "Check its address, and that it is running."


def check_provider(setup: Setup) -> tuple[Check, int]:
    """Also the vectors' dimension, or 0."""
    runtime, access = setup.runtime, setup.access
    provider = PROVIDERS[runtime.provider](runtime, access)
    try:
        identity = provider.identify()
        require_vectors(provider, identity)  # Without a search's deadline: Ollama may have to load the model.
    except ModelError as error:
        return failure_from("model", setup.discreet(error), _REMEDY), 0
    return ok("model", f"{_at(runtime.provider, access)} embeds with {runtime.model}."), identity.dimension


def check_voyage_reranker(setup: Setup, model: str, access: Access) -> Check:
    try:
        Account(access).rerank(model, "code", ["code"], _RERANK_SECONDS)
    except ModelError as error:
        return failure_from("reranker", setup.discreet(error), _REMEDY)
    return ok("reranker", f"{_at('voyage', access)} reranks with {model}.")


def check_milvus(setup: Setup, python: str) -> Check:
    """`python` is that of the agents' runtime, which is the one that needs pymilvus."""
    if problem := stores.check(setup.runtime, setup.access, python):
        return failure_from("store", setup.discreet(problem), _REMEDY)
    return ok("store", f"Milvus at {setup.runtime.address} can be used.")


def _at(provider: str, access: Access) -> str:
    return f"{provider.title()} at {urlsplit(access.url).netloc}"
