"""Lets whoever reads an immutable object keep what it computes from it, for as long as the object lives."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

T = TypeVar("T")


class Deriving:
    def __init__(self) -> None:
        self._derived: dict[object, Any] = {}

    def derived(self, compute: Callable[[Self], T]) -> T:
        """Return `compute(self)`, computed only once. It must not hold this object, whose files would stay pinned."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        value: T = self._derived[compute]
        return value
