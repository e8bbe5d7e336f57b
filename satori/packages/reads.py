"""Keeps what was worked out from manifests for as long as the files that it rests on stay as they are."""

import functools
import os
from collections.abc import Callable, Iterator
from typing import Concatenate, ParamSpec, TypeVar

from satori.packages.manifests import names_in, text_of
from satori.source.stamps import ReadSet

_KEPT_RESULTS = 1024  # Of each function. A large Java project has a few hundred jars.

P = ParamSpec("P")
T = TypeVar("T")


class Reads(ReadSet):
    """Reads files and folders, and records which. One that is missing is recorded too."""

    def text(self, path: str) -> str:
        self.record(path)
        return text_of(path)

    def names(self, folder: str) -> list[str]:
        self.record(folder)
        return names_in(folder)


def remembered(function: Callable[Concatenate[Reads, P], T]) -> Callable[P, T]:
    """Give a function its `Reads`, and run it again for the same arguments only when what it read has changed."""

    @functools.lru_cache(_KEPT_RESULTS)
    def slot(*key: object) -> list[tuple[Reads, T]]:
        return []

    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        kept = slot(*args, *kwargs.items())
        for reads, result in kept[:]:
            if reads.is_unchanged():
                return result
        reads = Reads()
        result = function(reads, *args, **kwargs)
        kept[:] = [(reads, result)]
        return result

    return recall


def below(folder: str, path: str) -> str | None:
    """Join an untrusted path to a folder, if that names something below it and no link or `..` is on the way."""
    if "\0" in path or not {"", ".", ".."}.isdisjoint(path.split("/")):
        return None
    joined = os.path.join(os.path.realpath(folder), path)
    return joined if os.path.lexists(joined) and os.path.realpath(joined) == joined else None


def resolved(folder: str, written: str) -> str:
    """Return the real path that a manifest in a folder means by a path."""
    return os.path.realpath(os.path.join(folder, written.replace("\\", "/").replace("\0", "")))


def ancestors(folder: str) -> Iterator[str]:
    """Yield an absolute folder, and then each one above it."""
    yield folder
    while folder != "/":
        folder = os.path.dirname(folder)
        yield folder


def program(name: str, search_path: str) -> str | None:
    """Return the real file of a program on PATH. Relative entries are passed over, as they depend on who asks."""
    paths = (os.path.join(folder, name) for folder in search_path.split(os.pathsep) if os.path.isabs(folder))
    return next((os.path.realpath(path) for path in paths if os.path.isfile(path)), None)
