"""Defines the protocol that every kind of file implements, and the steps that its implementations share."""

from typing import NamedTuple, Protocol

from satori.extract.chunking import chunk
from satori.extract.facts import Facts, number_repeats


class Extraction(NamedTuple):
    text: bytes  # What is stored and searched. The facts' lines and offsets are in this.
    facts: Facts


class Extractor(Protocol):
    """Turns one file into text, symbols, chunks and references. It reads no other file, and runs in a worker."""

    def extract(self, content: bytes, path: str) -> Extraction:
        """Extract a file. The content of a text file is UTF-8, and every line of it ends in LF."""


class TextExtractor:
    """Extracts text that has no symbols, in chunks of lines."""

    def extract(self, content: bytes, path: str) -> Extraction:
        lines = split_lines(content)
        return Extraction(content, Facts([], chunk(lines, [], b"")))


def split_lines(text: bytes) -> list[bytes]:
    return text.split(b"\n")[:-1]


def has_cr_line_ends(lines: list[bytes]) -> bool:
    """Tell whether lines end in CR alone, which makes the whole file one line."""
    return len(lines) == 1 and b"\r" in lines[0]


def with_chunks(facts: Facts, lines: list[bytes], closing_word: bytes = b"") -> Facts:
    """Complete the facts of a file: number its repeated names, and cut its lines into chunks."""
    number_repeats(facts.symbols)
    facts.chunks = chunk(lines, facts.symbols, closing_word)
    return facts
