"""Measures the signals that need no text, for every candidate, and picks by them the chunks that are worth reading."""

import numpy as np

from satori.extract.facts import KINDS, NO_SYMBOL
from satori.search.query.cutting import distinct
from satori.search.ranking.candidates import Candidates
from satori.search.ranking.question import Question
from satori.search.ranking.scaling import log_scaled, places, scaled
from satori.search.ranking.standing import by_path, by_role
from satori.search.weights import WEIGHTS, Scores
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot
from satori.store.tables import Rows

IS_TYPE = np.isin(KINDS, ("class", "interface", "type", "module"))
_IS_FUNCTION = np.isin(KINDS, ("function", "method", "route", "test"))
_FILE, _METHOD = KINDS.index("file"), KINDS.index("method")


class Glance:
    """Has columns with an element for each candidate: its `files`, `owners` and their `kinds`, and each of `signals`.

    `standings` are the kinds of evidence that are not learned, and `standing` is their sum.
    """

    def __init__(self, snapshot: Snapshot, found: Candidates, question: Question) -> None:
        self._snapshot = snapshot
        self._question = question
        self.rows = rows = found.rows
        self.files = snapshot.chunk_files(rows)
        self.owners = snapshot.chunk_owners(rows)
        self._sizes = snapshot.chunks.take("size", rows)
        self._owned = np.flatnonzero(self.owners != NO_SYMBOL)
        self.kinds = np.full(len(rows), _FILE)
        self.kinds[self._owned] = snapshot.symbols.take("kind", self.owners[self._owned])
        self.exact = np.zeros(len(rows))  # The largest bonus of those that count as exact.
        for match in found.exact.matches:
            if match.bonus >= WEIGHTS.exact_tier:
                at = rows.searchsorted(match.chunk)
                self.exact[at] = max(self.exact[at], match.bonus)
        self.signals: dict[str, Scores] = {
            "lexical": found.lexical,  # BM25, against the query's best.
            "headline": found.headline,  # The same for a report's title.
            "dense": found.dense,  # Cosine, against the query's best.
            "meaning": found.meaning,  # Its lead over the usual cosine, times the model's quality.
            "suggested": found.suggested,  # A report names it, or its best matches call it.
            "frame": _column(rows, found.clues.frames),  # It is in a report's traceback.
            "line": _column(rows, found.clues.lines),  # A report points at one of its lines.
            **self._of_owners(),
        }
        self.standings = {"role": by_role(snapshot, question.intent, self.files, self.owners, self.kinds)}

        files = distinct(self.files)
        file_of_chunk = files.searchsorted(self.files)
        of_paths = by_path(snapshot, question.intent, files, question.blend.item(0))
        for columns, of_files in ((self.signals, self._of_files(found, files)), (self.standings, of_paths)):
            columns.update(zip(of_files, np.array(list(of_files.values()))[:, file_of_chunk], strict=True))
        if isinstance(snapshot, StackedSnapshot):
            self.standings["repository"] = question.by_repository[snapshot.members_of(self.files)]
        self.standing: Scores = np.add.reduce(list(self.standings.values()))

    def add_to_standing(self, name: str, values: Scores) -> None:
        self.standings[name] = self.standings.get(name, 0) + values
        self.standing = self.standing + values

    def worth_reading(self, promise: Scores) -> Rows:
        """Return the positions of the chunks to read, in order. A few tests and docs are read for what they name."""
        question = self._question
        promise = promise + self.standing
        promise -= question.blended(WEIGHTS.read_repeats) * np.log1p(places(self.files, promise))
        depth = min(WEIGHTS.read_depths) if self.exact.any() else WEIGHTS.read_depths[question.kind]
        best = np.lexsort((-promise, -self.exact))[:depth]
        aside = np.flatnonzero(self.standings["role"] < WEIGHTS.config)
        best_aside = aside[np.argsort(-self.signals["lexical"][aside], kind="stable")[: WEIGHTS.read_aside]]
        return distinct(np.concatenate((best, best_aside)))

    def _of_owners(self) -> dict[str, Scores]:
        symbols, chunks, owned = self._snapshot.symbols, self._snapshot.chunks, self._owned
        owners = self.owners[owned]
        lines = chunks.take("end_line", self.rows) - chunks.take("start_line", self.rows)
        lines[owned] = symbols.take("end_line", owners) - symbols.take("start_line", owners)
        is_function = _IS_FUNCTION.take(self.kinds)
        is_function[owned] &= symbols.take("prototype", owners) == 0
        extent = log_scaled(lines, WEIGHTS.long_owner)
        return {
            "extent": extent,  # Its owner's lines.
            "function": is_function.astype(float),  # Its owner has a body that runs.
            "function_extent": is_function * extent,
            "method": (self.kinds == _METHOD).astype(float),
            "type": IS_TYPE.take(self.kinds).astype(float),
            "top_level": (self.kinds == _FILE).astype(float),
        }

    def _of_files(self, found: Candidates, files: Rows) -> dict[str, Scores]:
        snapshot = self._snapshot
        starts = self.files.searchsorted(files)  # The rows are sorted, so each file's candidates lie together.
        lengths = snapshot.files.take("body_terms", files)
        # Only chunks near the best count, by their size. A large file has more chances, so it must show more.
        near = scaled(found.lexical + WEIGHTS.agreeing_dense * found.dense) ** WEIGHTS.agreeing_power
        matching = np.add.reduceat(near * self._sizes, starts)
        lexical, dense, meaning = np.maximum.reduceat([found.lexical, found.dense, found.meaning], starts, axis=1)
        return {
            "file_lexical": lexical,  # The best of its file's chunks.
            "topic": dense,
            "file_meaning": meaning,
            "file_named": _column(files, found.clues.files),  # A report has its path, or its module's name.
            "agreement": scaled(matching / np.sqrt(lengths + WEIGHTS.small_file)),  # How much of it matches well.
            "matching": scaled(np.sqrt(matching)),
            "bulk": log_scaled(lengths / WEIGHTS.small_file, WEIGHTS.large_file / WEIGHTS.small_file),  # Its length.
            "logic": snapshot.derived(_logic).take(files),
        }


def _column(rows: Rows, values: dict[int, float]) -> Scores:
    return np.array([values.get(row, 0.0) for row in rows.tolist()]) if values else np.zeros(len(rows))


def _logic(snapshot: Snapshot) -> Scores:
    return snapshot.gathered(lambda segment: segment.derived(_share_in_functions))


def _share_in_functions(segment: Segment) -> Scores:
    """Return the share of each file's text that is in functions with a body. A header or an interface has little."""
    owners, sizes = segment.array("chunks", "owner"), segment.array("chunks", "size")
    files = np.arange(len(segment.paths), dtype=np.int32).repeat(segment.array("files", "chunks"))
    has_body = _IS_FUNCTION.take(segment.array("symbols", "kind")) & (segment.array("symbols", "prototype") == 0)
    in_function = np.append(has_body, False)[np.where(owners == NO_SYMBOL, -1, owners + segment.first_symbol[files])]
    totals = np.diff(segment.offsets[segment.first_chunk])
    shares: Scores = np.bincount(files, sizes * in_function, len(totals)) / np.maximum(totals, 1)
    return shares
