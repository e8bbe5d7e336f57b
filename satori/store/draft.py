"""Holds the folder of a segment while it is being written, and seals it."""

import os
import shutil
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Self

from satori.store.disk import Pin, link_file, new_id
from satori.store.manifest import RECORDS, Part, Sealed, SegmentInfo, measure
from satori.store.segment import Segment
from satori.store.vector_stores import claims


class Draft:
    """A draft is written where it will stay, since no reader knows of it until a manifest names it.

    It is removed if the `with` block ends before it is sealed.
    """

    def __init__(self, segments: Path) -> None:
        self._linked: dict[str, Sealed] = {}
        self._sealed = False
        while True:
            self.folder = segments / new_id()
            segments.mkdir(0o700, exist_ok=True)
            self.folder.mkdir(0o700)
            with suppress(FileNotFoundError):  # A sweep came between the two.
                self._pin = Pin(self.folder)
                break

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._sealed:
            shutil.rmtree(self.folder, ignore_errors=True)
        self._pin.release()

    def link(self, folder: Path, info: SegmentInfo, *parts: Part) -> None:
        """Take these parts from another segment. They keep their digests: new ones would seal in any damage."""
        self._link(folder, info, info.names(*parts))

    def link_all_but(self, folder: Path, info: SegmentInfo, *names: str) -> None:
        self._link(folder, info, [name for name in info.files if name not in names])

    def _link(self, folder: Path, info: SegmentInfo, names: list[str]) -> None:
        for name in names:
            with claims.steady() if name.startswith(RECORDS) else nullcontext():
                link_file(folder / name, self.folder / name)
            self._linked[name] = info.files[name]

    def seal(self, model: str = "", dimension: int = 0, approximate: bool = False) -> Segment:
        """Record the digest of every file, and open the draft as a segment."""
        files = {}
        start = len(str(self.folder)) + 1
        for folder, _, names in os.walk(self.folder):
            for name in sorted(names):
                if not name.endswith(".lock"):
                    path = f"{folder}/{name}"
                    files[path[start:]] = self._linked.get(path[start:]) or measure(path)
        segment = Segment(self.folder, SegmentInfo(self.folder.name, model, dimension, approximate, files))
        self._sealed = True
        return segment
