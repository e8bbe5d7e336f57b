"""Gathers exact evidence: the query names a symbol or a file, or is text that a file holds."""

import re
from itertools import islice

import numpy as np
from msgspec import Struct

from satori.extract.facts import NO_SYMBOL
from satori.search.exact.config_keys import keys_named
from satori.search.exact.definitions import MAX_MATCHES, NamedSymbol, definitions_of
from satori.search.exact.exported import with_exported
from satori.search.exact.files import files_named, files_under, is_favoured, line_at, modules_named
from satori.search.exact.frames import locate_frames
from satori.search.exact.members import ancestors, declaration_of, entries_named
from satori.search.exact.messages import MessageSearch
from satori.search.exact.names import SEPARATOR
from satori.search.exact.shape import LOOKS_LIKE_CODE, Shape
from satori.search.exact.tracebacks import read_traceback
from satori.search.query.filters import Allowed
from satori.search.query.parsing import Options, Query, Served
from satori.search.retrieval.lexical import LexicalRetriever
from satori.search.weights import WEIGHTS
from satori.source.ids import split_id
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows
from satori.store.terms import terms_of

MAX_MENTIONS = 12
_MAX_LITERAL_TERMS = 32
_LONGEST_MESSAGE = 1000
# How many chunks that have a literal's terms are read for it: for plain words, and for what may be code or a message.
_VERIFIED_PLAIN = 30
_VERIFIED_CODE = 2000

_NAME = r"[^\W\d][\w$]*+|\$[\w$]++"
_QUALIFIED = re.compile(rf"(?:(?:{_NAME})(?:\.|::|#|->))*~?(?:{_NAME})[?!]?")
_PATH = re.compile(r"(?<![\w@./\\-])[\w@./\\-]*\w\.\w++")
_TEST_ID = re.compile(r"(?:FAILED |ERROR )?(\S+?\.py)::([\w:]++)(?:\[| - |$)")  # As pytest prints it.
_FOLDER = re.compile(r"(?:[\w@.-]++/)++[\w@.-]*+")
_LINE = re.compile(r"(?::|#L)([0-9]{1,9})(?:[:-]L?[0-9]++)?:?$")
_HAS_FRAME = re.compile(r"\.[A-Za-z]\w*+\W{1,3}(?:(?:on )?line )?\d|(?m:^)[ \t]*+at [^\s.]++\.[^\s(]++\(")
_WORD = re.compile(r"\w++")
_QUOTED = re.compile(r'"([^"\n]{3,}+)"|`([^`\n]++)`')


class ExactMatch(Struct, gc=False):
    chunk: int
    symbol: int  # NO_SYMBOL: whoever owns the chunk.
    bonus: float
    why: str
    line: int = 0  # The line to show.


