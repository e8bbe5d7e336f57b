"""Answers a query from the messages: ranks the commits, and applies the operators."""

import re
import time
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from satori.history.admission import PastAdmission
from satori.history.checkout import Checkout
from satori.history.commits import Commit, edits_of
from satori.history.file_filter import FileFilter
from satori.history.messages import Messages
from satori.history.wire import Found, Hit, Search
from satori.search.query.parsing import Query, parse_query
from satori.store.terms import beginning_of, terms_of

_COMMIT_ID = re.compile(r"\b[0-9a-f]{4,64}\b")
_LONG_ID = re.compile(r"(?=.*\d)[0-9a-f]{7,64}")
_MIN_ID_AMONG_WORDS = 7  # Shorter ones, such as `added` and `1234`, count as an id only if they are the whole query.
_FIRST_BATCH, _MAX_BATCH = 64, 2048  # Of commits whose files are listed.
_EXCERPT_BYTES = 200


class Finder:
    """Remembers which files the commits changed, as far as the last search had to know that."""

    def __init__(self, messages: Messages) -> None:
        self.messages = messages
        self._folder = ""
        self._files: dict[int, tuple[str, ...]] = {}  # By row: its files in that folder.
        self._paths: dict[str, str] = {}  # So that each is held once.

    def find(self, search: Search) -> Found:
        """Raises GitFailed."""
        messages = self.messages
        query = parse_query(search.query)
        rows = self._ranked(query, search.revision)
        files = FileFilter(search.checkout, query, search.within)
        unchecked = 0
        hidden: set[str] = set()
        if files.is_narrow:
            rows, unchecked = self._changing(rows, files, search, hidden)
        hits = [_hit(messages.commits[row], query, search.revision) for row in rows[: search.limit]]
        oldest = messages.commits[messages.ancestors[-1]].date if messages.ancestors else ""
        found = Found(hits, len(rows) > search.limit, len(messages.ancestors), oldest, unchecked=unchecked)
        found.has_withheld = bool(hidden) and not rows
        if messages.is_complete:
            found.lacks_revision = _is_only_a_name(query.text, search.revision) and not messages.has(search.revision)
        else:
            found.is_full = messages.is_full
            found.is_reading = not messages.is_full
        return found

    def _ranked(self, query: Query, revision: str) -> list[int]:
        """List the ancestors that match: those named by their id, then the best, and among equals the newest.

        Beside a literal, words only rank. A literal alone lists the newest first, as `git log --grep` does.
        """
        commits = self.messages.commits
        rows = np.array(self.messages.ancestors, np.int64)
        if query.must or query.exclude:
            rows = rows[np.fromiter((_holds(commits[row].message, query) for row in rows.tolist()), bool, len(rows))]
        for pattern in query.patterns:
            from satori.history.patterns import matching  # Arrow's kernels are slow to import.

            rows = rows[matching(pattern, [commits[row].message for row in rows.tolist()])]
        named = list(self._named(revision or query.text, rows.tolist()))
        is_name = _is_only_a_name(query.text, revision)
        scores, matched = self.messages.scores(query.terms if query.text else [])
        if query.text and not query.requires_text:
            has_words = query.terms and not is_name and not _LONG_ID.fullmatch(query.text.lower())
            rows = rows[matched[rows] > 0] if has_words else self._saying(query.text, rows.tolist())
        times = np.fromiter((commits[row].time for row in rows.tolist()), np.int64, len(rows))
        best = rows[np.lexsort((-times, -scores[rows]))].tolist()
        is_likelier_a_word = not is_name if revision else len(query.text) < _MIN_ID_AMONG_WORDS
        return list(dict.fromkeys(best + named if is_likelier_a_word else named + best))

    def _saying(self, text: str, rows: list[int]) -> NDArray[np.int64]:
        """Look for a text as it is: one that has no terms, such as `#7`, or an id, whose parts mean nothing."""
        wanted = text.encode().lower()
        return np.array([row for row in rows if wanted in self.messages.commits[row].message.lower()], np.int64)

    def _named(self, text: str, rows: list[int]) -> Iterator[int]:
        text = text.lower()
        ids = tuple(word for word in _COMMIT_ID.findall(text) if word == text or len(word) >= _MIN_ID_AMONG_WORDS)
        return (row for row in (rows if ids else ()) if self.messages.commits[row].id.startswith(ids))

    def _changing(self, rows: list[int], files: FileFilter, search: Search, hidden: set[str]) -> tuple[list[int], int]:
        """Keep the first rows that changed one of the files, and count those that there was no time for.

        Files that pass the filter, and that the rules hide, are added to `hidden`.
        """
        if files.folder != self._folder:
            self._folder = files.folder
            self._files = {}
        deadline = time.monotonic() + search.seconds
        admission = PastAdmission(search.checkout)
        verdicts: dict[str, bool] = {}

        def counts(path: str) -> bool:
            if path not in verdicts:
                passes = files.passes(path)
                if passes and admission.is_hidden(path):
                    hidden.add(path)
                verdicts[path] = passes and path not in hidden
            return verdicts[path]

        kept: list[int] = []
        batch = _FIRST_BATCH
        for at, row in enumerate(rows):
            if row not in self._files:
                if batch > _FIRST_BATCH and time.monotonic() > deadline:
                    return kept, len(rows) - at
                self._list_files(rows[at : at + batch], search.checkout)
                batch = min(4 * batch, _MAX_BATCH)
            is_unknown = self.messages.commits[row].id in search.checkout.boundary
            if any(map(counts, self._files[row])) and not (is_unknown and (files.is_asked_for or search.within)):
                kept.append(row)
                if len(kept) > search.limit:
                    break
        return kept, 0

    def _list_files(self, rows: list[int], checkout: Checkout) -> None:
        ids = {row: self.messages.commits[row].id for row in rows if row not in self._files}
        edits = edits_of(checkout, ids.values(), [self._folder])
        for row, id in ids.items():
            self._files[row] = tuple(self._paths.setdefault(edit.path, edit.path) for edit in edits.get(id, []))


