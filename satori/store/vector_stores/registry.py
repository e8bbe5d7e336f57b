"""Finds the vector store that the settings choose, or that a base was written to."""

from pathlib import Path

from satori.models.vector_config import VectorConfig
from satori.store.vector_stores.claims import StoreAddress
from satori.store.vector_stores.lance.store import LanceStore
from satori.store.vector_stores.milvus.store import MilvusStore
from satori.store.vector_stores.protocol import VectorStore
from satori.store.vector_stores.records import read_record

WITHIN_THE_INDEX = StoreAddress("lancedb", "")


def store_at(place: StoreAddress, python: str = "") -> VectorStore:
    """`python` is another interpreter that has Satori with the store's extra, for the store's children."""
    return MilvusStore(place, python) if place.store == "milvus" else LanceStore(place)


def store_for(vector_config: VectorConfig, python: str = "") -> VectorStore:
    return store_at(StoreAddress(vector_config.store, vector_config.address), python)


def store_of(base: Path) -> VectorStore:
    """Return the store that has the table of the base in that folder. Raises ValueError if its record is damaged."""
    record = read_record(base)
    return store_at(record.place if record else WITHIN_THE_INDEX)
