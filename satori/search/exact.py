"""Exact evidence: the query names a symbol or a file, or is text that a file holds."""

import re
from itertools import islice

from msgspec import Struct

from satori.search.config_keys import keys_named
from satori.search.definitions import MAX_MATCHES, definitions_of
from satori.search.files import files_named
from satori.search.filters import Allowed
from satori.search.frames import place_of
from satori.search.messages import Message
from satori.search.names import SEPARATOR, name_parts
from satori.search.query import Query, unquoted
from satori.search.retrieval import Retriever
from satori.search.templates import Fit, Printed
from satori.search.tracebacks import Frame, read_traceback
from satori.search.weights import WEIGHTS
from satori.source.filetypes import FAVOURED_ROLES
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows
from satori.store.terms import terms_of
from satori.syntax.facts import NO_SYMBOL

MAX_MENTIONS = 12
MAX_FRAMES = 200  # Distinct ones, from the innermost.
_VERIFIED_PLAIN, _VERIFIED_CODE = 30, 2000  # How many chunks that have a literal's terms are read for it.

_NAME = r"[^\W\d][\w$]*+|\$[\w$]++"
_QUALIFIED = re.compile(rf"(?:(?:{_NAME})(?:\.|::|#|->))*~?(?:{_NAME})[?!]?")
_LOOKS_LIKE_CODE = re.compile(r"\w_|_\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\w(?:\.|::|#|->)\w")
_PATH = re.compile(r"(?<![\w@./\\-])[\w@./\\-]*\w\.\w++")
_LINE = re.compile(r"(?::|#L)([0-9]{1,9})(?:[:-]L?[0-9]++)?:?$")
_HAS_PLACE = re.compile(r"\.[A-Za-z]\w*+\W{1,3}(?:(?:on )?line )?\d")
_DECLARING = (
    rb"(?m)^[ \t]*+(?:(?![#/*])[^\n]{0,60}?\b"
    rb"(?:class|c?p?def|fn|func|function|struct|enum|type|message|const|let|var|val|TABLE) "
    rb"|# ?define |(?:export |ENV |ARG |set\(|option\()(?=\w)"
    rb"|[\"']?(?=[\w-]++[\"']?\s*+(?:[:?]?=(?!=)|:(?!:))))%s(?![\w-])"
)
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
        self._printed: list[Printed] = []
        self._plain = False

    def gather(self, query: Query) -> None:
        text = unquoted(query.text, "\"'`")
        plain = bool(text == query.text and _PLAIN_WORDS.fullmatch(text) and not _LOOKS_LIKE_CODE.search(text))
        self._plain, one_word = plain, len(text.split()) == 1
        if name := name_parts(text):
            self._definitions(name, WEIGHTS.definition)
        if not self.matches and one_word and name != [text]:  # Such as `operator==`, or a shell's `do-it`.
            self._definitions([text], WEIGHTS.definition)
        if not self.matches and name and name[-1][-1] in "!=?":  # A macro's call, or a setting.
            self._definitions([*name[:-1], name[-1][:-1]], WEIGHTS.definition)
        if not plain or one_word:
            path, _, qualified = text.partition("::")
            self._file(*_split_line(path), WEIGHTS.path, qualified)
        if one_word and not self._has(WEIGHTS.key):
            self._keys(text, WEIGHTS.key * (WEIGHTS.word_key if text.isalpha() and plain and text.islower() else 1))
        if not plain and not self._has(WEIGHTS.key) and _HAS_PLACE.search(text) and self._traceback(text):
            return
        if not plain and not name:
            self._mentions(text)
        strong = not plain or text.count(" ") >= 3 or not query.terms or not text.isascii()
        self._literal(text, WEIGHTS.literal if strong else WEIGHTS.phrase, _VERIFIED_PLAIN if plain else _VERIFIED_CODE)
        if name and not plain and not self.matches and not query.must:
            self.missing_name = (text if "(" not in text and " " not in text else ".".join(name))[:200]
        if not one_word and not (name and self.matches and not plain):
            asks = _QUESTION.match(text)
            self._printed = [Printed(text, 3 if asks else 2 if plain else 1)]
            if (not plain or text[0].isupper()) and not asks:
                self._message = Message(text)

    def add_near_literals(self, likely: Rows) -> None:
        """`likely` are BM25's best."""
        whole = {match.chunk for match in self.matches if match.why == "literal"}
        depth = WEIGHTS.plain_depth if self._plain else _VERIFIED_PLAIN if whole else WEIGHTS.message_depth
        rows = likely[:depth].tolist()
        for printed in self._printed:
            self._templates(printed, sorted({*rows, *whole}))
        if self._message and self._message.is_long_enough:
            for row in likely[: _VERIFIED_PLAIN if whole else WEIGHTS.message_depth].tolist():
                if row not in whole and (share := self._message.share_in(self._snapshot.chunk_text(row))):
                    self.matches.append(Match(row, NO_SYMBOL, WEIGHTS.message * share**2, "message"))

    def _has(self, bonus: float) -> bool:
        return any(match.bonus >= bonus for match in self.matches)

    def _is_favoured(self, chunk: int) -> bool:
        file = int(self._snapshot.first_chunk.searchsorted(chunk, "right")) - 1
        return self._snapshot.files.item("role", file) in FAVOURED_ROLES

    def _templates(self, printed: Printed, rows: list[int]) -> None:
        """The code that prints a message comes before a test that quotes all of it."""
        fits: dict[int, tuple[bool, Fit]] = {}
        for row in rows:
            fit = printed.fit(self._snapshot.chunk_text(row))
            most, sentence = fit.size >= WEIGHTS.template_share * printed.size, fit.words >= WEIGHTS.template_words
            if self._plain:
                enough = fit.whole and most and fit.words >= WEIGHTS.template_words - 1
            else:
                enough = fit.words > 1 and (fit.whole or (most and sentence))
            if enough:
                fits[row] = self._is_favoured(row) and (most or sentence), fit
        best = max(((favoured, fit.size) for favoured, fit in fits.values()), default=None)
        for row, (favoured, fit) in fits.items():
            if (favoured, fit.size) == best:
                self.matches.append(Match(row, NO_SYMBOL, WEIGHTS.template, "template"))
                self._show(fit.longest)

    def _show(self, text: bytes) -> None:
        if text and text not in self.literals:
            self.literals.append(text)

    def _traceback(self, text: str) -> bool:
        """False if the text has no frames, or is one line that has none of ours: that may be a literal."""
        traceback = read_traceback(text)
        frames = {(frame.path, frame.line): frame for frame in traceback.frames}
        if not frames or not (self._frames(list(frames.values())[:MAX_FRAMES]) or "\n" in text):
            return False
        said = dict.fromkeys(traceback.rest[:2] + traceback.rest[-1:])
        self._printed = [Printed(line, 2) for line in said]
        self._mentions("\n".join(said))
        return True

    def _frames(self, frames: list[Frame]) -> bool:
        snapshot, seen = self._snapshot, set[tuple[int, int]]()
        for frame in frames:
            if not (place := place_of(snapshot, frame, self._allowed.files)):
                continue
            chunk = snapshot.chunk_at(place.file, place.line)
            owner = snapshot.chunks.item("owner", chunk)
            if (place.file, owner) not in seen and self._allowed.passes_one(chunk):
                bonus = max(WEIGHTS.frame * WEIGHTS.outer_frame ** len(seen), WEIGHTS.last_frame)
                self.matches.append(Match(chunk, place.symbol, bonus, "frame"))
                seen.add((place.file, owner))
                self._show_line(chunk, place.line)
        return bool(seen)

    def _show_line(self, chunk: int, line: int) -> None:
        lines = self._snapshot.chunk_text(chunk).split(b"\n")
        if 0 <= (at := line - self._snapshot.chunks.item("start_line", chunk)) < len(lines):
            self._show(lines[at][:200] if len(lines[at].strip()) > 3 else b"")

    def _keys(self, text: str, bonus: float) -> None:
        for file, line, whole in islice(keys_named(self._snapshot, text, self._allowed.files), MAX_MATCHES):
            if self._allowed.passes_one(chunk := self._snapshot.chunk_at(file, line)):
                fit = (1 if whole else WEIGHTS.key_tail) * (1 if self._is_favoured(chunk) else WEIGHTS.aside)
                self.matches.append(Match(chunk, NO_SYMBOL, bonus * fit, "key"))
                self._show_line(chunk, line)

    def _mentions(self, text: str) -> None:
        for match in list(_PATH.finditer(text))[-MAX_MENTIONS:]:
            self._file(match[0], 0, WEIGHTS.mention)
        names = [
            match[0].rstrip("?!")
            for match in _QUALIFIED.finditer(text)
            if _LOOKS_LIKE_CODE.search(match[0]) or text[match.end() : match.end() + 1] in ("(", "`")
        ]
        for name in list(dict.fromkeys(names))[-MAX_MENTIONS:]:
            self._definitions(SEPARATOR.split(name), WEIGHTS.mention)
        for match in list(_QUOTED.finditer(text))[-MAX_MENTIONS:]:
            if terms_of((quoted := match[1] or match[2]).encode()).strip():
                self._literal(quoted, WEIGHTS.mention, _VERIFIED_PLAIN, scan=False)

    def _definitions(self, parts: list[str], bonus: float) -> None:
        found = definitions_of(self._snapshot, self._allowed, parts)
        if found and bonus == WEIGHTS.mention:  # A name that many symbols have says little about any of them.
            bonus /= len(found) ** 0.5
        self.matches += (Match(chunk, symbol, bonus * fit, "definition") for chunk, symbol, fit in found)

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
        if rows and scan and len(words) == 1 and not self._plain and not self._has(WEIGHTS.literal * WEIGHTS.declared):
            declaring = re.compile(_DECLARING % re.escape(literal))
            for row, _ in rows:
                if declaring.search(self._snapshot.chunk_text(row)):
                    fit = WEIGHTS.declared * (1 if self._is_favoured(row) else WEIGHTS.aside)
                    self.matches.append(Match(row, NO_SYMBOL, bonus * fit, "literal"))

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
                    found.append((row, 1.0 if literal in text else WEIGHTS.loose_literal))
            if found or 2 * len(rows) < limit:
                break
        return found[:MAX_MATCHES]


def _split_line(text: str) -> tuple[str, int]:
    found = _LINE.search(text)
    return (text[: found.start()], int(found[1])) if found else (text, 0)
