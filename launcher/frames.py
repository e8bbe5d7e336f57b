"""Length-prefixed messages, between the host and a child that it keeps on a socket."""

import io


def frame(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data


def read_frame(stream: io.BufferedIOBase) -> bytes:
    header = stream.read(4)
    data = stream.read(size := int.from_bytes(header, "little"))
    if len(header) < 4 or len(data) < size:
        raise EOFError
    return data
