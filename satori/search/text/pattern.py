"""Checks a pattern, and tells which of many lines match it.

Lines are matched through Arrow's RE2 kernel. It takes a whole column in one call and lets go of the interpreter, where
a call for each match would take longer than the scan. This module is slow to import, so it is imported on first use.
"""

import re
import sys
import time
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import re2
from numpy.typing import NDArray

from satori.core.errors import Invalid
from satori.search.text import syntax
from satori.store.tables import Mask, Rows

MAX_SECONDS = 20  # Of the processor, for one pattern in one search.
MAX_STATES = 10_000

# RE2 takes linear time, but at worst a step for each byte and state, and a call cannot be interrupted.
_STEPS_IN_A_BATCH = 100_000_000
_STEPS_IN_A_LINE = 2_000_000_000
_LEAST_STATES = 10
_MAX_BATCH_BYTES = 2_000_000

_POOL = pa.system_memory_pool()  # Arrow's own pool keeps what each thread has freed.
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
_TAGS = np.zeros(sys.maxunicode + 1, np.uint8)  # By character. It is filled in as they are met.
_JOINERS = "\u200c\u200d"
_LINE_FEEDS = ("\n", r"\n")
_SIMPLIFY = "Use smaller counts in {…}, add a text that every match holds, or narrow the search with path: or -path:."
_REMEDIES = {
    r"operator: \(\?<?[=!]|group: \(\?<[=!]": "RE2 has no look-around. Match the context too, or add exclude:TEXT.",
    r"sequence: \\[1-9gk]|\(\?P=": "RE2 has no back-references. Repeat the group's pattern in its place.",
    r"sequence: \\Z": "Write $ for the end of a line.",
    r"sequence: \\[uU]": r"Write a character itself, or as \x{20AC}.",
    r"too large|repetition size": "Use smaller counts in {…}: together they can be at most 1,000.",
}
_ESCAPE = r'Put \ before a ( ) [ { * + ? or \ that stands for itself, or search must:"TEXT" for an exact text.'


class Pattern:
    """A pattern for one search. It counts the time that it has taken."""

    def __init__(self, written: str) -> None:
        """Raise Invalid if RE2 refuses the pattern, or if it could never match within a line."""
        _compile(written)
        tokens = list(syntax.tokens_of(written))
        if any(token.text in _LINE_FEEDS for token in tokens):
            raise Invalid(
                "`regex:` matches one line at a time, so it cannot hold a line feed. "
                'Use $ for the end of a line, or must:"TEXT" for an exact text of several lines.'
            )
        needs = syntax.needs_of(tokens)
        if needs.states > MAX_STATES:
            raise Invalid(f"`regex:` repeats more than {MAX_STATES:,} characters in all. Use smaller counts in {{…}}.")
        self.written = written
        self.clauses = needs.clauses
        self._states = needs.states + _LEAST_STATES
        self.batch_bytes = min(_MAX_BATCH_BYTES, _STEPS_IN_A_BATCH // self._states)
        self._for_candidates = syntax.for_candidates(tokens)
        self._for_ascii = syntax.for_ascii(tokens)
        self._for_tagged = syntax.for_tagged(tokens) if syntax.asks_for_words(tokens) else ""
        self._locators = [_compile(text) for text in dict.fromkeys((self._for_ascii, self._for_candidates))]
        self._seconds: list[float] = []  # Several threads add to it.

    @classmethod
    def of_text(cls, text: bytes) -> "Pattern":
        return cls(re2.escape(text).decode())

    def candidates(self, texts: pa.Array) -> Mask:
        """Mark the texts, each of whole lines, that may have a matching line."""
        return self._run(self._for_candidates, texts)

    def matching(self, lines: pa.Array) -> Mask:
        """Mark the lines that match. They have no line feeds."""
        found = self._run(self._for_candidates, lines)
        if not self._for_tagged or not found.any():
            return found
        rows = np.flatnonzero(found)
        lines = selected(lines, found)
        is_ascii = _mask(pc.string_is_ascii(lines, memory_pool=_POOL))
        if self._for_ascii != self._for_candidates:
            found[rows] = self._run(self._for_ascii, lines)
        if not is_ascii.all():
            found[rows[~is_ascii]] = self._run(self._for_tagged, _tagged(selected(lines, ~is_ascii)))
        return found

    def offset_in(self, line: bytes) -> int:
        """Return about where the first match in a matching line starts, in bytes."""
        matches = (locator.search(line) for locator in self._locators)
        return next((int(match.start()) for match in matches if match), 0)

    def _run(self, pattern: str, texts: pa.Array) -> Mask:
        if sum(self._seconds) > MAX_SECONDS:
            raise Invalid(f"`regex:` was stopped after {MAX_SECONDS} s, which is the limit. {_SIMPLIFY}")
        longest = int(np.diff(offsets_of(texts)).max(initial=0))
        if longest * self._states > _STEPS_IN_A_LINE:
            raise Invalid(f"`regex:` could take too long on a line of about {longest:,} bytes. {_SIMPLIFY}")
        start = time.thread_time()
        try:
            found = pc.match_substring_regex(texts, pattern, memory_pool=_POOL)
        except pa.ArrowInvalid:
            raise Invalid("`regex:` is too large for RE2. Use smaller counts in {…}, or fewer classes.") from None
        self._seconds.append(time.thread_time() - start)
        return _mask(found)


def column_of(text: object, offsets: Rows) -> pa.Array:
    """View a buffer of UTF-8 as the texts that lie between these offsets."""
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(text)])


