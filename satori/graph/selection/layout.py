"""Guesses a file's tests from the names of files and folders alone."""

import re
from functools import lru_cache

from satori.graph.files import ParsedFile
from satori.graph.impact.scope import own_path
from satori.source.filetypes import stem_of

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_REMEMBERED_PATHS = 10_000
_SAY_NOTHING = frozenset(("test", "spec", "src", "lib", "main"))


def likeness(path: str, test_path: str) -> tuple[bool, int, int]:
    """Return whether a test is named after a file, how many words their paths share, and how many folders."""
    folders = zip(path.split("/")[:-1], test_path.split("/")[:-1], strict=False)
    shared_folders = 0
    for own, other in folders:
        if own != other:
            break
        shared_folders += 1
    own_part = "/".join(path.split("/")[-2:])  # The folders further out are those of most other files too.
    return is_named_after(path, test_path), len(_words(own_part) & _words(test_path)), shared_folders


def is_named_after(path: str, test_path: str) -> bool:
    """Tell whether a test is called as `test_cart.py`, `CartTest.java` and `cart/tests.py` are for `cart`."""
    own = _words(f"{stem_of(path)}.")
    folder, _, name = test_path.rpartition("/")
    return bool(own) and own == (_words(name) or _words(folder.rpartition("/")[2] + "."))


def nearest_tests(path: str, family: str, tests: list[ParsedFile]) -> list[ParsedFile]:
    """Return the tests that are most like a file, in its own family of languages if that has any."""
    candidates = [test for test in tests if test.family == family] or tests
    likenesses = [likeness(path, own_path(test)) for test in candidates]
    best = max(likenesses, default=None)
    return [test for test, each in zip(candidates, likenesses, strict=True) if each == best]


@lru_cache(_REMEMBERED_PATHS)
def _words(path: str) -> frozenset[str]:
    """Return the words of a path without its extension, in the singular."""
    words = _WORD.findall(path.rpartition(".")[0] or path)
    return frozenset(word.lower().removesuffix("s") for word in words) - _SAY_NOTHING
