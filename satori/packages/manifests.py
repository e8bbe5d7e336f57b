"""Reads the small files that say what is installed. What is missing or cannot be read counts as empty."""

import os

from satori.source.encoding import decode
from satori.source.reading import read_bytes

MAX_MANIFEST_BYTES = 32_000_000  # The lock file of a large monorepo takes a few MB.


def text_of(path: str) -> str:
    """Return a regular file's text. A link in its place is not followed."""
    try:
        return (decode(read_bytes(path, MAX_MANIFEST_BYTES)) or b"").decode()
    except (OSError, ValueError):
        return ""


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []
