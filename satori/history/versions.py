"""Gives the text and the symbols of a file as it once was. Only the parse workers parse it."""

import functools
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from satori.core.errors import SatoriError
from satori.core.ids import Lines
from satori.extract.facts import Symbol, unnumbered
from satori.history.admission import PastAdmission
from satori.history.checkout import Checkout
from satori.history.outlines import Outlines
from satori.index.past import as_indexed
from satori.index.wire import Outline
from satori.index.workers import Workers
from satori.source import revisions
from satori.source.reading import SourceFile

_MAX_HELD_BYTES = 16_000_000


class MissingContent(Exception):
    """The clone does not have an old version of a file."""


class Shape(NamedTuple):
    """A definition's text without its name and its indentation."""

    lines: Counter[bytes]  # Each counts as often as it has bytes.
    words: Counter[bytes]


class Version:
    """One text of a file, decoded and masked as the index would have it."""

    def __init__(self, versions: "Versions", file: SourceFile, text: bytes, outline: Outline | None = None) -> None:
        self.file = file
        self.text = text
        self.parsed = outline
        self.shapes: dict[tuple[Lines, str], Shape] = {}  # By the lines and the name of a symbol.
        self._versions = versions

    @functools.cached_property
    def lines(self) -> list[bytes]:
        return self.text.split(b"\n")[:-1]

    @property
    def outline(self) -> Outline:
        self._versions.parse([self])
        assert self.parsed
        return self.parsed

    @property
    def symbols(self) -> list[Symbol]:
        return self.outline.symbols

    @functools.cached_property
    def by_name(self) -> dict[str, list[Symbol]]:
        """Group the symbols by their qualified names, without the numbers of repeats."""
        grouped: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            grouped.setdefault(unnumbered(symbol.qualified), []).append(symbol)
        return grouped

    def part(self, lines: Lines) -> list[bytes]:
        return self.lines[lines.start - 1 : lines.end]


class Versions:
    """Reads old files for one call. Paths are from the top level."""

    def __init__(self, checkout: Checkout, workers: Workers, outlines: Outlines) -> None:
        self.checkout = checkout
        self.admission = PastAdmission(checkout)
        self._workers = workers
        self._outlines = outlines
        self._read: dict[tuple[str, str], Version | None] = {}
        self._held = 0

    def at(self, path: str, blob: str) -> Version | None:
        """Return None for a file that is withheld, binary or too large. Raises MissingContent."""
        return self.many([(path, blob)])[0]

    def many(self, wanted: list[tuple[str, str]]) -> list[Version | None]:
        """Read several files at once, as `at` does."""
        if self._held > _MAX_HELD_BYTES:
            self._read.clear()
            self._held = 0
        unread = {
            (path, blob): file
            for path, blob in wanted
            if blob and (path, blob) not in self._read and (file := self.admission.readable(path))
        }
        blobs = [blob for _, blob in unread]
        try:
            contents = revisions.contents(self.checkout.top, blobs, self.admission.config.max_file_bytes)
            for (key, file), raw in zip(unread.items(), contents, strict=True):
                text = as_indexed(raw)
                self._read[key] = None if text is None else Version(self, file, text)
                self._held += len(text or b"")
        except SatoriError:
            raise MissingContent from None
        return [self._read.get(key) for key in wanted]

    def parse(self, versions: Iterable[Version | None]) -> None:
        """Parse several files side by side."""
        if unparsed := [version for version in versions if version and version.parsed is None]:
            outlines = self._outlines.of(self._workers, [(version.file, version.text) for version in unparsed])
            for version, outline in zip(unparsed, outlines, strict=True):
                version.parsed = outline
