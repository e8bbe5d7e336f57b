"""Keeps the results that were used last, up to a total weight."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """Threads may share it. They must not change a value."""

    def __init__(self, max_weight: int, weight_of: Callable[[Value], int]) -> None:
        self._max_weight = max_weight
        self._weight_of = weight_of
        self._values: OrderedDict[Key, Value] = OrderedDict()
        self._weight = 0
        self._lock = threading.Lock()

    def find(self, keys: Iterable[Key]) -> dict[Key, Value]:
        """Return the values of those keys that have one."""
        with self._lock:
            found = {key: self._values[key] for key in keys if key in self._values}
            for key in found:
                self._values.move_to_end(key)
        return found

    def keep(self, values: dict[Key, Value]) -> None:
        with self._lock:
            for key, value in values.items():
                if key not in self._values:
                    self._values[key] = value
                    self._weight += self._weight_of(value)
            while self._weight > self._max_weight:
                self._weight -= self._weight_of(self._values.popitem(last=False)[1])
