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
_MAX_PROBES = 4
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
    return bool(_COMPLAINT.search(text))


class MessageSearch:
    def __init__(self, snapshot: Snapshot, text: str, is_prose: bool, thorough: bool = True) -> None:
        """Prose has only words. It is mostly a topic, so it costs next to nothing unless it complains of something."""
        self._snapshot, self._is_prose, self._thorough = snapshot, is_prose, thorough
        self._text = text[prefix.end() :] if (prefix := _LOG_PREFIX.match(text)) else text
        self._is_likely = not is_prose or complains(text)
        self._fits: dict[int, tuple[bool, TemplateFit]] = {}

    def templates(self, quoting: set[int], likely: list[int], retriever: LexicalRetriever) -> list[tuple[int, int]]:
        """The chunk and line of the literals that spell the most of it. `quoting` hold all of it, as a test may."""
        if not (quoting or self._is_likely or self._text[:1].isupper() or " is " in self._text):
            return []
        printed, seen = PrintedMessage(self._text), set[int]()
        best = False, 0
        for number, rows in enumerate(self._batches(quoting, likely, retriever)):
            for row in {*rows} - seen:
                source = self._snapshot.chunk_text(row)
                if (number < 2 and not self._is_prose) or printed.shares_a_pair(source):
                    self._keep(printed, row, printed.fit(source))
            seen.update(rows)
            best = max(((favoured, fit.size) for favoured, fit in self._fits.values()), default=best)
            if best[0] and best[1] >= WEIGHTS.template_enough * printed.size:
                break
        chosen = sorted((row, fit.start) for row, (favoured, fit) in self._fits.items() if (favoured, fit.size) == best)
        return [(row, line_at(self._snapshot, row, start)) for row, start in chosen]

    def quotations(self, rows: list[int]) -> Iterator[tuple[int, float]]:
        """Those that have some of its words in runs, each with their share. Of several lines, the last counts."""
        words = self._text.rpartition("\n")[2].encode().translate(_TO_WORDS).split()[:_MAX_WORDS]
        runs = [b" %s " % b" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)]
        for row in rows if self._is_likely and len(words) > _RUN else ():
            text = b" %s " % b" ".join(self._snapshot.chunk_text(row).translate(_TO_WORDS).split())
            held = {at + step for at, run in enumerate(runs) if run in text for step in range(_RUN)}
            if len(held) > _RUN:
                yield row, len(held) / len(words)

    def _batches(self, quoting: set[int], likely: list[int], retriever: LexicalRetriever) -> Iterator[list[int]]:
        yield [*quoting]
        yield likely[: _FIRST_READ if self._is_likely else WEIGHTS.plain_depth]
        if self._is_likely and self._thorough:
            # The values in a message are its rarest words, and lead BM25 astray. A few words in a row leave them out.
            words = (word.strip(":,.") for word in self._text.split()[:_MAX_WORDS])
            terms = terms_of(" ".join(word for word in words if word.isalpha()).encode()).split()
            rows = likely[_FIRST_READ : WEIGHTS.message_depth]
            for at in range(0, max(len(terms) - 1, bool(terms)), 2)[:_MAX_PROBES]:
                rows += retriever.holding_all(terms[at : at + _RUN], WEIGHTS.probe_depth).tolist()
            yield rows
            # An error is often wrapped in others. Its own words may be too common for BM25 to rank it.
            clauses = [clause.strip(".").encode() for clause in self._text.split(": ")]
            for clause in clauses[-_MAX_PROBES:] if len(clauses) > 1 else ():
                if clause.count(b" ") >= _RUN - 1 and (terms := terms_of(clause).split()[:_MAX_WORDS]):
                    rows = retriever.holding_all(terms, WEIGHTS.clause_depth).tolist()
                    yield [row for row in rows if clause in self._snapshot.chunk_text(row)][:_FIRST_READ]

    def _keep(self, printed: PrintedMessage, row: int, fit: TemplateFit) -> None:
        most, sentence = fit.size >= WEIGHTS.template_share * printed.size, fit.words >= WEIGHTS.template_words
        explains = fit.whole and fit.words >= WEIGHTS.template_words - 1
        if self._is_prose:
            enough = fit.whole and most and fit.words >= WEIGHTS.template_words - 1 - self._is_likely
        else:
            enough = fit.words > 1 and (fit.whole or (sentence and fit.size >= WEIGHTS.sentence_share * printed.size))
        favoured = is_favoured(self._snapshot, row)
        if enough and (favoured or self._is_likely):  # A document or a test may merely quote a topic.
            self._fits[row] = favoured and (most or sentence or explains), fit
