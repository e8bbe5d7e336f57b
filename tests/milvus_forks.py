"""Forks Milvus's child from a server that has imported pymilvus."""

import milvus_lite.adapter.grpc.server  # noqa: F401 - the fork server imports it once

from satori.store.vector_stores.milvus import child, client


def _main():
    client.CONNECT_SECONDS = 1
    child.LOCK_SECONDS = 0
    child.main()


MAINS = {child.__name__: _main}
