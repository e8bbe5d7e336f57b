"""Has the parse workers outline old texts, and remembers the latest outlines."""

import threading
from collections import OrderedDict

from xxhash import xxh3_128_intdigest

from satori.index.wire import Outline, OutlineRequest
from satori.index.workers import Workers
from satori.source.reading import SourceFile

_MAX_CACHED_SYMBOLS = 30_000


class Outlines:
    """All calls share it."""

    def __init__(self) -> None:
        self._known: OrderedDict[tuple[int, SourceFile], Outline] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def of(self, workers: Workers, texts: list[tuple[SourceFile, bytes]]) -> list[Outline]:
        keys = [(xxh3_128_intdigest(text), file) for file, text in texts]
        with self._lock:
            found = {key: self._known[key] for key in keys if key in self._known}
        requests = {key: OutlineRequest(*pair) for key, pair in zip(keys, texts, strict=True) if key not in found}
        found.update(zip(requests, workers.outlines(list(requests.values())), strict=True))
        with self._lock:
            for key, outline in found.items():
                if key not in self._known:
                    self._known[key] = outline
                    self._size += len(outline.symbols) + 1
                self._known.move_to_end(key)
            while self._size > _MAX_CACHED_SYMBOLS:
                self._size -= len(self._known.popitem(last=False)[1].symbols) + 1
        return [found[key] for key in keys]
