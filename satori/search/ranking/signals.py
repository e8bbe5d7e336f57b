"""Measures the evidence for each candidate chunk. `weights.py` says what each signal means, and what it counts for."""

import functools
import re
from collections import defaultdict

import numpy as np

from satori.extract.facts import KINDS, NO_SYMBOL
from satori.languages import conventions_of, load_language
from satori.search.paths import named_as_tests, secondary_files
from satori.search.query.filters import written_in
from satori.search.query.intent import Intent
from satori.search.query.words import QueryWords, WordSet
from satori.search.ranking.candidates import Candidates, distinct
from satori.search.weights import WEIGHTS, Scores
from satori.source.filetypes import ROLES, stem_of
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

_STANDS_ALONE = np.isin(KINDS, ("function", "class"))
_BLOCK = KINDS.index("test")
_TEST = ROLES.index("test")
_PRIVATE = re.compile(r"(?:^|/)(?:_[a-z]|internal/)")
_WINDOWS = re.compile(r"(?:^|[/_])win(?:dows|32)?[/_.]")
_MAX_READ_BYTES = 4000  # Of one chunk.

# The signals that only the chunks which are read have. The first few measure the query's own words.
_SPELLED = ("coverage", "name", "folder", "siblings", "words", "pairs")
_OF_READ_CHUNKS = (*_SPELLED, "private", "windows", "header")