def _holds(message: bytes, query: Query) -> bool:
    return all(map(message.__contains__, query.must)) and not any(map(message.__contains__, query.exclude))


def _is_only_a_name(text: str, revision: str) -> bool:
    """Tell `HEAD` and `v1.2` from a word, such as `release`, that happens to name a branch too."""
    return bool(revision) and (text == "HEAD" or not text.isalpha())


def _hit(commit: Commit, query: Query, revision: str) -> Hit:
    subject, _, body = commit.message.partition(b"\n\n")
    terms = set(query.terms) - set(terms_of(subject).split())
    literals = [text for text in query.must if text not in subject]
    if query.patterns:
        from satori.history.patterns import first_match

        lines = (first_match(pattern, commit.message) for pattern in query.patterns)
        literals += [line for line in lines if line not in subject]

    def worth(line: bytes) -> tuple[int, int]:
        return sum(map(line.__contains__, literals)), len(terms.intersection(terms_of(line).split()))

    best = max(body.split(b"\n"), key=worth)
    wanted = [*literals, *(beginning_of(term).encode() for term in terms)]
    excerpt = _around(best, wanted) if any(worth(best)) else ""
    is_named = bool(query.text) and commit.id.startswith(query.text.lower())
    is_named |= commit.id == revision and _is_only_a_name(query.text, revision)
    term_count = len(set(query.terms).intersection(terms_of(commit.message).split())) if query.text else 0
    return Hit(replace(commit, message=commit.subject.encode()), excerpt, is_named, term_count)


def _around(line: bytes, wanted: list[bytes]) -> str:
    """Cut a long line down to the part that has the first of these texts."""
    places = [line.lower().find(text.lower()) for text in wanted]
    first = min((place for place in places if place >= 0), default=0)
    start = line.rfind(b" ", 0, max(0, first - _EXCERPT_BYTES // 4)) + 1 if len(line) > _EXCERPT_BYTES else 0
    part = " ".join(line[start : start + _EXCERPT_BYTES].decode(errors="ignore").split())
    return f"{'…' if start else ''}{part}{'…' if start + _EXCERPT_BYTES < len(line) else ''}"
