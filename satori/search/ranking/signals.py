"""The evidence for each candidate chunk. `weights.py` says what each signal means, and what it counts for."""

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
_TEST = ROLES.index("test")
_PRIVATE = re.compile(r"(?:^|/)(?:_[a-z]|internal/)")
_WINDOWS = re.compile(r"(?:^|[/_])win(?:dows|32)?[/_.]")
_MAX_READ_BYTES = 4000  # Of one chunk.

_SPELLED = ("coverage", "name", "folder", "siblings", "words", "pairs")
_CLOSE = (*_SPELLED, "private", "windows", "header")


class Signals:
    """A few are cheap enough for every candidate. Those pick the few dozen whose names and text are read."""

    def __init__(self, snapshot: Snapshot, found: Candidates, intent: Intent, query_words: QueryWords) -> None:
        self._snapshot, self._rows, self._intent, self._query_words = snapshot, found.rows, intent, query_words
        self.files, self._owners = snapshot.chunk_files(found.rows), snapshot.chunk_owners(found.rows)
        self._terms = snapshot.files.take("body_terms", self.files)
        self.values: dict[str, Scores] = {"lexical": found.lexical, "dense": found.dense}
        self.values |= self._of_files(found) | self._of_owners()
        self.read: Rows = np.argsort(-self._weigh().sum(axis=0), kind="stable")[: WEIGHTS.read_depth]
        close = np.zeros((len(_CLOSE), len(found.rows)))
        close[:, self.read] = np.array(self._of_names_and_text()).T
        self.values |= zip(_CLOSE, close, strict=True)
        self._weighted = self._weigh()
        self.evidence: Scores = self._weighted.sum(axis=0)

    def spelled(self) -> float:
        """The most that the query's own words, in names and text, say for any chunk."""
        return float(self._weighted[-len(_CLOSE) :][: len(_SPELLED)].sum(axis=0).max())

    def explained(self, at: Rows) -> dict[str, Scores]:
        return dict(zip(self.values, self._weighted[:, at], strict=True))

    def _weigh(self) -> Scores:
        weights = np.array([getattr(WEIGHTS, name) for name in self.values])
        weighted: Scores = np.array(list(self.values.values())) * weights[:, None]
        return weighted

    def _of_files(self, found: Candidates) -> dict[str, Scores]:
        snapshot, intent, files = self._snapshot, self._intent, self.files
        each = distinct(files)
        which, starts = each.searchsorted(files), files.searchsorted(each)
        # Only chunks near the best count, by their size. A large file has more chances, so it must show more.
        near = _scaled(found.lexical + WEIGHTS.agreeing_dense * found.dense) ** WEIGHTS.agreeing_power
        matching = np.add.reduceat(near * snapshot.chunks.take("size", self._rows), starts)[which]
        absent, role = np.zeros(len(files)), snapshot.files.take("role", files)
        roles = intent.roles[role]
        if intent.speaks_of_testing:  # Such as the test client, which its own tests would bury.
            roles[(role == _TEST) & snapshot.derived(named_as_tests)[files]] = WEIGHTS.named_test
        for test_module, may_have_one in snapshot.derived(_test_modules):
            for at in np.flatnonzero(may_have_one[files] & (self._owners != NO_SYMBOL)).tolist():
                if test_module.search(snapshot.symbols.string("qualified", int(self._owners[at]))):
                    roles[at] = intent.roles[_TEST]
        return {
            "role": roles,
            "legacy": absent if intent.legacy else snapshot.derived(secondary_files)[files].astype(float),
            "agreement": _scaled(matching / np.sqrt(self._terms + WEIGHTS.small_file)),
            "topic": np.maximum.reduceat(found.dense, starts)[which],
            "bulk": _size(self._terms / WEIGHTS.small_file, WEIGHTS.large_file / WEIGHTS.small_file),
            "logic": _size(snapshot.files.take("uses", files), WEIGHTS.many_uses) if intent.workings else absent,
        }

    def _of_owners(self) -> dict[str, Scores]:
        symbols, chunks = self._snapshot.symbols, self._snapshot.chunks
        owned = np.flatnonzero(self._owners != NO_SYMBOL)
        owners, alone = self._owners[owned], np.zeros(len(self._rows))
        lines = chunks.take("end_line", self._rows) - chunks.take("start_line", self._rows)
        lines[owned] = symbols.take("end_line", owners) - symbols.take("start_line", owners)
        alone[owned] = _STANDS_ALONE[symbols.take("kind", owners)]
        return {"extent": _size(lines, WEIGHTS.long_owner), "standalone": alone}

    def _of_names_and_text(self) -> list[tuple[float, ...]]:
        """The signals of `_CLOSE`, for each chunk that is read."""
        snapshot, query_words, read = self._snapshot, self._query_words, self.read
        by_file = defaultdict(list)
        columns = self._rows[read].tolist(), self._owners[read].tolist(), range(len(read))
        for file, *chunk in zip(self.files[read].tolist(), *columns, strict=True):
            by_file[file].append(chunk)
        lengths = (self._terms[read] / (self._terms.mean() or 1)).tolist()
        values: list[tuple[float, ...]] = [()] * len(read)
        for file, chunks in by_file.items():
            stem, folders, private, windows, header = _path_facts(snapshot.path(file))
            (of_stem, _), (of_folders, folder) = query_words.match(stem), query_words.match(folders)
            of_path = of_all = of_stem | of_folders
            names = [self._name(owner) for _, owner, _ in chunks]
            for cover, _ in names:
                of_all |= cover
            counts, pairs = query_words.read(
                b"".join([snapshot.chunk_text(row)[:_MAX_READ_BYTES] for row, _, _ in chunks])
            )
            half = WEIGHTS.saturation + WEIGHTS.saturation_by_length * lengths[chunks[0][2]]
            words = sum(
                [share * count / (count + half) for share, count in zip(query_words.shares, counts, strict=True)]
            )
            shared = folder, query_words.share(of_all), words, pairs
            marks = private, windows and not self._intent.windows, header
            for (_, _, at), (cover, name) in zip(chunks, names, strict=True):
                values[at] = query_words.share(of_path | cover), name**2, *shared, *marks
        return values

    def _name(self, owner: int) -> tuple[WordSet, float]:
        """The query's words that its qualified name spells, and the share of its own name that does."""
        if owner == NO_SYMBOL:
            return 0, 0.0
        outer, _, name = self._snapshot.symbols.string("qualified", owner).rpartition(".")
        cover, share = self._query_words.match(name)
        return cover | self._query_words.match(outer)[0], share


@functools.lru_cache(maxsize=20_000)
def _path_facts(path: str) -> tuple[str, str, bool, bool, bool]:
    """The file's name, its two nearest folders, and whether it is private, for Windows, or only declarations."""
    folders, header = " ".join(path.split("/")[-3:-1]), path.endswith(conventions_of(path).header_suffixes)
    return stem_of(path), folders, bool(_PRIVATE.search(path)), bool(_WINDOWS.search(path)), header


def _test_modules(snapshot: Snapshot) -> list[tuple[re.Pattern[str], Mask]]:
    """List the languages that keep tests within other code, each as its pattern for such tests and its files."""
    names = {name for segment in snapshot.segments for name in segment.derived(_language_names)}
    patterns = {name: load_language(name).test_modules for name in names}
    return [(pattern, written_in(snapshot, [name])) for name, pattern in patterns.items() if pattern]


def _language_names(segment: Segment) -> set[str]:
    return set(segment.files["language"].to_pylist())


def _scaled(values: Scores) -> Scores:
    return values / (values.max() or 1)


def _size(values: Scores | Rows, bound: float) -> Scores:
    size: Scores = np.log1p(np.minimum(values, bound)) / np.log1p(bound)
    return size
