"""What the host and a parse worker say to each other: length-prefixed MessagePack."""

import io

import msgspec
from msgspec import Struct

from satori.source.reading import SourceFile
from satori.syntax.facts import Facts


class Request(Struct, array_like=True):
    """It is answered with one `Extracted` per file, in order, so the first one missing is the one that crashed."""

    root: str
    files: list[SourceFile]
    with_terms: bool
    problem: str = ""  # If set, no grammar runs, and this is recorded as the reason.


class Extracted(Struct, array_like=True, gc=False):
    digest: int
    skip: str
    text: bytes
    role: int
    facts: Facts
    terms: list[tuple[str, str]] = []  # Per chunk: of its name, and of its body.


def frame(message: Struct) -> bytes:
    data = msgspec.msgpack.encode(message)
    return len(data).to_bytes(4, "little") + data


def read_frame(stream: io.BufferedIOBase) -> bytes:
    header = stream.read(4)
    data = stream.read(size := int.from_bytes(header, "little"))
    if len(header) < 4 or len(data) < size:
        raise EOFError
    return data
