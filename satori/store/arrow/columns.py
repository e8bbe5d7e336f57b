"""Holds tables in Arrow's layout, as views of their buffers. No value is null."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

STRING, BINARY = "string", "binary"  # Any other type is named as numpy names it.
MAX_COLUMN_BYTES = 2**31 - 1  # Of strings, whose offsets have 32 bits.
_NO_DATA = memoryview(b"")

Schema = Mapping[str, str]  # Each column's type, by its name.


class Column:
    """`values` are the numbers. For strings they are the offsets in `data` of each one's start, and of the end."""

    __slots__ = ("data", "type", "values")

    def __init__(self, type: str, values: NDArray[Any], data: memoryview = _NO_DATA) -> None:
        self.type = type
        self.values = values
        self.data = data

    @classmethod
    def of(cls, type: str, values: Sequence[Any]) -> Self:
        if not has_offsets(type):
            return cls(type, np.array(values, type))
        texts = list(map(str.encode, values)) if type == STRING else values
        return cls(type, np.array([0, *accumulate(map(len, texts))], np.int32), memoryview(b"".join(texts)))

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> Self:
        type = parts[0].type
        if not has_offsets(type):
            return cls(type, np.concatenate([part.values for part in parts]))
        data = b"".join([part.used_data for part in parts])
        if len(data) > MAX_COLUMN_BYTES:
            raise OverflowError("a column has over 2 GB of strings")
        lengths = np.concatenate([[0], *(part.values[1:] - part.values[:-1] for part in parts)])
        return cls(type, lengths.cumsum(dtype=np.int32), memoryview(data))

    def __len__(self) -> int:
        return len(self.values) - has_offsets(self.type)

    def __getitem__(self, rows: slice) -> "Column":
        first, end, _ = rows.indices(len(self))
        return Column(self.type, self.values[first : max(first, end) + has_offsets(self.type)], self.data)

    @property
    def used_data(self) -> memoryview:
        """Return the bytes of its own strings. A slice shares `data` with the rows around it."""
        return self.data[self.values[0] : self.values[-1]]

    def to_pylist(self) -> list[Any]:
        if not has_offsets(self.type):
            return list(self.values.tolist())
        data = bytes(self.used_data)
        parts = [data[start:end] for start, end in pairwise((self.values - self.values[0]).tolist())]
        return list(map(bytes.decode, parts)) if self.type == STRING else parts


class RecordBatch:
    """Columns of one length, by name."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self.columns = list(columns.values())
        (self._length,) = set(map(len, self.columns))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls({name: Column.joined([part[name] for part in parts]) for name in parts[0].schema})

    @property
    def schema(self) -> Schema:
        return {name: column.type for name, column in self._columns.items()}

    def with_column(self, name: str, column: Column) -> "RecordBatch":
        return RecordBatch({**self._columns, name: column})

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, key: str) -> Column: ...

    @overload
    def __getitem__(self, key: slice) -> "RecordBatch": ...

    def __getitem__(self, key: str | slice) -> "Column | RecordBatch":
        if isinstance(key, str):
            return self._columns[key]
        return RecordBatch({name: column[key] for name, column in self._columns.items()})


def has_offsets(type: str) -> bool:
    return type in (STRING, BINARY)
