from pathlib import Path

from tests.extracting import code_digests

SAMPLE = Path(__file__).with_name("fixtures") / "astro/Post.astro"


def test_a_file_has_the_digest_that_it_had_before_it_had_an_outline():
    assert code_digests(SAMPLE.read_bytes(), "astro", ".astro")[""] == "21ba7a7f3490fa7b"
