"""Text becomes the same terms whichever short cut it takes."""

import string
from itertools import product

import pytest
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from satori.store.terms import STOP_WORDS, count_terms, terms_of


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("HTTPServer", "http server httpserver"),
        ("__http__servers_", "http server httpserver"),
        ("_Running the ___ x", "run"),
        ("mmCRTC0_URLs__MASK", "mm crtc url mask mmcrtc0urlsmask"),
        ("is_a", "isa"),
        ("déjà_vus 検索語", "deja vus dejavus 検索 索語"),
        ("a" * 121 + " kept", "kept"),
        ("", ""),
    ],
)
def test_a_name_gives_its_parts_and_its_whole(text, terms):
    assert terms_of(text.encode()) == terms
    assert count_terms([terms, "", terms]) == 2 * len(terms.split())


def test_a_word_is_stemmed_whatever_it_ends_in():
    stemmer = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()
    endings = ["".join(letters) for letters in product(string.ascii_lowercase, repeat=3)]
    words = [start + ending for start in ("formula", "termin") for ending in endings]
    assert not STOP_WORDS.intersection(words)
    assert terms_of(" ".join(words).encode()).split() == [stemmer.analyze(word)[0] for word in words]
