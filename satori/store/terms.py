"""Turns text into index terms. Changing how changes every index: raise EXTRACTION_VERSION.

An identifier gives its parts and itself as a whole, all stemmed, so that `HTTPServer`, `http_server` and
"HTTP servers" meet.
"""

import re
import threading
import unicodedata
from collections.abc import Iterable

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from satori.core.word_cache import WordCache
from satori.source.filetypes import stem_of

BODY, NAME = "body", "name"  # A chunk's own terms; those of its owner's qualified name and its file's name.

MAX_WORD_BYTES = 120  # Longer runs of letters are data.
_MAX_CACHED = 200_000

_STOP_WORDS = """an and are as at be been by can could did do does for from had has have how if in into is it its of on
or our self should so that the their them then there these they this those to was we were what when where which who why
will with would you your"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_TO_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))
_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Scripts that run their words together.
_UNICODE_WORDS = re.compile(f"([{_UNSPACED}]+)|([^\\W{_UNSPACED}]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]++")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]++")
_NO_WORD = re.compile(f"[^\\w{_UNSPACED}]++")

# Every rule of the stemmer needs one of these. Half of all names end otherwise, and are spared the call.
_ENDINGS = ("s", "e", "y", "i", "ed", "er", "ing", "ion", "ent", "ant", "al", "ful", "ll", "ic", "ism", "ator")

_stemmer = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()
_stemming = threading.Lock()  # A stemmer holds state.


def _term(word: str) -> str:
    """Return a word's stem and a space, or nothing for a word that is not indexed."""
    if len(word) < 2 or word in STOP_WORDS:
        return ""
    if word.endswith(_ENDINGS):
        with _stemming:
            word = _stemmer.analyze(word)[0]
    return word + " "


class _PartTerms(WordCache[str, str]):
    """Caches the terms of the parts of what stands between underscores. New names are made of few such pieces."""

    def __missing__(self, piece: str) -> str:
        if len(self) >= self.room:
            self.make_room()
        parts = () if piece.isalpha() and piece.islower() else _PARTS.findall(piece)
        terms = _term(piece.lower()) if len(parts) < 2 else "".join(map(self.__getitem__, parts))
        self[piece] = terms
        return terms


class _Terms(WordCache[bytes, str]):
    """Caches each word's terms, each with a space after it. Code repeats its names, so most words are one look-up."""

    def __missing__(self, word: bytes) -> str:
        if len(word) > MAX_WORD_BYTES:
            return "" if word.isascii() else _of_unicode(word.decode(errors="ignore"))
        if len(self) >= self.room:
            self.make_room()
        terms = _of_identifier(word.decode()) if word.isascii() else _of_unicode(word.decode(errors="ignore"))
        self[word] = terms
        return terms


_part_terms = _PartTerms(_MAX_CACHED)
_terms = _Terms(_MAX_CACHED)


def _of_identifier(word: str) -> str:
    word = word.strip("_")
    if "_" in word:
        pieces = word.split("_")
    elif word.isalpha() and word.islower():
        return _part_terms[word]
    else:
        pieces = _PARTS.findall(word)
    terms = "".join(map(_part_terms.__getitem__, pieces))
    # The whole is not cached, since hardly another word has the same.
    return terms + _term("".join(pieces).lower()) if len(pieces) > 1 else terms


def _of_unicode(text: str) -> str:
    terms: list[str] = []
    for unspaced, word in _UNICODE_WORDS.findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            terms += (unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1)))
        elif len(word) <= MAX_WORD_BYTES:
            plain = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
            terms.append(_of_identifier(plain) if plain.isascii() else plain.casefold().replace("_", " "))
    return "".join(f"{term} " for term in " ".join(terms).split())


def spaced(text: str) -> str:
    """Return the text with its identifiers cut into words."""
    if text.isascii():
        return " ".join(_PARTS.findall(text))
    return _UNICODE_WORDS.sub(_spaced_if_ascii, unicodedata.normalize("NFC", text))


def _spaced_if_ascii(word: re.Match[str]) -> str:
    return f" {spaced(word[0])} " if word[0].isascii() else word[0]


def unaccented(text: bytes) -> bytes:
    """Return the text with its letters beyond ASCII as terms have them, and with spaces for its other such signs."""
    return text if text.isascii() else _BEYOND_ASCII.sub(_as_in_terms, text.decode(errors="ignore")).encode()


def _as_in_terms(run: re.Match[str]) -> str:
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", run[0])))
    if bare.isascii():
        return bare
    return _UNSPACED_RUN.sub(r" \g<0> ", _NO_WORD.sub(" ", bare).casefold())


def terms_of(text: bytes) -> str:
    """Return the text's terms, separated by single spaces."""
    return "".join(map(_terms.__getitem__, text.translate(_TO_WORDS).split()))[:-1]


def count_terms(terms: Iterable[str]) -> int:
    texts = list(filter(None, terms))
    return "".join(texts).count(" ") + len(texts)


def chunk_terms(path: str, chunks: Iterable[tuple[str, bytes]]) -> list[tuple[str, str]]:
    """Return the terms of each chunk's name and of its body, given its owner and its text."""
    stem = terms_of(stem_of(path).encode())
    return [(f"{stem} {terms_of(owner.encode())}".strip(), terms_of(text)) for owner, text in chunks]


def parts_of(name: str) -> list[str]:
    """Return the terms of a name's words, without the name as a whole."""
    return terms_of(spaced(name).encode()).split()


def beginning_of(term: str) -> str:
    """Return what all of a term's words start with: the stem, without the `i` that stands for a final `y`."""
    return term.removesuffix("i") if len(term) > 3 else term
