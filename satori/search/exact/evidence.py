"""Exact evidence: the query names a symbol or a file, or is text that a file holds."""

import re
from itertools import islice

from msgspec import Struct

from satori.extract.facts import NO_SYMBOL
from satori.search.exact.config_keys import keys_named
from satori.search.exact.definitions import MAX_MATCHES, definitions_of
from satori.search.exact.files import files_named, files_under, is_favoured, line_at, modules_named
from satori.search.exact.frames import locate_frames
from satori.search.exact.members import ancestors, declaration_of, entries_named
from satori.search.exact.messages import MessageSearch, complains
from satori.search.exact.names import SEPARATOR, name_parts
from satori.search.exact.tracebacks import read_traceback
from satori.search.query.filters import Allowed
from satori.search.query.parsing import Query, unquoted
from satori.search.retrieval.lexical import LexicalRetriever
from satori.search.weights import WEIGHTS
from satori.source.ids import split_id
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows
from satori.store.terms import terms_of

MAX_MENTIONS = 12
_VERIFIED_PLAIN, _VERIFIED_CODE = 30, 2000  # How many chunks that have a literal's terms are read for it.

_NAME = r"[^\W\d][\w$]*+|\$[\w$]++"
_QUALIFIED = re.compile(rf"(?:(?:{_NAME})(?:\.|::|#|->))*~?(?:{_NAME})[?!]?")
_LOOKS_LIKE_CODE = re.compile(r"\w_|_\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\w(?:\.|::|#|->)\w")
_PATH = re.compile(r"(?<![\w@./\\-])[\w@./\\-]*\w\.\w++")
_TEST_ID = re.compile(r"(?:FAILED |ERROR )?(\S+?\.py)::([\w:]++)(?:\[| - |$)")  # As pytest prints it.
_FOLDER = re.compile(r"(?:[\w@.-]++/)++[\w@.-]*+")
_LINE = re.compile(r"(?::|#L)([0-9]{1,9})(?:[:-]L?[0-9]++)?:?$")
_HAS_FRAME = re.compile(r"\.[A-Za-z]\w*+\W{1,3}(?:(?:on )?line )?\d|(?m:^)[ \t]*+at [^\s.]++\.[^\s(]++\(")
_TOPIC = re.compile(r"\w++(?: [a-z]++){1,2}")  # Such as `QuerySet result caching`.
_WORD = re.compile(r"\w++")
_QUOTED = re.compile(r'"([^"\n]{3,}+)"|`([^`\n]++)`')
_TWO_QUOTATIONS = re.compile(r"""(["'`])(?:(?!\1).)*[^\s\\(\[=]\1[\s.,:;]""")  # Such as `'a' is not a 'b'`.
_QUESTION = re.compile(r"(?:how|what|wh(?:ere|en|ich|o|y)|find|show)\b", re.IGNORECASE)
_ONLY_NAMES = re.compile(r"[\w.]++(?: [\w.]++)++\??")
_PLAIN_WORDS = re.compile(r"[^\W_]++(?:(?:,? |['’/-])[^\W_]++)*+[?.]?")


class ExactMatch(Struct, gc=False):
    chunk: int
    symbol: int  # NO_SYMBOL: whoever owns the chunk.
    bonus: float
    why: str
    line: int = 0  # The one to show.


