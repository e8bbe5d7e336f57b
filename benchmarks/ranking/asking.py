"""Puts a task to ranking in this process, where what was learned can be changed, and says which chunks are right."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.quality import DEPTH, LOCATE_DEPTH, Span, shows
from benchmarks.ranking.sets import CHANGES, OWNERS, Case, Repository
from satori.models.loader import Model
from satori.search.learned import Learned
from satori.search.query.filters import allowed_by
from satori.search.query.intent import Intent
from satori.search.query.parsing import Options, parse_query
from satori.search.query.passages import passages_of
from satori.search.ranking.candidates import gather
from satori.search.ranking.glance import IS_TYPE, Glance
from satori.search.ranking.question import Question
from satori.search.ranking.ranking import rank
from satori.search.results import result_of
from satori.search.retrieval.dense import query_vector_of
from satori.search.retrieval.lexical import LexicalRetriever
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows


class Rights(NamedTuple):
    """Says which of a task's chunks are right. A *unit* is what the label names: a file, or a symbol."""

    units: Rows
    is_right: Mask
    files: Rows
    in_right_file: Mask

    def at(self, positions: Rows) -> "Rights":
        units, is_right, files, in_right_file = self
        return Rights(units[positions], is_right[positions], files[positions], in_right_file[positions])


class Asked:
    def __init__(self, repository: Repository, snapshot: Snapshot, case: Case, model: Model) -> None:
        self.repository = repository
        self.snapshot = snapshot
        self.case = case
        self._query = parse_query(case.query)
        self._vector = query_vector_of(model, self._query)
        self._options = Options(limit=LOCATE_DEPTH if repository.set in CHANGES else DEPTH)
        self._allowed = allowed_by(snapshot, self._query, self._options)
        self.passages = passages_of(self._query.text)
        self._intent = Intent(self.passages.title, self._options.scope)
        self.retriever = LexicalRetriever(snapshot, self._allowed, self._intent.favours_code)

    def answer(self, learned: Learned) -> tuple[list[Span], bool]:
        """Return the results, and whether they are called a weak match."""
        ranking = rank(self.snapshot, self._query, self._options, self._vector, learned)
        results = (result_of(self.snapshot, each, [], None) for each in ranking.results)
        return [(each.file, each.start_line, each.end_line) for each in results], bool(ranking.weak_reason)

    def glance(self, learned: Learned) -> tuple[Question, Glance] | None:
        """Gather the candidates. Return None if there are none, or if exact evidence decides their order."""
        question = Question(self._query, self.passages, self._intent, self.retriever, learned)
        found = gather(self._allowed, self._query, question, self.retriever, self._vector, self._options)
        if not len(found.rows):
            return None
        glance = Glance(self.snapshot, found, question)
        return None if glance.exact.any() else (question, glance)

    def rights(self, glance: Glance) -> Rights:
        files = [self.snapshot.live_row(file) for file, _, _ in self.case.targets]
        in_right_file = np.isin(glance.files, [file for file in files if file is not None])
        is_right = in_right_file.copy()
        is_right[in_right_file] = list(map(self._is_right, self._spans(glance, np.flatnonzero(in_right_file))))
        if self.repository.set in CHANGES:  # A short class around the function would pass, but the member should lead.
            is_right &= ~IS_TYPE[glance.kinds]
        by_symbol = self.repository.set in (*CHANGES, OWNERS)
        units = np.where(by_symbol & (glance.owners >= 0), glance.owners, -1 - glance.files)
        return Rights(units, is_right, glance.files, in_right_file)

    def _is_right(self, span: Span) -> bool:
        if self.repository.set in CHANGES:
            return any(shows(span, target) for target in self.case.targets)
        return self.repository.grade(self.case, [span])["top-1"] > 0

    def _spans(self, glance: Glance, positions: Rows) -> Iterator[Span]:
        for file, chunk, owner in np.array([glance.files, glance.rows, glance.owners]).T[positions].tolist():
            table, row = (self.snapshot.symbols, owner) if owner >= 0 else (self.snapshot.chunks, chunk)
            yield self.snapshot.path(file), table.item("start_line", row), table.item("end_line", row)
