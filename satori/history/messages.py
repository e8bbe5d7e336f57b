"""Holds the messages of a work tree's commits, and scores them by BM25.

A commit never changes, so nothing here goes stale. When HEAD moves, only the set of its ancestors is worked out again,
from the parents that are known, and git is asked for the commits that are not.
"""

from array import array

import numpy as np
from numpy.typing import NDArray

from satori.history.checkout import Checkout
from satori.history.commits import Commit, read_commits
from satori.store.terms import terms_of

MAX_COMMITS = 500_000
MAX_MESSAGE_BYTES = 300_000_000  # Of all of them.
_FIRST_BATCH, _MAX_BATCH = 16, 4096  # A new commit or two should not cost a whole batch.
_MAX_REMEMBERED_WORDS = 100_000
_K1, _B = 1.2, 0.75


class _Numbers(dict[str, int]):
    def __missing__(self, term: str) -> int:
        number = self[term] = len(self)
        return number


class _TermsOfWords(dict[bytes, bytes]):
    """Holds the numbers of each word's terms, packed, so that a word of a message costs one look-up."""

    def __init__(self, numbers: _Numbers) -> None:
        self._numbers = numbers

    def __missing__(self, word: bytes) -> bytes:
        if len(self) > _MAX_REMEMBERED_WORDS:
            self.clear()
        packed = self[word] = array("I", map(self._numbers.__getitem__, terms_of(word).split())).tobytes()
        return packed


class Messages:
    """Commits are known by their row, which is the order in which they were read."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.commits: list[Commit] = []
        self.ancestors: list[int] = []  # Those that have been read. One child of each comes before it.
        self._rows: dict[str, int] = {}
        self._reached: set[str] = set()
        self._unread: set[str] = set()  # Ancestors whose child has been read.
        self._batch = _FIRST_BATCH
        self._bytes = 0
        # All commits' terms in one run, which is scanned for each term of a query. That takes a millisecond for
        # 50,000 commits, so there are no postings to keep in order.
        self._numbers = _Numbers()
        self._of_words = _TermsOfWords(self._numbers)
        self._terms = array("I")
        self._starts = array("q", [0])
        self._reach([checkout.head])

    @property
    def is_complete(self) -> bool:
        return not self._unread

    @property
    def is_full(self) -> bool:
        return len(self.commits) >= MAX_COMMITS or self._bytes >= MAX_MESSAGE_BYTES

    def has(self, id: str) -> bool:
        """Say whether a commit is one of the ancestors that have been read."""
        return id in self._reached

    def can_move_to(self, checkout: Checkout) -> bool:
        """Say whether what was read still holds, and there is room for what is new."""
        old = self.checkout
        has_room = not self.is_full or old.head == checkout.head
        return has_room and (old.boundary, old.grafts) == (checkout.boundary, checkout.grafts)

    def move_to(self, checkout: Checkout) -> None:
        has_moved = checkout.head != self.checkout.head
        self.checkout = checkout
        if has_moved:
            self.ancestors = []
            self._reached = set()
            self._unread = set()
            self._batch = _FIRST_BATCH
            self._reach([checkout.head])

    def read_more(self) -> None:
        """Read the newest of the ancestors that are missing. Raises GitFailed."""
        for commit in read_commits(self.checkout, self._unread, self._batch):
            if commit.id not in self._rows:
                self._add(commit)
        self._batch = min(4 * self._batch, _MAX_BATCH)
        pending, self._unread = list(self._unread), set()
        self._reach(pending)

    def scores(self, terms: list[str]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Score every row by the statistics of the ancestors, and count how many of the terms it has."""
        all_terms = np.frombuffer(self._terms, np.uint32)
        starts = np.frombuffer(self._starts, np.int64)
        lengths = np.diff(starts)
        ancestors = np.array(self.ancestors, np.int64)
        scores = np.zeros(len(lengths))
        matched = np.zeros(len(lengths), np.int64)
        if not len(ancestors):
            return scores, matched
        saturation = _K1 * (1 - _B + _B * lengths / max(1.0, lengths[ancestors].mean()))
        for term in filter(self._numbers.__contains__, terms):
            rows = starts.searchsorted(np.flatnonzero(all_terms == self._numbers[term]), "right") - 1
            counts = np.bincount(rows, minlength=len(lengths))
            holders = np.count_nonzero(counts[ancestors])
            rarity = np.log(1 + (len(ancestors) - holders + 0.5) / (holders + 0.5))
            scores += rarity * counts * (_K1 + 1) / (counts + saturation)
            matched += counts > 0
        return scores, matched

    def _add(self, commit: Commit) -> None:
        self._rows[commit.id] = len(self.commits)
        self.commits.append(commit)
        self._bytes += len(commit.message)
        subject, _, body = commit.message.partition(b"\n\n")
        words = 2 * subject.split() + body.split()  # The subject says what a commit is about.
        self._terms.frombytes(b"".join(map(self._of_words.__getitem__, words)))
        self._starts.append(len(self._terms))

    def _reach(self, pending: list[str]) -> None:
        while pending:
            id = pending.pop()
            row = self._rows.get(id)
            if row is None:
                self._unread.add(id)
            elif id not in self._reached:
                self._reached.add(id)
                self.ancestors.append(row)
                pending += self.commits[row].parents
