"""Keeps records that are slow to compute as JSON files."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


def save(path: Path, record: object) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_bytes(msgspec.json.encode(record))
    draft.replace(path)


def cached(path: Path, kind: type[T], compute: Callable[[], T]) -> T:
    if not path.exists():
        save(path, compute())
    return msgspec.json.decode(path.read_bytes(), type=kind)
