"""Reads and writes an Arrow IPC file that has one record batch.

The file is a magic word, a message with the schema, a message with the batch followed by its buffers, an empty
message, and a footer that repeats the schema. The numbers of fields are those of Arrow's `Message.fbs`, `Schema.fbs`
and `File.fbs`.
"""

import functools
import struct
from pathlib import Path

import numpy as np

from satori.store.arrow.columns import BINARY, STRING, Column, RecordBatch, Schema, has_offsets
from satori.store.arrow.flatbuffers import Fields, Structs, Table, encode, padded

_MAGIC = b"ARROW1"
_PREFIX = struct.Struct("<ii")  # Before each message: -1, then its length.
_ALIGNMENT = 8
_V5 = 4

_VERSION, _HEADER_KIND, _HEADER, _BODY_LENGTH = range(4)  # Of a message.
_SCHEMA_MESSAGE, _BATCH_MESSAGE = 1, 3
_FIELDS = 1  # Of a schema.
_NAME, _NULLABLE, _TYPE_KIND, _TYPE, _, _CHILDREN = range(6)  # Of a field.
_INT, _FLOAT, _BINARY, _UTF8 = range(2, 6)
_WIDTH, _IS_SIGNED = range(2)  # Of a type. The width of a float is a code, which is 1 for 32 bits.
_LENGTH, _NODES, _BUFFERS = range(3)  # Of a batch.
_FOOTER_SCHEMA, _DICTIONARIES, _BATCHES = range(1, 4)

# Each type's kind, width and signedness.
_TYPES = {
    "uint8": (_INT, 8, False),
    "int32": (_INT, 32, True),
    "uint32": (_INT, 32, False),
    "int64": (_INT, 64, True),
    "uint64": (_INT, 64, False),
    "float32": (_FLOAT, 1, False),
    BINARY: (_BINARY, 0, False),
    STRING: (_UTF8, 0, False),
}
_TYPE_NAMES = {description: name for name, description in _TYPES.items()}


def read_batch(file: memoryview) -> RecordBatch:
    """Return the batch as views of the file's bytes. Raise ValueError if they are not such a file."""
    if file[: len(_MAGIC)] != _MAGIC or file[-len(_MAGIC) :] != _MAGIC:
        raise ValueError("not an Arrow file")
    try:
        schema_message, rest = _take_message(file[_ALIGNMENT:])
        batch_message, body = _take_message(rest)
        batch = Table(batch_message).table(_HEADER)
        rows = batch.number(_LENGTH, "q")
        buffers = [body[start : start + size] for start, size in reversed(batch.pairs(_BUFFERS))]
        schema = _decode_schema(schema_message)
        return RecordBatch({name: _take_column(type, rows, buffers) for name, type in schema.items()})
    except (struct.error, LookupError) as error:
        raise ValueError("a damaged Arrow file") from error


def _take_message(data: memoryview) -> tuple[bytes, memoryview]:
    end = _PREFIX.size + _PREFIX.unpack_from(data)[1]
    return bytes(data[_PREFIX.size : end]), data[end:]


@functools.lru_cache(32)
def _decode_schema(message: bytes) -> Schema:
    schema = {}
    for field in Table(message).table(_HEADER).tables(_FIELDS):
        type = field.table(_TYPE)
        description = field.number(_TYPE_KIND, "B"), type.number(_WIDTH, "h"), bool(type.number(_IS_SIGNED, "B"))
        schema[field.string(_NAME)] = _TYPE_NAMES[description]
    return schema


def _take_column(type: str, rows: int, buffers: list[memoryview]) -> Column:
    buffers.pop()  # Which values are null.
    values = buffers.pop()
    if not has_offsets(type):
        return Column(type, np.frombuffer(values, type, rows))
    return Column(type, np.frombuffer(values or bytes(4), np.int32, rows + 1), buffers.pop())


def write_table(path: Path, batch: RecordBatch) -> None:
    buffers = [buffer for column in batch.columns for buffer in _buffers_of(column)]
    places = b""
    body_length = 0
    for buffer in buffers:
        places += struct.pack("<qq", body_length, len(buffer))
        body_length += len(buffer) + -len(buffer) % _ALIGNMENT
    nodes = Structs(len(batch.columns), struct.pack("<qq", len(batch), 0) * len(batch.columns))
    header: Fields = {_LENGTH: len(batch), _NODES: nodes, _BUFFERS: Structs(len(buffers), places)}
    message = _message(_BATCH_MESSAGE, header, body_length)
    head, footer_start = _around_the_batch(tuple(batch.schema.items()))
    footer = footer_start + struct.pack("<qi4xq", len(head), len(message), body_length)

    with path.open("wb") as file:
        file.write(head + message)
        for buffer in buffers:
            file.write(buffer)
            file.write(bytes(-len(buffer) % _ALIGNMENT))
        file.write(_PREFIX.pack(-1, 0) + footer + struct.pack("<i", len(footer)) + _MAGIC)


def _buffers_of(column: Column) -> list[memoryview]:
    no_nulls = memoryview(b"")
    if has_offsets(column.type):
        offsets = column.values - column.values[0] if column.values[0] else column.values
        return [no_nulls, offsets.view(np.uint8).data, column.used_data]
    return [no_nulls, np.ascontiguousarray(column.values).view(np.uint8).data]


@functools.lru_cache(32)
def _around_the_batch(columns: tuple[tuple[str, str], ...]) -> tuple[bytes, bytes]:
    """Return what only the schema decides: the start of the file, and all of the footer but the batch's place."""
    schema: Fields = {_FIELDS: [_field(name, type) for name, type in columns]}
    last = Structs(1, b"")  # It is encoded last, so the caller can append its one struct.
    footer = encode({_VERSION: _V5, _FOOTER_SCHEMA: schema, _DICTIONARIES: Structs(0, b""), _BATCHES: last})
    return padded(_MAGIC) + _message(_SCHEMA_MESSAGE, schema, 0), footer


def _field(name: str, type: str) -> Fields:
    kind, width, is_signed = _TYPES[type]
    details: Fields = {number: value for number, value in ((_WIDTH, width), (_IS_SIGNED, is_signed)) if value}
    return {_NAME: name, _NULLABLE: True, _TYPE_KIND: kind, _TYPE: details, _CHILDREN: []}


def _message(kind: int, header: Fields, body_length: int) -> bytes:
    data = encode({_VERSION: _V5, _HEADER_KIND: kind, _HEADER: header, _BODY_LENGTH: body_length})
    return _PREFIX.pack(-1, len(data)) + data
