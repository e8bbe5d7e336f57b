"""Has the parse workers outline old texts, and remembers the latest outlines."""

from xxhash import xxh3_128_intdigest

from satori.history.recent import Recent
from satori.index.wire import Outline, OutlineRequest
from satori.index.workers import Workers
from satori.source.reading import SourceFile

_MAX_CACHED_SYMBOLS = 30_000


class Outlines:
    """All calls share it."""

    def __init__(self) -> None:
        self._known = Recent[tuple[int, SourceFile], Outline](_MAX_CACHED_SYMBOLS, lambda each: len(each.symbols) + 1)

    def of(self, workers: Workers, texts: list[tuple[SourceFile, bytes]]) -> list[Outline]:
        keys = [(xxh3_128_intdigest(text), file) for file, text in texts]
        found = self._known.find(keys)
        requests = {key: OutlineRequest(*pair) for key, pair in zip(keys, texts, strict=True) if key not in found}
        found.update(zip(requests, workers.outlines(list(requests.values())), strict=True))
        self._known.keep(found)
        return [found[key] for key in keys]
