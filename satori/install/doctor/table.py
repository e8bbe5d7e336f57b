"""A client's table: each setting, and where it comes from."""

from msgspec import Struct

from satori.install.doctor.entries import Entry
from satori.install.doctor.sessions import Setup, shown
from satori.launcher.variables import MEMORY
from satori.models.variables import DIMENSION, MODEL, PROFILE, PROVIDER, RERANKER, STORE
from satori.store.vector_stores.registry import store_for

_VOYAGE_KEYS = ("VOYAGEAI_API_KEY", "VOYAGE_API_KEY")


class Value(Struct, frozen=True):
    value: str | int | None  # None if it does not apply, or only an absent model knows it.
    source: str


class Table(Struct, frozen=True):
    name: str
    title: str
    detected: bool
    configured: bool | None  # None if its file cannot be read.
    launcher: bool  # Its entry runs this state root's.
    file: str
    settings: dict[str, Value]


def table_of(entry: Entry, dimension: int) -> Table:
    client, found = entry.client, entry.found
    settings = _settings(entry.setup, dimension) if entry.setup else {}
    configured = None if found.problem else found.configured
    return Table(client.name, client.title, entry.detected, configured, found.ours, str(found.path), settings)


def _settings(setup: Setup, dimension: int) -> dict[str, Value]:
    vector_config, variables, reranking = setup.vector_config, setup.variables, setup.reranking
    embeds = vector_config.provider != "none"

    def row(name: str, value: str | int | None) -> Value:
        return Value(value, setup.origin(name))

    def if_it_embeds(name: str, value: str | int | None) -> Value:
        return row(name, value) if embeds else row(PROVIDER, None)

    rows = {
        "profile": row(PROFILE, variables[PROFILE].lower()),
        "provider": row(PROVIDER, vector_config.provider),
        "model": if_it_embeds(MODEL, shown(vector_config.model)),
        "dimension": if_it_embeds(DIMENSION, vector_config.dimension or dimension or None),
        "reranker": row(RERANKER, variables[RERANKER].lower()),
    }
    if reranking:
        name = "SATORI_VOYAGE_RERANK_MODEL" if reranking.voyage else "SATORI_LATEON_MODEL_PATH"
        rows["rerankerModel"] = row(name, shown(reranking.model))
    rows["store"] = if_it_embeds(STORE, vector_config.store)
    if vector_config.address:
        rows["storeAddress"] = row(store_for(vector_config).address_variable, vector_config.address)
    if vector_config.provider == "voyage" or (reranking and reranking.voyage):
        name = next((name for name in _VOYAGE_KEYS if name in variables), _VOYAGE_KEYS[0])
        rows["voyageKey"] = row(name, "set" if name in variables else "not set")
    if store_for(vector_config).is_remote:
        rows["milvusToken"] = row("MILVUS_TOKEN", "set" if setup.credentials.milvus_token else "not set")
    rows["memory"] = row(MEMORY, "on" if setup.has_memory else "off")
    return rows
