"""The vector stores outside the state root, for `doctor` and `uninstall --purge`.

`python` is the interpreter of the runtime that serves agents, if that is another: it is the one that has pymilvus.
"""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from satori.core.errors import Invalid
from satori.index.orphans import drop
from satori.models.variables import PROVIDER, STORE, Variables
from satori.models.vector_config import Credentials, VectorConfig, network_from, vector_config_from
from satori.store import claims, lance_folder, milvus_link
from satori.store.claims import Place
from satori.store.records import StoreFailed


def check(vector_config: VectorConfig, credentials: Credentials, python: str = "") -> str:
    """Why the store cannot be used, with the remedy. Empty if it can. Nothing of any repository is sent."""
    try:
        if vector_config.store == "milvus":
            milvus_link.run(milvus_link.Request("ping", vector_config.address, credentials), python=python)
        elif vector_config.address:
            lance_folder.try_folder(Place(vector_config.store, vector_config.address), create=False)
    except StoreFailed as error:
        return str(error)
    return ""


def drop_all(env: Mapping[str, str], python: str = "") -> list[str]:
    """Drop every table and collection of this state root. Returns what is left, each with its cause and remedy.

    Call it once the hosts have stopped, and before `claims/` goes: that is the only list of them.
    """
    left, collections = [], claims.collections()
    for place in set(claims.claimed().values()):
        try:
            drop(place, _credentials(place, env), claims.own(place), python)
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


def _credentials(place: Place, env: Mapping[str, str]) -> Credentials:
    """The token goes only to the server that it is set for."""
    with suppress(Invalid):
        variables = Variables({**env, STORE: "milvus", PROVIDER: "potion"})
        if vector_config_from(variables, os.getcwd()).address == place.address:
            return Credentials(milvus_token=variables.get("MILVUS_TOKEN", ""), network=network_from(variables))
    return Credentials()