class ExactEvidence:
    """Collects the `matches` of one query: first `gather`, then `add_message_sources` once BM25 has finished."""

    def __init__(self, snapshot: Snapshot, allowed: Allowed, retriever: LexicalRetriever, options: Options) -> None:
        self._options = options
        self._snapshot = snapshot
        self._allowed = allowed
        self._retriever = retriever
        self.matches: list[ExactMatch] = []
        self.literals: list[bytes] = []  # The texts that were found, for previews.
        self.absence = ""  # Why nothing can be what the query names.
        self.empty_file = ""  # The same, if the query names a file with no text.
        self._messages: list[MessageSearch] = []
        self._whole: MessageSearch | None = None  # For what reads like a report, and may be one long message.
        self._namesakes: list[ExactMatch] = []  # Other types' members of the name, if the named type lacks it.

    def gather(self, query: Query) -> None:
        """Try each kind of evidence that the text's shape allows. A strong match spares the weaker kinds."""
        shape = Shape(query.text)
        text = shape.text
        if query.served:
            self._add_served(query.served)
        if shape.name or shape.is_token:
            self._add_name(text, shape.name, shape.is_plain)
        if "\n" not in text and (shape.is_token or not shape.is_plain or self._is_file(text)):
            self._add_path(text)
        if shape.is_token and not self._has(WEIGHTS.key * WEIGHTS.aside):
            self._add_keys(text, WEIGHTS.key * (WEIGHTS.word_key if shape.is_lower_word else 1))
        if not shape.is_plain:
            if not self._has(WEIGHTS.entry) and _HAS_FRAME.search(text) and self._add_traceback(text):
                return
            if not shape.name:
                self._add_mentions(text)

        bonus = WEIGHTS.phrase if shape.is_short_phrase and query.terms else WEIGHTS.literal
        rows = self._add_literal(text, bonus, _VERIFIED_PLAIN if shape.is_topic else _VERIFIED_CODE)
        if shape.is_token and not shape.is_lower_word and not self._has(WEIGHTS.literal * WEIGHTS.declared):
            self._add_declarations(text.encode(), rows)
        if shape.is_token and text.startswith("--"):
            self._add_flag(text[2:].encode())

        if self.empty_file and not self._has(WEIGHTS.entry):
            self.absence = self.empty_file
        elif not self.matches and not query.requires_text:
            self._explain_absence(shape)
        is_found_name = shape.name and self.matches and not shape.is_plain
        if not (shape.is_token or is_found_name or shape.is_question):
            self._messages = [MessageSearch(self._snapshot, text, shape.is_prose)]

    def gather_whole(self, query: Query) -> None:
        """Only look for the whole text, which may be a comment or a long message. Nothing else in a report is exact."""
        self._add_literal(query.text, WEIGHTS.literal, _VERIFIED_PLAIN, scan=False)
        if len(query.text) <= _LONGEST_MESSAGE:
            self._whole = MessageSearch(self._snapshot, query.text, is_prose=False)

    def add_message_sources(self, likely: Rows) -> None:
        """Add the code that could have printed the query, or else text that quotes it. `likely` are BM25's best."""
        for row, line in self._whole.spelling_nearly_all(likely.tolist()) if self._whole else ():
            self.matches.append(ExactMatch(row, NO_SYMBOL, WEIGHTS.template, "template", line))
        for message in self._messages:
            quoting = {match.chunk for match in self.matches if match.why == "literal"}
            rows = likely.tolist()
            if found := message.templates(quoting, rows, self._retriever):
                self.matches += (ExactMatch(row, NO_SYMBOL, WEIGHTS.template, "template", line) for row, line in found)
            elif not self._has(WEIGHTS.last_frame):
                for row, share in message.quotations([row for row in rows[:_VERIFIED_PLAIN] if row not in quoting]):
                    self.matches.append(ExactMatch(row, NO_SYMBOL, WEIGHTS.message * share**2, "message"))

    def _explain_absence(self, shape: Shape) -> None:
        """Say what is not there, if a query without a match is plainly a name or a path."""
        text = shape.text
        if shape.name and not shape.is_plain:
            missing = ".".join(shape.name) if "(" in text or " " in text else text
            self.absence = f"No symbol is called {missing[:200]}, and no indexed file has it. These are only similar."
            self.matches = self._namesakes
        elif "/" in text and _PATH.fullmatch(_split_line(text)[0]):
            self.absence = f"No file that was searched is {text[:200]}, or holds that text. These are only similar."

    def _has(self, bonus: float) -> bool:
        """Tell whether a match has at least this bonus."""
        return any(match.bonus >= bonus for match in self.matches)

    def _add_line(self, chunk: int, line: int, bonus: float, why: str) -> None:
        if self._allowed.passes_one(chunk):
            bonus *= 1 if is_favoured(self._snapshot, chunk) else WEIGHTS.aside
            self.matches.append(ExactMatch(chunk, NO_SYMBOL, bonus, why, line))

    def _add_served(self, served: list[Served]) -> None:
        allowed = self._allowed
        chunks = self._snapshot.symbol_chunks(np.array([each.symbol for each in served])).tolist()
        for each, chunk in zip(served, chunks, strict=True):
            if allowed.passes_one(chunk) and (allowed.symbols is None or allowed.symbols[each.symbol]):
                self.matches.append(ExactMatch(chunk, each.symbol, each.bonus, "route"))

    def _add_files(self, files: list[int], bonus: float) -> None:
        for file in files[:MAX_MATCHES]:
            self._add_line(int(self._snapshot.first_chunk[file]), 0, bonus, "path")

    def _add_name(self, text: str, parts: list[str], is_plain: bool) -> None:
        """Add the symbols and the modules that the whole text names."""
        snapshot = self._snapshot
        found = with_exported(snapshot, self._allowed, self._options, parts, self._symbols_named(text, parts))
        if len(parts) > 1 and (not found or found[0].is_stray):  # The holder does not define it.
            holder, member = parts[-2:]
            entries = entries_named(snapshot, holder, member)
            for chunk, line in entries:
                self._add_line(chunk, line, WEIGHTS.entry, "entry")
            if found and not entries:
                found = self._inherited(holder, member) or found
        arguments = set(_WORD.findall(text.partition("(")[2])) if text.endswith(")") else set()
        # `app.run` may mean any `run`, but `Blueprint.run` does not.
        is_of_other_type = found and found[0].is_stray and any(part[0].isupper() for part in parts[:-1])
        matches = self._namesakes if is_of_other_type else self.matches
        for each in found:
            fits = not arguments or arguments <= set(_WORD.findall(snapshot.symbols.string("signature", each.symbol)))
            bonus = WEIGHTS.definition * each.fit * (1 if fits else WEIGHTS.other_overload)
            matches.append(ExactMatch(each.chunk, each.symbol, bonus, "definition"))
        if parts and " " not in text and "(" not in text:
            bonus = WEIGHTS.module * (WEIGHTS.word_module if is_plain else 1)
            self._add_files(modules_named(snapshot, parts, self._allowed.files), bonus)

    def _symbols_named(self, text: str, parts: list[str]) -> list[NamedSymbol]:
        snapshot, allowed = self._snapshot, self._allowed
        found = definitions_of(snapshot, allowed, parts) if parts else []
        if not found and parts != [text]:  # Such as `operator==`, or a shell's `do-it`.
            found = definitions_of(snapshot, allowed, [text])
        if not found and parts and parts[-1][-1] in "!=?":  # A macro's call, or a setting.
            found = definitions_of(snapshot, allowed, [*parts[:-1], parts[-1][:-1]])
        return found

    def _inherited(self, holder: str, member: str) -> list[NamedSymbol]:
        """Find the member in the nearest of the holder's ancestors that defines it."""
        for ancestor in ancestors(self._snapshot, holder):
            found = definitions_of(self._snapshot, self._allowed, [ancestor, member])
            if not found or not found[0].is_stray:
                return found
        return []

    def _is_file(self, path: str) -> bool:
        return self._snapshot.live_row(path) is not None

    def _split_place(self, text: str) -> tuple[str, str, int]:
        """Return the path, the qualified name and the line. A file's own name can look as if it had those."""
        if self._is_file(text):
            return text, "", 0
        path, line = _split_line(text)
        if line and self._is_file(path):
            return path, "", line
        path, qualified = split_id(text, self._is_file)
        test = _TEST_ID.match(text)
        if test and (path == test[1] or not self._is_file(path)):
            return test[1], test[2].replace("::", "."), 0
        if self._is_file(path):
            return path, qualified, 0
        path, line = _split_line(path)
        return path, qualified, line

    def _add_path(self, text: str) -> None:
        """Add the file, line, symbol or folder that the whole text is the path of."""
        path, qualified, line = self._split_place(text)
        # A file's name with no extension, such as a script's, yields to a symbol of that name.
        is_word = path.isidentifier() and self._has(WEIGHTS.entry)
        self._add_file(path, line, WEIGHTS.entry if is_word else WEIGHTS.path, qualified)
        if _FOLDER.fullmatch(text) and not self.matches:  # A folder, or an import's path.
            folder = text.removeprefix("./").strip("/")
            self._add_files(modules_named(self._snapshot, folder.split("/"), self._allowed.files), WEIGHTS.module)
            self._add_files(files_under(self._snapshot, folder, self._allowed.files), WEIGHTS.in_folder)

    def _add_traceback(self, text: str) -> bool:
        """Add a traceback's frames, the innermost with the largest bonus.

        Return False if the text has no frames, or is one line that has none of ours: that may be a literal.
        """
        snapshot = self._snapshot
        traceback = read_traceback(text)
        seen: set[tuple[int, int]] = set()
        for frame in locate_frames(snapshot, self._allowed, traceback.frames):
            chunk = snapshot.chunk_at(frame.file, frame.line)
            owner = snapshot.chunks.item("owner", chunk)
            if (frame.file, owner) not in seen and self._allowed.passes_one(chunk):
                bonus = max(WEIGHTS.frame * WEIGHTS.outer_frame ** len(seen), WEIGHTS.last_frame)
                self.matches.append(ExactMatch(chunk, frame.symbol, bonus, "frame", frame.line))
                seen.add((frame.file, owner))
        if not seen and not (traceback.frames and "\n" in text):
            return False
        said = dict.fromkeys(traceback.rest[:2] + traceback.rest[-1:])
        self._messages = [MessageSearch(snapshot, line, False, thorough=not seen) for line in said]
        self._add_mentions("\n".join(said))
        return True

    def _add_keys(self, text: str, bonus: float) -> None:
        for file, line, whole in islice(keys_named(self._snapshot, text, self._allowed.files), MAX_MATCHES):
            self._add_line(self._snapshot.chunk_at(file, line), line, bonus * (1 if whole else WEIGHTS.key_tail), "key")

    def _add_declarations(self, name: bytes, rows: list[int]) -> None:
        """Add the lines of these chunks that seem to define the name, or that have it as a whole string."""
        for row in rows:
            text = self._snapshot.chunk_text(row)
            if (at := declaration_of(name, text)) >= 0:
                self._add_line(row, line_at(self._snapshot, row, at), WEIGHTS.literal * WEIGHTS.declared, "literal")
            elif (at := max(text.find(b'"%s"' % name), text.find(b"'%s'" % name))) >= 0:
                self._add_line(row, line_at(self._snapshot, row, at), WEIGHTS.literal * WEIGHTS.quoted, "literal")

    def _add_flag(self, name: bytes) -> None:
        """Add the strings that are a flag's name, since many parsers are given it without its dashes.

        One word alone is too common, so that is a last resort.
        """
        if b"-" in name or not self._has(WEIGHTS.literal * WEIGHTS.quoted):
            holding = self._holding(b'"%s"' % name, terms_of(name).split(), _VERIFIED_CODE)
            self._add_declarations(name, [row for row, _ in holding])

    def _add_mentions(self, text: str) -> None:
        """Add the paths, the names that look like code, and the quotations within a longer text."""
        for match in list(_PATH.finditer(text))[-MAX_MENTIONS:]:
            self._add_file(match[0], 0, WEIGHTS.mention)
        names = [
            match[0].rstrip("?!")
            for match in _QUALIFIED.finditer(text)
            if LOOKS_LIKE_CODE.search(match[0]) or text[match.end() : match.end() + 1] in ("(", "`")
        ]
        for name in list(dict.fromkeys(names))[-MAX_MENTIONS:]:
            parts = SEPARATOR.split(name)
            found = definitions_of(self._snapshot, self._allowed, parts)
            for each in found:
                bonus = WEIGHTS.mention * (WEIGHTS.qualified_mention if len(parts) > 1 and not each.is_stray else 1)
                bonus *= each.fit / len(found) ** WEIGHTS.namesakes_power
                self.matches.append(ExactMatch(each.chunk, each.symbol, bonus, "definition"))
        for match in list(_QUOTED.finditer(text))[-MAX_MENTIONS:]:
            quoted = match[1] or match[2]
            if terms_of(quoted.encode()).strip():
                self._add_literal(quoted, WEIGHTS.mention, _VERIFIED_PLAIN, scan=False)

    def _add_file(self, path: str, line: int, bonus: float, qualified: str = "") -> None:
        """Add the files that a path may mean, or their line, or their symbols of this qualified name."""
        snapshot = self._snapshot
        for file, fit in files_named(snapshot, path, self._allowed.files)[:MAX_MATCHES]:
            if qualified:
                first = int(snapshot.first_symbol[file])
                for at, symbol in enumerate(snapshot.symbols_of(file)):
                    chunk = snapshot.chunk_at(file, symbol.name_line)
                    if f".{symbol.qualified}".endswith(f".{qualified}") and self._allowed.passes_one(chunk):
                        whole = 1 if symbol.qualified == qualified else WEIGHTS.path_tail
                        self.matches.append(ExactMatch(chunk, first + at, bonus * fit * whole, "definition"))
            elif not snapshot.files["chunks"][file]:
                if bonus == WEIGHTS.path:
                    self.empty_file = f"{snapshot.path(file)} is empty."
            elif self._allowed.passes_one(chunk := snapshot.chunk_at(file, line)):
                fit *= 1 if line <= snapshot.chunks.item("end_line", chunk) else WEIGHTS.short_file
                self.matches.append(ExactMatch(chunk, NO_SYMBOL, bonus * fit, "line" if line else "path", line))

    def _add_literal(self, text: str, bonus: float, depth: int, scan: bool = True) -> list[int]:
        """Add the chunks that hold the text, and return their rows.

        The index narrows the search to chunks with its terms. Only a fragment of a word needs a `scan` of all text.
        """
        literal = text.encode()
        words = literal.split()
        terms = terms_of(literal).split()
        is_thorough = depth > _VERIFIED_PLAIN
        rows = self._holding(literal, terms, depth)
        if not rows and len(words) > 2 and is_thorough:  # Its first and last word may be cut off.
            inner = terms_of(b" ".join(words[1:-1])).split()
            is_promising = len(inner) > 2 or any(self._no_chunk_has([term]) for term in terms[:1] + terms[-1:])
            rows = self._holding(literal, inner, depth if is_promising else _VERIFIED_PLAIN)
        if not rows and scan:
            is_unmatched_word = len(words) == 1 and not self.matches
            if not terms or (is_unmatched_word and (is_thorough or self._no_chunk_has(terms))):
                holding = filter(self._allowed.passes_one, self._snapshot.chunks_holding(literal))
                rows = [(row, 1.0) for row in islice(holding, MAX_MATCHES)]
                bonus = WEIGHTS.literal
        if rows:
            self.literals.append(literal)
            self.matches += (ExactMatch(row, NO_SYMBOL, bonus * fit, "literal") for row, fit in rows)
        return [row for row, _ in rows]

    def _no_chunk_has(self, terms: list[str]) -> bool:
        return not len(self._retriever.holding_all(terms, 1))

    def _holding(self, literal: bytes, terms: list[str], depth: int) -> list[tuple[int, float]]:
        """Find the chunks with these terms that hold the literal. Each has a factor: 1 if the case is the same too."""
        if not terms:
            return []
        snapshot = self._snapshot
        lower = literal.lower()
        terms = list(dict.fromkeys(terms))[:_MAX_LITERAL_TERMS]
        found: dict[int, float] = {}
        # Most literals are among the first few; only look further if no code among those holds it.
        for limit in sorted({_VERIFIED_PLAIN, depth}):
            rows = self._retriever.holding_all(terms, limit).tolist()
            for row in rows:
                text = snapshot.chunk_text(row)
                if lower in text.lower():
                    found[row] = 1.0 if literal in text else WEIGHTS.loose_literal
            settled = found and self._has(WEIGHTS.literal * WEIGHTS.declared)
            if settled or 2 * len(rows) < limit or any(is_favoured(snapshot, row) for row in found):
                break
        return list(found.items())[:MAX_MATCHES]


def _split_line(text: str) -> tuple[str, int]:
    """Split `PATH:LINE` or `PATH#L12`. The line is 0 if the text gives none."""
    found = _LINE.search(text)
    return (text[: found.start()], int(found[1])) if found else (text, 0)
