"""Exact evidence: the query names a symbol or a file, or is text that a file holds."""

import re
from itertools import islice

import numpy as np
from msgspec import Struct

from satori.search.filters import Allowed
from satori.search.messages import Message
from satori.search.names import SEPARATOR, is_minor, qualifiers_met
from satori.search.paths import files_named, path_places
from satori.search.query import Query, unquoted
from satori.search.retrieval import Retriever
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows
from satori.store.terms import terms_of
from satori.syntax.facts import NO_SYMBOL

MAX_MENTIONS = 12
MAX_MATCHES = 300  # Of one name, path or literal: more than the largest `limit`.
_VERIFIED_PLAIN, _VERIFIED_CODE = 30, 2000  # How many chunks that have a literal's terms are read for it.

_NAME = r"[^\W\d][\w$]*+|\$[\w$]++"
_QUALIFIED = re.compile(rf"(?:(?:{_NAME})(?:\.|::|#|->))*~?(?:{_NAME})[?!]?")
_WHOLE_NAME = re.compile(rf"(?:(?:class|def|fn|func|function|struct|interface) +)?@?({_QUALIFIED.pattern})(?:\(\)?)?")
_LOOKS_LIKE_CODE = re.compile(r"\w_|_\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\w(?:\.|::|#|->)\w")
_PATH = re.compile(r"(?<![\w@./\\-])[\w@./\\-]*\w\.\w++(?::(\d{1,9})|\", line (\d{1,9}))?")
_QUOTED = re.compile(r'"([^"\n]{3,}+)"|`([^`\n]++)`')
_QUESTION = re.compile(r"(?:how|what|wh(?:ere|en|ich|o|y)|find|show)\b", re.IGNORECASE)
_PLAIN_WORDS = re.compile(r"[^\W_]++(?:(?:,? |['’/-])[^\W_]++)*+[?.]?")


class Match(Struct, gc=False):
    chunk: int
    symbol: int  # NO_SYMBOL: whoever owns the chunk.
    bonus: float
    why: str