class Signals:
    """Has the `values` of each signal for the candidates, and their weighted sum, the `evidence`.

    Some signals are cheap enough for every candidate. Those pick the few dozen chunks whose names and text are `read`.
    """

    def __init__(self, snapshot: Snapshot, found: Candidates, intent: Intent, query_words: QueryWords) -> None:
        self._snapshot = snapshot
        self._rows = found.rows
        self._intent = intent
        self._query_words = query_words
        self.files = snapshot.chunk_files(found.rows)
        self._owners = snapshot.chunk_owners(found.rows)
        owned = self._owners != NO_SYMBOL
        self._owner_kinds = np.full(len(found.rows), KINDS.index("file"))
        self._owner_kinds[owned] = snapshot.symbols.take("kind", self._owners[owned])
        self._file_lengths = snapshot.files.take("body_terms", self.files)
        self.values: dict[str, Scores] = {"lexical": found.lexical, "dense": found.dense}
        self.values |= self._of_files(found) | self._of_owners()
        self.read: Rows = np.argsort(-self._weigh().sum(axis=0), kind="stable")[: WEIGHTS.read_depth]
        of_read = np.zeros((len(_OF_READ_CHUNKS), len(found.rows)))
        of_read[:, self.read] = np.array(self._of_names_and_text()).T
        self.values |= zip(_OF_READ_CHUNKS, of_read, strict=True)
        self._weighted = self._weigh()
        self.evidence: Scores = self._weighted.sum(axis=0)

    def spelled(self) -> float:
        """Return the most that the query's own words, in names and text, add to any chunk's evidence."""
        return float(self._weighted[-len(_OF_READ_CHUNKS) :][: len(_SPELLED)].sum(axis=0).max())

    def explained(self, at: Rows) -> dict[str, Scores]:
        """Return what each signal adds to the evidence of the candidates at these positions."""
        return dict(zip(self.values, self._weighted[:, at], strict=True))

    def _weigh(self) -> Scores:
        weights = np.array([getattr(WEIGHTS, name) for name in self.values])
        weighted: Scores = np.array(list(self.values.values())) * weights[:, None]
        return weighted

    def _of_files(self, found: Candidates) -> dict[str, Scores]:
        """Measure the signals that depend on a chunk's file."""
        snapshot, files, lengths = self._snapshot, self.files, self._file_lengths
        # The rows are sorted, so each file's candidates lie together.
        each_file = distinct(files)
        starts = files.searchsorted(each_file)
        file_number = each_file.searchsorted(files)
        # Only chunks near the best count, by their size. A large file has more chances, so it must show more.
        near = _scaled(found.lexical + WEIGHTS.agreeing_dense * found.dense) ** WEIGHTS.agreeing_power
        matching = np.add.reduceat(near * snapshot.chunks.take("size", self._rows), starts)[file_number]
        secondary = np.zeros(len(files))
        if not self._intent.wants_secondary:
            secondary = snapshot.derived(secondary_files)[files].astype(float)
        return {
            "role": self._roles(),
            "legacy": secondary,
            "agreement": _scaled(matching / np.sqrt(lengths + WEIGHTS.small_file)),
            "topic": np.maximum.reduceat(found.dense, starts)[file_number],
            "bulk": _log_scaled(lengths / WEIGHTS.small_file, WEIGHTS.large_file / WEIGHTS.small_file),
        }

    def _roles(self) -> Scores:
        """Return what each chunk's role adds. A test that stands within other code counts as a test."""
        snapshot, intent, files = self._snapshot, self._intent, self.files
        roles = snapshot.files.take("role", files)
        added: Scores = intent.roles[roles]
        if intent.speaks_of_testing:  # Such as the test client, which its own tests would bury.
            added[(roles == _TEST) & snapshot.derived(named_as_tests)[files]] = WEIGHTS.named_test
        for test_module, may_have_one in snapshot.derived(_test_modules):
            for at in np.flatnonzero(may_have_one[files] & (self._owners != NO_SYMBOL)).tolist():
                if test_module.search(snapshot.symbols.string("qualified", int(self._owners[at]))):
                    added[at] = intent.roles[_TEST]
        added[(self._owner_kinds == _BLOCK) & (roles != _TEST)] = intent.roles[_TEST]
        return added

    def _of_owners(self) -> dict[str, Scores]:
        """Measure the signals that depend on the symbol that owns a chunk."""
        symbols, chunks = self._snapshot.symbols, self._snapshot.chunks
        owned = np.flatnonzero(self._owners != NO_SYMBOL)
        owners = self._owners[owned]
        lines = chunks.take("end_line", self._rows) - chunks.take("start_line", self._rows)
        lines[owned] = symbols.take("end_line", owners) - symbols.take("start_line", owners)
        alone = _STANDS_ALONE[self._owner_kinds].astype(float)
        return {"extent": _log_scaled(lines, WEIGHTS.long_owner), "standalone": alone}

    def _of_names_and_text(self) -> list[tuple[float, ...]]:
        """Measure the signals of `_OF_READ_CHUNKS`, in that order, for each chunk that is read."""
        snapshot, query_words, read = self._snapshot, self._query_words, self.read
        rows = self._rows[read].tolist()
        names = [self._name(owner) for owner in self._owners[read].tolist()]
        lengths = (self._file_lengths[read] / (self._file_lengths.mean() or 1)).tolist()
        by_file = defaultdict(list)
        for at, file in enumerate(self.files[read].tolist()):
            by_file[file].append(at)

        values: list[tuple[float, ...]] = [()] * len(read)
        for file, positions in by_file.items():
            stem, folders, is_private, is_windows, is_header = _path_facts(snapshot.path(file))
            in_stem, _ = query_words.match(stem)
            in_folders, folder = query_words.match(folders)
            in_path = in_file = in_stem | in_folders
            texts = []
            for at in positions:
                in_file |= names[at][0]
                texts.append(snapshot.chunk_text(rows[at])[:_MAX_READ_BYTES])
            counts, pairs = query_words.read(b"".join(texts))
            half = WEIGHTS.saturation + WEIGHTS.saturation_by_length * lengths[positions[0]]
            counted = zip(query_words.shares, counts, strict=True)
            words = sum([share * count / (count + half) for share, count in counted if count])
            siblings = query_words.share(in_file)
            windows = is_windows and not self._intent.wants_windows
            for at in positions:
                in_name, name = names[at]
                coverage = query_words.share(in_path | in_name)
                values[at] = coverage, name**2, folder, siblings, words, pairs, is_private, windows, is_header
        return values

    def _name(self, owner: int) -> tuple[WordSet, float]:
        """Return the query's words that an owner's qualified name spells, and the share of its own name that does."""
        if owner == NO_SYMBOL:
            return 0, 0.0
        outer, _, name = self._snapshot.symbols.string("qualified", owner).rpartition(".")
        words, share = self._query_words.match(name)
        return words | self._query_words.match(outer)[0], share


@functools.lru_cache(maxsize=20_000)
def _path_facts(path: str) -> tuple[str, str, bool, bool, bool]:
    """Return a file's stem, its two nearest folders, and whether it is private, for Windows, or only declarations."""
    folders = " ".join(path.split("/")[-3:-1])
    is_header = path.endswith(conventions_of(path).header_suffixes)
    return stem_of(path), folders, bool(_PRIVATE.search(path)), bool(_WINDOWS.search(path)), is_header


def _test_modules(snapshot: Snapshot) -> list[tuple[re.Pattern[str], Mask]]:
    """List the languages that keep tests within other code, each as its pattern for such tests and its files."""
    names = {name for segment in snapshot.segments for name in segment.derived(_language_names)}
    patterns = {name: load_language(name).test_modules for name in names}
    return [(pattern, written_in(snapshot, [name])) for name, pattern in patterns.items() if pattern]


def _language_names(segment: Segment) -> set[str]:
    return set(segment.files["language"].to_pylist())


def _scaled(values: Scores) -> Scores:
    return values / (values.max() or 1)


def _log_scaled(values: Scores | Rows, bound: float) -> Scores:
    """Scale sizes by their logarithm, so that `bound` and anything larger is 1."""
    size: Scores = np.log1p(np.minimum(values, bound)) / np.log1p(bound)
    return size