def offsets_of(texts: pa.Array) -> Rows:
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1)


def selected(texts: pa.Array, wanted: Mask) -> pa.Array:
    if wanted.all():
        return texts
    bits = pa.py_buffer(np.packbits(wanted, bitorder="little"))
    return pc.filter(texts, pa.Array.from_buffers(pa.bool_(), len(wanted), [None, bits]), memory_pool=_POOL)


def lines_of(texts: pa.Array) -> pa.Array:
    """View texts of whole lines as those lines, with their line feeds."""
    data = bytes_of(texts)
    return column_of(data, np.append(0, np.flatnonzero(data == ord("\n")) + 1))


def bytes_of(texts: pa.Array) -> NDArray[np.uint8]:
    return np.frombuffer(texts.buffers()[2], np.uint8, offsets_of(texts)[-1])


def without_line_feeds(lines: pa.Array) -> pa.Array:
    return pc.ascii_rtrim(lines, "\n", memory_pool=_POOL)


def _mask(booleans: pa.Array) -> Mask:
    bits = np.frombuffer(booleans.buffers()[1] or b"", np.uint8)
    return np.unpackbits(bits, count=len(booleans), bitorder="little").view(bool)


def _tagged(lines: pa.Array) -> pa.Array:
    """Put each character between two tags that say whether it is a word character."""
    offsets = offsets_of(lines)
    text = str(lines.buffers()[2][: offsets[-1]], "utf-8")
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    for code in set(codes[_TAGS[codes] == 0].tolist()):
        _TAGS[code] = ord("w" if _is_word(chr(code)) else " ")
    tags = _TAGS[codes]
    triples = np.column_stack((tags, codes, tags)).astype("<u4", copy=False)
    lengths = pc.utf8_length(lines, memory_pool=_POOL)
    characters = np.append(0, np.frombuffer(lengths.buffers()[1], np.int64, len(lengths)).cumsum())
    return column_of(triples.tobytes().decode("utf-32-le").encode(), offsets + 2 * characters)


def _is_word(character: str) -> bool:
    return unicodedata.category(character).startswith(_WORD_CATEGORIES) or character in _JOINERS


def _compile(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False  # The log would quote the pattern.
    options.never_capture = True
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        remedy = next((remedy for sign, remedy in _REMEDIES.items() if re.search(sign, cause)), _ESCAPE)
        raise Invalid(f"`regex:` has a bad pattern: {cause[:200]}. {remedy}") from None
    finally:
        re2.purge()  # Its cache would keep megabytes for each pattern.