class ExactEvidence:
    def __init__(self, snapshot: Snapshot, allowed: Allowed, retriever: LexicalRetriever) -> None:
        self._snapshot, self._allowed, self._retriever = snapshot, allowed, retriever
        self.matches: list[ExactMatch] = []
        self.literals: list[bytes] = []  # Those that were found, for previews.
        self.absence = ""  # Why nothing can be what the query names.
        self.empty_file = ""  # That, if it names a file with no text.
        self._messages: list[MessageSearch] = []
        self._namesakes: list[ExactMatch] = []  # Of a member that its holder does not have.

    def gather(self, query: Query) -> None:
        text = query.text if _TWO_QUOTATIONS.match(query.text) else unquoted(query.text, "\"'`")
        prose, one_word = text == query.text and bool(_PLAIN_WORDS.fullmatch(text)), len(text.split()) == 1
        plain = prose and not _LOOKS_LIKE_CODE.search(text)
        name, is_word = name_parts(text), text.isalpha() and text.islower()
        if name or one_word:
            self._name(text, name, plain)
        if "\n" not in text and (one_word or not plain or self._is_file(text)):
            self._path(text)
        if one_word and not self._has(WEIGHTS.key * WEIGHTS.aside):
            self._keys(text, WEIGHTS.key * (WEIGHTS.word_key if is_word else 1))
        if not plain and not self._has(WEIGHTS.entry) and _HAS_FRAME.search(text) and self._traceback(text):
            return
        if not plain and not name:
            self._mentions(text)
        few_words = prose and text.isascii() and (text.count(" ") < 3 if plain else bool(_TOPIC.fullmatch(text)))
        bonus = WEIGHTS.phrase if few_words and query.terms else WEIGHTS.literal
        asks = bool(_QUESTION.match(text)) and (prose or (not complains(text) and bool(_ONLY_NAMES.fullmatch(text))))
        is_topic = (asks and not one_word) or (plain and (one_word or not complains(text)))
        rows = self._literal(text, bonus, _VERIFIED_PLAIN if is_topic else _VERIFIED_CODE)
        if one_word and not is_word and not self._has(WEIGHTS.literal * WEIGHTS.declared):
            self._declarations(text.encode(), rows)
        if one_word and text.startswith("--"):
            self._flag(text[2:].encode())
        if self.empty_file and not self._has(WEIGHTS.entry):
            self.absence = self.empty_file
        elif name and not plain and not self.matches and not query.must:
            missing = (text if "(" not in text and " " not in text else ".".join(name))[:200]
            self.absence = f"No symbol is called {missing}, and no indexed file has it. These are only similar."
            self.matches = self._namesakes
        elif "/" in text and _PATH.fullmatch(_split_line(text)[0]) and not self.matches and not query.must:
            self.absence = f"No file that was searched is {text[:200]}, or holds that text. These are only similar."
        if not one_word and not (name and self.matches and not plain) and not asks:
            self._messages = [MessageSearch(self._snapshot, text, prose)]

    def add_near_literals(self, likely: Rows) -> None:
        """`likely` are BM25's best."""
        for message in self._messages:
            quoting, rows = {match.chunk for match in self.matches if match.why == "literal"}, likely.tolist()
            if found := message.templates(quoting, rows, self._retriever):
                self.matches += (ExactMatch(row, NO_SYMBOL, WEIGHTS.template, "template", line) for row, line in found)
            elif not self._has(WEIGHTS.last_frame):
                for row, share in message.quotations([row for row in rows[:_VERIFIED_PLAIN] if row not in quoting]):
                    self.matches.append(ExactMatch(row, NO_SYMBOL, WEIGHTS.message * share**2, "message"))

    def _has(self, bonus: float) -> bool:
        return any(match.bonus >= bonus for match in self.matches)

    def _add_line(self, chunk: int, line: int, bonus: float, why: str) -> None:
        if self._allowed.passes_one(chunk):
            bonus *= 1 if is_favoured(self._snapshot, chunk) else WEIGHTS.aside
            self.matches.append(ExactMatch(chunk, NO_SYMBOL, bonus, why, line))

    def _add_files(self, files: list[int], bonus: float) -> None:
        for file in files[:MAX_MATCHES]:
            self._add_line(int(self._snapshot.first_chunk[file]), 0, bonus, "path")

    def _name(self, text: str, parts: list[str], plain: bool) -> None:
        snapshot, allowed = self._snapshot, self._allowed
        found = definitions_of(snapshot, allowed, parts) if parts else []
        if not found and parts != [text]:  # Such as `operator==`, or a shell's `do-it`.
            found = definitions_of(snapshot, allowed, [text])
        if not found and parts and parts[-1][-1] in "!=?":  # A macro's call, or a setting.
            found = definitions_of(snapshot, allowed, [*parts[:-1], parts[-1][:-1]])
        if len(parts) > 1 and (not found or found[0].is_stray):
            entries = entries_named(snapshot, parts[-2], parts[-1])
            for chunk, line in entries:
                self._add_line(chunk, line, WEIGHTS.entry, "entry")
            for ancestor in ancestors(snapshot, parts[-2]) if found and not entries else ():
                if not (own := definitions_of(snapshot, allowed, [ancestor, parts[-1]])) or not own[0].is_stray:
                    found = own or found
                    break
        arguments = set(_WORD.findall(text.partition("(")[2])) if text.endswith(")") else set()
        # `app.run` may mean any `run`, but `Blueprint.run` does not.
        is_other = bool(found) and found[0].is_stray and any(part[0].isupper() for part in parts[:-1])
        for each in found:
            fits = not arguments or arguments <= set(_WORD.findall(snapshot.symbols.string("signature", each.symbol)))
            bonus = WEIGHTS.definition * each.fit * (1 if fits else WEIGHTS.other_overload)
            (self._namesakes if is_other else self.matches).append(
                ExactMatch(each.chunk, each.symbol, bonus, "definition")
            )
        if parts and " " not in text and "(" not in text:
            bonus = WEIGHTS.module * (WEIGHTS.word_module if plain else 1)
            self._add_files(modules_named(snapshot, parts, allowed.files), bonus)

    def _is_file(self, path: str) -> bool:
        return self._snapshot.live_row(path) is not None

    def _place(self, text: str) -> tuple[str, str, int]:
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

    def _path(self, text: str) -> None:
        path, qualified, line = self._place(text)
        # A file's name with no extension, such as a script's, yields to a symbol of that name.
        is_word = path.isidentifier() and self._has(WEIGHTS.entry)
        self._file(path, line, WEIGHTS.entry if is_word else WEIGHTS.path, qualified)
        if _FOLDER.fullmatch(text) and not self.matches:  # A folder, or an import's path.
            folder = text.removeprefix("./").strip("/")
            self._add_files(modules_named(self._snapshot, folder.split("/"), self._allowed.files), WEIGHTS.module)
            self._add_files(files_under(self._snapshot, folder, self._allowed.files), WEIGHTS.in_folder)

    def _traceback(self, text: str) -> bool:
        """False if the text has no frames, or is one line that has none of ours: that may be a literal."""
        snapshot, traceback, seen = self._snapshot, read_traceback(text), set[tuple[int, int]]()
        for place in locate_frames(snapshot, self._allowed, traceback.frames):
            chunk = snapshot.chunk_at(place.file, place.line)
            owner = snapshot.chunks.item("owner", chunk)
            if (place.file, owner) not in seen and self._allowed.passes_one(chunk):
                bonus = max(WEIGHTS.frame * WEIGHTS.outer_frame ** len(seen), WEIGHTS.last_frame)
                self.matches.append(ExactMatch(chunk, place.symbol, bonus, "frame", place.line))
                seen.add((place.file, owner))
        if not seen and not (traceback.frames and "\n" in text):
            return False
        said = dict.fromkeys(traceback.rest[:2] + traceback.rest[-1:])
        self._messages = [MessageSearch(snapshot, line, False, thorough=not seen) for line in said]
        self._mentions("\n".join(said))
        return True

    def _keys(self, text: str, bonus: float) -> None:
        for file, line, whole in islice(keys_named(self._snapshot, text, self._allowed.files), MAX_MATCHES):
            self._add_line(self._snapshot.chunk_at(file, line), line, bonus * (1 if whole else WEIGHTS.key_tail), "key")

    def _declarations(self, name: bytes, rows: list[int]) -> None:
        for row in rows:
            text = self._snapshot.chunk_text(row)
            if (at := declaration_of(name, text)) >= 0:
                self._add_line(row, line_at(self._snapshot, row, at), WEIGHTS.literal * WEIGHTS.declared, "literal")
            elif (at := max(text.find(b'"%s"' % name), text.find(b"'%s'" % name))) >= 0:
                self._add_line(row, line_at(self._snapshot, row, at), WEIGHTS.literal * WEIGHTS.quoted, "literal")

    def _flag(self, name: bytes) -> None:
        """Many parsers are given it without its dashes. One word alone is too common, so that is a last resort."""
        if b"-" in name or not self._has(WEIGHTS.literal * WEIGHTS.quoted):
            holding = self._holding(b'"%s"' % name, terms_of(name).split(), _VERIFIED_CODE)
            self._declarations(name, [row for row, _ in holding])

    def _mentions(self, text: str) -> None:
        for match in list(_PATH.finditer(text))[-MAX_MENTIONS:]:
            self._file(match[0], 0, WEIGHTS.mention)
        names = [
            match[0].rstrip("?!")
            for match in _QUALIFIED.finditer(text)
            if _LOOKS_LIKE_CODE.search(match[0]) or text[match.end() : match.end() + 1] in ("(", "`")
        ]
        for name in list(dict.fromkeys(names))[-MAX_MENTIONS:]:
            found = definitions_of(self._snapshot, self._allowed, parts := SEPARATOR.split(name))
            for each in found:
                bonus = WEIGHTS.mention * (WEIGHTS.qualified_mention if len(parts) > 1 and not each.is_stray else 1)
                bonus *= each.fit / len(found) ** WEIGHTS.namesakes_power
                self.matches.append(ExactMatch(each.chunk, each.symbol, bonus, "definition"))
        for match in list(_QUOTED.finditer(text))[-MAX_MENTIONS:]:
            if terms_of((quoted := match[1] or match[2]).encode()).strip():
                self._literal(quoted, WEIGHTS.mention, _VERIFIED_PLAIN, scan=False)

    def _file(self, path: str, line: int, bonus: float, qualified: str = "") -> None:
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

    def _literal(self, text: str, bonus: float, depth: int, scan: bool = True) -> list[int]:
        """The index narrows it to chunks with its terms. Only a fragment of a word needs all the text read."""
        literal = text.encode()
        words = literal.split()
        terms = terms_of(literal).split()
        rows = self._holding(literal, terms, depth)
        if not rows and len(words) > 2 and depth > _VERIFIED_PLAIN:  # Its first and last word may be cut off.
            inner = terms_of(b" ".join(words[1:-1])).split()
            is_worth = len(inner) > 2 or any(self._new([term]) for term in terms[:1] + terms[-1:])
            rows = self._holding(literal, inner, depth if is_worth else _VERIFIED_PLAIN)
        unknown = not terms or (len(words) == 1 and not self.matches and (depth > _VERIFIED_PLAIN or self._new(terms)))
        if not rows and scan and unknown:
            holding = filter(self._allowed.passes_one, self._snapshot.chunks_holding(literal))
            rows, bonus = [(row, 1.0) for row in islice(holding, MAX_MATCHES)], WEIGHTS.literal
        if rows:
            self.literals.append(literal)
            self.matches += (ExactMatch(row, NO_SYMBOL, bonus * fit, "literal") for row, fit in rows)
        return [row for row, _ in rows]

    def _new(self, terms: list[str]) -> bool:
        return not len(self._retriever.holding_all(terms, 1))

    def _holding(self, literal: bytes, terms: list[str], depth: int) -> list[tuple[int, float]]:
        """Rows, each with 1 if the case is the same too."""
        if not terms:
            return []
        snapshot, lower, terms = self._snapshot, literal.lower(), list(dict.fromkeys(terms))[:32]
        found: dict[int, float] = {}
        # Most literals are among the first few; only look further if no code among those holds it.
        for limit in sorted({_VERIFIED_PLAIN, depth}):
            rows = self._retriever.holding_all(terms, limit).tolist()
            for row in rows:
                if lower in (text := snapshot.chunk_text(row)).lower():
                    found[row] = 1.0 if literal in text else WEIGHTS.loose_literal
            settled = found and self._has(WEIGHTS.literal * WEIGHTS.declared)
            if settled or 2 * len(rows) < limit or any(is_favoured(snapshot, row) for row in found):
                break
        return list(found.items())[:MAX_MATCHES]


def _split_line(text: str) -> tuple[str, int]:
    found = _LINE.search(text)
    return (text[: found.start()], int(found[1])) if found else (text, 0)
