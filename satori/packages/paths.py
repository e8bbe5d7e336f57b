"""Works with paths that a repository may have chosen, and with the links on their way."""

import os
from collections.abc import Iterator

from satori.core.paths import is_inside


def is_plain_path(path: str) -> bool:
    """Tell whether a path is relative and stays below the folder that it starts from."""
    return path.isprintable() and {"", ".", ".."}.isdisjoint(path.split("/"))


def below(folder: str, path: str) -> str | None:
    """Join an untrusted path to a folder, if that names something below it and no link or `..` is on the way."""
    if not is_plain_path(path):
        return None
    joined = os.path.join(os.path.realpath(folder), path)
    return joined if os.path.lexists(joined) and os.path.realpath(joined) == joined else None


def real_folder(path: str) -> str:
    """Return where a folder really is, or nothing if there is none."""
    return os.path.realpath(path) if os.path.isdir(path) else ""


def resolved(folder: str, written: str) -> str:
    """Return the real path that a manifest in a folder means by a path. It need not exist."""
    return os.path.realpath(os.path.join(folder, written.replace("\\", "/").replace("\0", "")))


def ancestors(folder: str, top: str = "/") -> Iterator[str]:
    """Yield an absolute folder, and then each one above it as far as `top`."""
    while is_inside(folder, top):
        yield folder
        if folder == "/":
            return
        folder = os.path.dirname(folder)


def program(name: str, search_path: str) -> str | None:
    """Return the real file of a program on PATH. Relative entries are passed over, as they depend on who asks."""
    paths = (os.path.join(folder, name) for folder in search_path.split(os.pathsep) if os.path.isabs(folder))
    return next((os.path.realpath(path) for path in paths if os.path.isfile(path)), None)
