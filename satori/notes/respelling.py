"""Spells a definition as it would read under another name, so that a digest made before a rename can be compared."""

from itertools import combinations, pairwise

from satori.extract.facts import unnumbered

_MAX_PLACES_COMBINED = 4
_MAX_PLACES_ALONE = 3


def names_of(qualified: str) -> tuple[bytes, bytes]:
    """Return the name of a symbol's holder, which may be empty, and its own."""
    holders, _, name = unnumbered(qualified).rpartition(".")
    return holders.rpartition(".")[2].encode(), name.encode()


def places_of(word: bytes, text: bytes) -> list[int]:
    """Return the offsets at which the text has this whole word."""
    places = []
    at = text.find(word) if word else -1
    while at >= 0:
        end = at + len(word)
        if not _is_in_word(text[at - 1 : at]) and not _is_in_word(text[end : end + 1]):
            places.append(at)
        at = text.find(word, end)
    return places


def replaced(text: bytes, word: bytes, other: bytes, most: int | None = None) -> bytes:
    """Replace a whole word everywhere, or in its first places."""
    return other.join(_split(text, word, places_of(word, text)[:most]))


def templates_of(text: bytes, name: bytes) -> list[list[bytes]]:
    """Split a definition at its name, in each way that a rename may have gone. Joining by the old name undoes that.

    The name may also stand in a recursive call, which a rename changes, or mean something else, as in `session.get`.
    """
    places = places_of(name, text)
    if len(places) <= _MAX_PLACES_COMBINED:
        choices = [list(each) for size in range(len(places), 0, -1) for each in combinations(places, size)]
    else:
        defined_or_called = [at for at in places if at == places[0] or text.startswith(b"(", at + len(name))]
        choices = [places, defined_or_called, *([at] for at in places[:_MAX_PLACES_ALONE])]
    return [_split(text, name, choice) for choice in choices]


def _split(text: bytes, word: bytes, places: list[int]) -> list[bytes]:
    return [text[before + len(word) : at] for before, at in pairwise((-len(word), *places, len(text)))]


def _is_in_word(byte: bytes) -> bool:
    return byte.isalnum() or byte == b"_" or not byte.isascii()
