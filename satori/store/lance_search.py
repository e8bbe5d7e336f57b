"""The child that answers approximate searches of one base. Its stdin is a socket to the host."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from satori.launcher.frames import frame, read_frame
from satori.store.lance_loading import load_lance


def main() -> None:
    load_lance()
    from satori.store.lance import Searcher

    folder, rows, dimension = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    searcher = Searcher(folder, rows, dimension)
    searcher.near(np.ones(dimension, np.float32), 1)  # It loads the index.
    with socket.socket(fileno=0) as host, host.makefile("rb") as requests, suppress(EOFError, ConnectionError):
        host.sendall(frame(b"ready"))
        while True:
            request = read_frame(requests)
            count, vector = int.from_bytes(request[:4], "little"), np.frombuffer(request, np.float32, offset=4)
            host.sendall(frame(searcher.near(vector, count).tobytes()))
    os._exit(0)


if __name__ == "__main__":
    main()
