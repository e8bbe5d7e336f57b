"""Says what the library's functions that configs use give: Node's for paths, and JavaScript's for tables."""

import posixpath
from typing import NamedTuple

MAX_SIZE = 10_000  # Of a string or a list.

_GIVES_ITS_ARGUMENT = frozenset(("fileURLToPath", "normalize", "normalizePath", "realpathSync", "slash", "freeze"))


class Pattern(NamedTuple):
    """A regular expression."""

    text: str


def joined(parts: list[object]) -> str | None:
    texts = [part for part in parts if isinstance(part, str)]
    return "".join(texts) if len(texts) == len(parts) and sum(map(len, texts)) < MAX_SIZE else None


def library_result(name: str, arguments: list[object], cwd: str, folder: str) -> object:
    """Return what a function of this name gives in a file of `folder`, or None if that is not known."""
    if name == "assign":
        return {key: value for each in arguments if isinstance(each, dict) for key, value in each.items()}
    if name == "fromEntries" and arguments and isinstance(pairs := arguments[0], list):
        whole = (pair for pair in pairs if isinstance(pair, list) and len(pair) == 2)
        return {key: value for key, value in whole if isinstance(key, str)}
    if name in _GIVES_ITS_ARGUMENT and arguments:
        return arguments[0]
    if joined(arguments) is None:
        return None
    match name, [str(each) for each in arguments]:
        case "cwd", []:
            return cwd
        case "resolve", parts:
            return posixpath.normpath(posixpath.join(cwd, *parts))
        case "join", parts:
            return _normalized("/".join(filter(None, parts)))
        case "dirname", [path]:
            return posixpath.dirname(path.rstrip("/"))
        case "URL", [path, base]:
            return _normalized(posixpath.join(posixpath.dirname(base), path + "/" * (path in (".", ".."))))
        case "require.resolve", [path, *_]:
            return _normalized(posixpath.join(folder, path)) if path.startswith(".") else path
        case "RegExp", [text, *_]:
            return Pattern(text)
    return None


def _normalized(path: str) -> str:
    return posixpath.normpath(path) + "/" * path.endswith("/")