class Exact:
    def __init__(self, snapshot: Snapshot, allowed: Allowed, retriever: Retriever) -> None:
        self._snapshot, self._allowed, self._retriever = snapshot, allowed, retriever
        self.matches: list[Match] = []
        self.literals: list[bytes] = []  # Those that were found, for previews.
        self.missing_name = ""  # The query, if it is a name that nothing has.
        self._message: Message | None = None

    def gather(self, query: Query) -> None:
        text = unquoted(query.text, "\"'`")
        plain = text == query.text and _PLAIN_WORDS.fullmatch(text) and not _LOOKS_LIKE_CODE.search(text)
        if name := _WHOLE_NAME.fullmatch(text):
            self._definitions(name[1], WEIGHTS.definition)
        if not plain or " " not in text:
            path, _, qualified = text.partition("::")
            self._file(*_split_line(path), WEIGHTS.path, qualified)
        if not plain and not name:
            self._mentions(text)
        strong = not plain or text.count(" ") >= 3 or not query.terms or not text.isascii()
        self._literal(text, WEIGHTS.literal if strong else WEIGHTS.phrase, _VERIFIED_PLAIN if plain else _VERIFIED_CODE)
        if name and not plain and not self.matches:
            self.missing_name = name[1][:200]
        if " " in text and (not plain or text[0].isupper()) and not _QUESTION.match(text):
            self._message = Message(text)

    def add_near_literals(self, likely: Rows) -> None:
        """`likely` are BM25's best."""
        if self._message and self._message.is_long_enough:
            whole = {match.chunk for match in self.matches if match.why == "literal"}
            for row in likely[: _VERIFIED_PLAIN if whole else WEIGHTS.message_depth].tolist():
                if row not in whole and (share := self._message.share_in(self._snapshot.chunk_text(row))):
                    self.matches.append(Match(row, NO_SYMBOL, WEIGHTS.message * share**2, "message"))

    def _mentions(self, text: str) -> None:
        for match in list(_PATH.finditer(text))[-MAX_MENTIONS:]:
            self._file(match[0].partition(":")[0].partition('"')[0], int(match[1] or match[2] or 0), WEIGHTS.mention)
        names = [
            match[0].rstrip("?!")
            for match in _QUALIFIED.finditer(text)
            if _LOOKS_LIKE_CODE.search(match[0]) or text[match.end() : match.end() + 1] in ("(", "`")
        ]
        for name in list(dict.fromkeys(names))[-MAX_MENTIONS:]:
            self._definitions(name, WEIGHTS.mention)
        for match in list(_QUOTED.finditer(text))[-MAX_MENTIONS:]:
            if terms_of((quoted := match[1] or match[2]).encode()).strip():
                self._literal(quoted, WEIGHTS.mention, _VERIFIED_PLAIN, scan=False)

    def _definitions(self, written: str, bonus: float) -> None:
        snapshot = self._snapshot
        *outer, name = SEPARATOR.split(written)
        rows = snapshot.symbols_named(name)
        if not len(rows):
            return
        chunks = snapshot.symbol_chunks(rows)
        passing = self._allowed.passes(chunks)
        if self._allowed.symbols is not None:
            passing &= self._allowed.symbols[rows]
        rows, chunks = rows[passing], chunks[passing]
        files = snapshot.chunk_files(chunks)
        order = np.lexsort((path_places(snapshot, files), snapshot.files["role"][files])).tolist()
        weight = bonus
        if outer and order:
            path, symbols = snapshot.path, snapshot.symbols
            met = [qualifiers_met(path(files[at]), symbols.string("qualified", rows[at]), outer) for at in order]
            most = max(met)
            order = [at for at, count in zip(order, met, strict=True) if count == most]
            weight *= 1 if most else WEIGHTS.stray_definition
        found: list[Match] = []
        for at in order[:MAX_MATCHES]:
            row = int(rows[at])
            fit = 1 if snapshot.symbols.string("name", row) == name else WEIGHTS.loose_definition
            fit *= WEIGHTS.minor_definition if is_minor(snapshot, row) else 1
            found.append(Match(int(chunks[at]), row, weight * fit, "definition"))
        if bonus == WEIGHTS.mention:  # A name that many symbols have says little about any of them.
            for match in found:
                match.bonus /= len(found) ** 0.5
        self.matches += found

    def _file(self, path: str, line: int, bonus: float, qualified: str = "") -> None:
        snapshot = self._snapshot
        for file, fit in files_named(snapshot, path, self._allowed.files)[:MAX_MATCHES]:
            if qualified:
                first = int(snapshot.first_symbol[file])
                for at, symbol in enumerate(snapshot.symbols_of(file)):
                    chunk = snapshot.chunk_at(file, symbol.name_line)
                    if symbol.qualified == qualified and self._allowed.passes_one(chunk):
                        self.matches.append(Match(chunk, first + at, bonus * fit, "definition"))
            elif snapshot.files["chunks"][file] and self._allowed.passes_one(chunk := snapshot.chunk_at(file, line)):
                self.matches.append(Match(chunk, NO_SYMBOL, bonus * fit, "line" if line else "path"))

    def _literal(self, text: str, bonus: float, depth: int, scan: bool = True) -> None:
        """The index narrows it to chunks with its terms. Only a fragment of a word needs all the text read."""
        literal = text.encode()
        words = literal.split()
        terms = terms_of(literal).split()
        rows = self._holding(literal, terms, depth)
        if not rows and len(words) > 2 and depth > _VERIFIED_PLAIN:  # Its first and last word may be cut off.
            rows = self._holding(literal, terms_of(b" ".join(words[1:-1])).split(), depth)
        unknown = not terms or (len(words) == 1 and not self.matches and (depth > _VERIFIED_PLAIN or self._new(terms)))
        if not rows and scan and unknown:
            holding = filter(self._allowed.passes_one, self._snapshot.chunks_holding(literal))
            rows, bonus = [(row, 1.0) for row in islice(holding, MAX_MATCHES)], WEIGHTS.literal
        if rows:
            self.literals.append(literal)
            self.matches += (Match(row, NO_SYMBOL, bonus * fit, "literal") for row, fit in rows)

    def _new(self, terms: list[str]) -> bool:
        return not len(self._retriever.holding_all(terms, 1))

    def _holding(self, literal: bytes, terms: list[str], depth: int) -> list[tuple[int, float]]:
        """Rows, each with 1 if the case is the same too."""
        if not terms:
            return []
        lower, terms, found = literal.lower(), list(dict.fromkeys(terms))[:32], []
        # Most literals are among the first few; only look further if those hold none.
        for limit in sorted({_VERIFIED_PLAIN, depth}):
            rows = self._retriever.holding_all(terms, limit).tolist()
            for row in rows:
                text = self._snapshot.chunk_text(row)
                if lower in text.lower():
                    found.append((row, 1.0 if literal in text else WEIGHTS.loose_definition))
            if found or 2 * len(rows) < limit:
                break
        return found[:MAX_MATCHES]


def _split_line(text: str) -> tuple[str, int]:
    path, _, line = text.rpartition(":")
    return (path, int(line)) if path and line.isascii() and line.isdigit() and len(line) < 10 else (text, 0)
