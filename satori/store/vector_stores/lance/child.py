"""The child that does one job on a LanceDB table, or answers the searches of one."""

import gc
from pathlib import Path

import numpy as np

from satori.core.parent import Parent, serve
from satori.store.vector_stores.lance.store import LanceRequest
from satori.store.vector_stores.protocol import Near, StoreReply


def main() -> None:
    gc.disable()  # Imports make many objects and no garbage.
    from satori.store.vector_stores.lance import table

    gc.freeze()
    gc.enable()
    searcher: table.Searcher

    def handle(request: LanceRequest | Near, parent: Parent[StoreReply]) -> None:
        nonlocal searcher
        if isinstance(request, Near):
            rows = searcher.near(np.frombuffer(request.vector, np.float32), request.count)
            parent.reply(StoreReply(rows.tobytes()))
            return
        folder = Path(request.folder)
        if request.action == "search":
            searcher = table.Searcher(folder, request.rows, request.dimension)
            searcher.near(np.ones(request.dimension, np.float32), 1)  # It loads the index.
        else:
            parent.yield_priority()
            parent.pulse_while_busy()
            if request.action == "write":
                table.write(folder, request.dimension, parent.advance)
            elif request.action == "restore":
                table.restore(folder, request.dimension, parent.advance)
            else:
                table.cluster(folder)
        parent.reply(StoreReply())

    serve(LanceRequest | Near, handle)


if __name__ == "__main__":
    main()
