"""Holds back the kinds of code that a query is seldom about, unless it asks for them.

This is what a scope promises, so it is set and not learned: few labelled tasks are about a test or a vendored copy.
"""

import functools
import re

import numpy as np

from satori.extract.facts import KINDS, NO_SYMBOL
from satori.languages import conventions_of, load_language
from satori.search.paths import named_as_tests, secondary_files
from satori.search.query.filters import written_in
from satori.search.query.intent import Intent
from satori.search.weights import WEIGHTS, Scores
from satori.source.filetypes import ROLES
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

_BLOCK = KINDS.index("test")
_TEST = ROLES.index("test")
_PRIVATE = re.compile(r"(?:^|/)(?:_[a-z]|internal/)")
_VERSION = re.compile(r"(?:^|/)(v\d{1,3})/")
# Unix and Linux are not among these: their code is usually the main one.
_PLATFORM = re.compile(
    r"(?:^|[/_.-])(?:(win)(?:dows|32)?|(darwin|macos|osx|ios|android|wasm|wasi|aix|solaris|sunos|haiku|[a-z]*bsd))[/_.]",
    re.IGNORECASE,
)


def by_role(snapshot: Snapshot, intent: Intent, files: Rows, owners: Rows, kinds: Rows) -> Scores:
    """Return what each chunk's role adds. A test that stands within other code counts as a test."""
    roles = snapshot.files.take("role", files)
    added: Scores = intent.roles[roles]
    if intent.speaks_of_testing:  # Such as the test client, which its own tests would bury.
        added[(roles == _TEST) & snapshot.derived(named_as_tests)[files]] = WEIGHTS.named_test
    for test_module, may_have_one in snapshot.derived(_test_modules):
        for at in np.flatnonzero(may_have_one[files] & (owners != NO_SYMBOL)).tolist():
            if test_module.search(snapshot.symbols.string("qualified", int(owners[at]))):
                added[at] = intent.roles[_TEST]
    added[(kinds == _BLOCK) & (roles != _TEST)] = intent.roles[_TEST]
    return added


def by_path(snapshot: Snapshot, intent: Intent, files: Rows, topic: float) -> dict[str, Scores]:
    """Return what each file's path adds. Private code is held back only as far as the query is a `topic`."""
    legacy = np.where(snapshot.derived(secondary_files)[files], 0.0 if intent.wants_secondary else WEIGHTS.legacy, 0.0)
    paths = snapshot.paths_of(files)
    are_stubs, are_private, platforms = zip(*map(_marks, paths), strict=True)
    unasked = {platform for platform in set(platforms) if platform and not intent.names_platform(platform)}
    for at, path in enumerate(paths if intent.versions else ()):  # Then all but that version are held back.
        if version := _VERSION.search(path):
            legacy[at] = 0 if version[1] in intent.versions else WEIGHTS.legacy
    return {
        "legacy": legacy,
        "stub": np.where(are_stubs, WEIGHTS.stub, 0.0),
        "private": np.where(are_private, WEIGHTS.private * topic, 0.0),
        "platform": np.where(list(map(unasked.__contains__, platforms)), WEIGHTS.platform, 0.0),
    }


@functools.lru_cache(maxsize=5000)
def _marks(path: str) -> tuple[bool, bool, str]:
    """Tell whether a file is a stub, whether it is private, and which one platform it is for."""
    platform = _PLATFORM.search(path)
    is_stub = path.endswith(conventions_of(path).stub_suffixes)
    return is_stub, bool(_PRIVATE.search(path)), (platform[1] or platform[2]).lower() if platform else ""


def _test_modules(snapshot: Snapshot) -> list[tuple[re.Pattern[str], Mask]]:
    """List the languages that keep tests within other code, each as its pattern for such tests and its files."""
    names = {name for segment in snapshot.segments for name in segment.derived(_language_names)}
    patterns = {name: load_language(name).test_modules for name in names}
    return [(pattern, written_in(snapshot, [name])) for name, pattern in patterns.items() if pattern]


def _language_names(segment: Segment) -> set[str]:
    return set(segment.files["language"].to_pylist())
