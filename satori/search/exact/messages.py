"""Finds the source of a message that differs from it: it has placeholders, or is split over lines."""

import re
from collections.abc import Iterator

from satori.search.exact.files import is_favoured, line_at
from satori.search.exact.templates import PrintedMessage, TemplateFit
from satori.search.retrieval.lexical import LexicalRetriever
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Snapshot
from satori.store.terms import terms_of

_RUN = 3  # Words in a row that count as a quotation.
_MAX_WORDS = 60
_FIRST_READ = 30
_READ_FOR_ALL = 5  # A chunk that has nearly all of a long message is among BM25's very best.
_MAX_LOOKUPS = 4
_TO_WORDS = bytes(byte if byte > 127 else ord(chr(byte).lower()) if chr(byte).isalnum() else 32 for byte in range(256))

# What a logger puts first: dates, times, brackets and a level.
_LOG_PREFIX = re.compile(
    r"(?:(?:\d++[-/:]\d[\w:.,+/-]*+|\[[^\]\n]{1,60}\]:?|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|CRITICAL):?|[-|]) ++)++"
)
_COMPLAINT = re.compile(
    r"\b(?:no|not|cannot|\w+n't|must|should|only|too|already|failed|unable|invalid|unknown|missing|bad|illegal|denied"
    r"|(?:un)?expected|unsupported|unrecogni[sz]ed|requires|exceeds|exceeded|\d++)\b|^error\b(?! handl)",
    re.IGNORECASE,
)


def complains(text: str) -> bool:
    """Tell whether a text has a word that is typical of an error message."""
    return bool(_COMPLAINT.search(text))


class MessageSearch:
    def __init__(self, snapshot: Snapshot, text: str, is_prose: bool, thorough: bool = True) -> None:
        """Prose has only words. It is mostly a topic, so it costs next to nothing unless it complains of something."""
        self._snapshot = snapshot
        self._is_prose = is_prose
        self._thorough = thorough
        prefix = _LOG_PREFIX.match(text)
        self._text = text[prefix.end() :] if prefix else text
        self._is_likely = not is_prose or complains(text)  # To be a message at all.
        # By chunk: whether it is code or config that accounts well for the message, and its fit.
        self._fits: dict[int, tuple[bool, TemplateFit]] = {}

    def templates(self, quoting: set[int], likely: list[int], retriever: LexicalRetriever) -> list[tuple[int, int]]:
        """Find the chunk and line of the string literals that spell the most of the message.

        The chunks in `quoting` hold all of it, as a test may. Those in `likely` are BM25's best.
        """
        if not (quoting or self._is_likely or self._text[:1].isupper() or " is " in self._text):
            return []
        printed = PrintedMessage(self._text)
        seen: set[int] = set()
        is_convincing, size = False, 0
        for rows, are_promising in self._batches(quoting, likely, retriever):
            for row in {*rows} - seen:
                source = self._snapshot.chunk_text(row)
                if are_promising or printed.shares_a_pair(source):
                    self._keep_if_enough(printed, row, printed.fit(source))
            seen.update(rows)
            if self._fits:
                is_convincing, size = max((convinces, fit.size) for convinces, fit in self._fits.values())
            if is_convincing and size >= WEIGHTS.template_enough * printed.size:
                break
        return [
            (row, line_at(self._snapshot, row, fit.start))
            for row, (convinces, fit) in sorted(self._fits.items())
            if convinces == is_convincing and fit.size == size
        ]

    def spelling_nearly_all(self, likely: list[int]) -> list[tuple[int, int]]:
        """Find the chunk and line of the string literals that leave little of the message for its values to be."""
        printed = PrintedMessage(self._text)
        fits = {row: printed.fit(self._snapshot.chunk_text(row)) for row in likely[:_READ_FOR_ALL]}
        size = max([WEIGHTS.template_enough * printed.size, *(fit.size for fit in fits.values())])
        return [(row, line_at(self._snapshot, row, fit.start)) for row, fit in fits.items() if fit.size == size]

    def quotations(self, rows: list[int]) -> Iterator[tuple[int, float]]:
        """Yield the chunks that have runs of the message's words, each with their share. Only its last line counts."""
        words = self._text.rpartition("\n")[2].encode().translate(_TO_WORDS).split()[:_MAX_WORDS]
        if not self._is_likely or len(words) <= _RUN:
            return
        runs = [b" %s " % b" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)]
        for row in rows:
            text = b" %s " % b" ".join(self._snapshot.chunk_text(row).translate(_TO_WORDS).split())
            held = {at + step for at, run in enumerate(runs) if run in text for step in range(_RUN)}
            if len(held) > _RUN:
                yield row, len(held) / len(words)

    def _batches(
        self, quoting: set[int], likely: list[int], retriever: LexicalRetriever
    ) -> Iterator[tuple[list[int], bool]]:
        """Yield chunks to read, the cheapest to find first, and whether each is worth fitting without a quick test."""
        yield [*quoting], not self._is_prose
        yield likely[: _FIRST_READ if self._is_likely else WEIGHTS.plain_depth], not self._is_prose
        if not (self._is_likely and self._thorough):
            return
        # The values in a message are its rarest words, and lead BM25 astray. A few words in a row leave them out.
        words = (word.strip(":,.") for word in self._text.split()[:_MAX_WORDS])
        terms = terms_of(" ".join(word for word in words if word.isalpha()).encode()).split()
        rows = likely[_FIRST_READ : WEIGHTS.message_depth]
        if terms:
            for at in range(0, max(len(terms) - 1, 1), 2)[:_MAX_LOOKUPS]:
                rows += retriever.holding_all(terms[at : at + _RUN], WEIGHTS.run_depth).tolist()
        yield rows, False
        if ": " not in self._text:
            return
        # An error is often wrapped in others. Its own words may be too common for BM25 to rank it.
        for part in self._text.split(": ")[-_MAX_LOOKUPS:]:
            clause = part.strip(".").encode()
            terms = terms_of(clause).split()[:_MAX_WORDS]
            if terms and clause.count(b" ") >= _RUN - 1:
                rows = retriever.holding_all(terms, WEIGHTS.clause_depth).tolist()
                yield [row for row in rows if clause in self._snapshot.chunk_text(row)][:_FIRST_READ], False

    def _keep_if_enough(self, printed: PrintedMessage, row: int, fit: TemplateFit) -> None:
        spells_most = fit.size >= WEIGHTS.template_share * printed.size
        is_sentence = fit.words >= WEIGHTS.template_words
        explains_all = fit.whole and fit.words >= WEIGHTS.template_words - 1
        if self._is_prose:
            least_words = WEIGHTS.template_words - (2 if self._is_likely else 1)
            enough = fit.whole and spells_most and fit.words >= least_words
        else:
            spells_much = fit.size >= WEIGHTS.sentence_share * printed.size
            enough = fit.words > 1 and (fit.whole or (is_sentence and spells_much))
        if not enough:
            return
        favoured = is_favoured(self._snapshot, row)
        if favoured or self._is_likely:  # A document or a test may merely quote a topic.
            self._fits[row] = favoured and (spells_most or is_sentence or explains_all), fit
