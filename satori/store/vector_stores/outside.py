"""Checks and empties the vector stores outside the state root, for `doctor` and `uninstall --purge`.

`python` is the interpreter of the runtime that serves agents, if that is another: it is the one that has pymilvus.
"""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from satori.core.errors import Invalid
from satori.models.variables import PROVIDER, STORE, Variables
from satori.models.vector_config import Credentials, VectorConfig, network_from, vector_config_from
from satori.store.vector_stores import claims
from satori.store.vector_stores.claims import StoreAddress
from satori.store.vector_stores.protocol import StoreFailed, VectorStore
from satori.store.vector_stores.registry import store_at, store_for


def check(vector_config: VectorConfig, credentials: Credentials, python: str = "") -> str:
    """Return why the chosen store cannot be used, with the remedy. Empty if it can."""
    try:
        store_for(vector_config, python).check(credentials)
    except StoreFailed as error:
        return str(error)
    return ""


def claimed_stores() -> list[VectorStore]:
    """Return the stores in which this state root has claimed a table."""
    return [store_at(place) for place in sorted(set(claims.claimed().values()), key=str)]


def drop_all(env: Mapping[str, str], python: str = "") -> list[str]:
    """Drop every table and collection of this state root. Return what is left, each with its cause and remedy.

    Call it once the hosts have stopped, and before `claims/` goes: that is the only list of them.
    """
    left = []
    collections = claims.collections()
    for place in set(claims.claimed().values()):
        try:
            if own := claims.own(place):
                store_at(place, python).drop(own, _credentials(place, env))
        except StoreFailed as error:
            names = {collections[name] for name in claims.own(place)}
            left.append(f"Left in {place}: {', '.join(sorted(names))}. {error}")
    copied = {
        (place, name[:-16], collections[name])
        for name, place in claims.claimed().items()
        if name not in claims.own(place)
    }
    others = Counter((place, prefix) for place, prefix, _ in copied)
    return left + [
        f"Left in {place}: {count} named {prefix}*, made before this state root was copied or moved here. Drop them "
        "by hand if the original is gone."
        for (place, prefix), count in others.items()
    ]


def _credentials(place: StoreAddress, env: Mapping[str, str]) -> Credentials:
    """Return the credentials for that place. The token goes only to the server that it is set for."""
    with suppress(Invalid):
        variables = Variables({**env, STORE: "milvus", PROVIDER: "potion"})
        if vector_config_from(variables, os.getcwd()).address == place.address:
            return Credentials(milvus_token=variables.get("MILVUS_TOKEN", ""), network=network_from(variables))
    return Credentials()
