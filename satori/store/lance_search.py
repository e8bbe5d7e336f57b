"""The child that answers approximate searches of one base. Its stdin is a socket to the host."""

import sys
from pathlib import Path

import numpy as np

from satori.launcher.host_socket import HostSocket
from satori.store.lance_loading import load_lance


def main() -> None:
    host = HostSocket()
    load_lance()
    from satori.store.lance import Searcher

    folder, rows, dimension = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    searcher = Searcher(folder, rows, dimension)
    searcher.near(np.ones(dimension, np.float32), 1)  # It loads the index.
    host.send(b"ready")
    while True:
        request = host.receive()
        count, vector = int.from_bytes(request[:4], "little"), np.frombuffer(request, np.float32, offset=4)
        host.send(searcher.near(vector, count).tobytes())


if __name__ == "__main__":
    main()
