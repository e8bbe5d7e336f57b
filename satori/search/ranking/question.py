"""Works out, before any code is read, what ranking needs to know of a query."""

import functools

import numpy as np

from satori.search.learned import Learned
from satori.search.query.intent import Intent
from satori.search.query.parsing import Query
from satori.search.query.passages import Passages
from satori.search.query.wording import Wording, chance_of_change, has_code
from satori.search.query.words import QueryWords
from satori.search.retrieval.lexical import LexicalRetriever
from satori.search.weights import WEIGHTS, Scores

_TOPIC = 0


class Question:
    """Has the query's `terms`, and the `weights` that BM25 gives them beside their rarity. Those left out have 0.

    `blend` says how far the query is a topic, a change in a line, and a report, and `kind` which of them it is most.
    Of several repositories, `by_repository` has the evidence that it is about each.
    """

    def __init__(
        self, query: Query, passages: Passages, intent: Intent, retriever: LexicalRetriever, learned: Learned
    ) -> None:
        self.passages = passages
        self.intent = intent
        self.is_report = passages.is_report
        change = chance_of_change(passages, learned.change)
        self.blend: Scores = np.array((0.0, 0.0, 1.0) if self.is_report else (1 - change, change, 0.0))
        self.kind = int(self.blend.argmax())
        self.is_plain_topic = self.kind == _TOPIC and not has_code(query.text)
        # A query with no text of its own is ranked by the texts that it requires.
        self._wording = wording = Wording(passages if query.text else Passages(query.required_text))
        self.terms = wording.terms
        counts = retriever.look_up(self.terms)
        self.weights: Scores = np.zeros(len(self.terms))
        if self.terms:
            facts = wording.facts(counts.rarities, counts.in_bodies, counts.in_names)
            self.weights = wording.chances(facts, learned.telling) ** WEIGHTS.telling
        counts, self.by_repository = retriever.focus(counts, self.weights)
        self.counts = counts
        self._is_missing = counts.in_bodies + counts.in_names == 0
        self._worths = self.weights * counts.rarities
        if len(self.terms) > WEIGHTS.terms:
            self.weights[np.argsort(-self._worths * ~self._is_missing, kind="stable")[WEIGHTS.terms :]] = 0
        self._places = {self.terms[at]: at for at in np.flatnonzero(self.weights).tolist()}

    def blended(self, values: tuple[float, ...]) -> float:
        """Blend the values for a topic, a change and a report."""
        return float(self.blend @ values)

    @property
    def title_weights(self) -> Scores:
        weights: Scores = self.weights * self._wording.in_title
        return weights

    @property
    def frequencies(self) -> dict[str, int]:
        """Count the chunks that have each of the terms that were kept."""
        return {term: self.counts.in_bodies.item(at) for term, at in self._places.items()}

    @property
    def missing_words(self) -> list[str]:
        """List the query's words that no chunk has."""
        return [word for term, word in self.words.words.items() if self._is_missing[self._places[term]]]

    @functools.cached_property
    def words(self) -> QueryWords:
        worths = {term: self._worths.item(at) for term, at in self._places.items()}
        return QueryWords("\n".join((self.intent.subject, *self.passages[1:])), worths)

    @functools.cached_property
    def shares(self) -> Scores:
        """Return each word's share of the query, its title, the title's rare words and its label, in four rows."""
        at = [self._places[term] for term in self.words.words]
        whole, in_title = self.words.shares, self._wording.in_title[at]
        rarity = self.counts.rarities[at] / self.counts.highest_rarity * ~self._is_missing[at]
        shares = np.array([whole, whole * in_title, rarity**3 * in_title, whole * self._wording.in_label[at]])
        totals = np.maximum(shares.sum(axis=1), (1e-9, 1e-9, WEIGHTS.few_rare_words, 1e-9))
        scaled: Scores = shares / totals[:, None]
        return scaled
