"""What holds for the chunks of any text, and who owns the lines between definitions."""

from itertools import accumulate
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satori.extract.chunking import MAX_CHUNK_BYTES, MAX_FILLER_BYTES
from satori.extract.facts import NO_SYMBOL
from satori.languages import load_language
from tests.extracting import extract

SAMPLES = sorted(path for path in Path(__file__).with_name("fixtures").glob("*/*") if path.suffix != ".outline")
INSERTS = [b"", b"\n" * 12, b"}", b"end", b"/*", b'"""', b"x" * 3000, b"call(1)\n" * 400, "é🎉".encode(), b"\r\f"]


def closing_word(language, suffix):
    rules = None if language == "markdown" else load_language(language).extractor().rules_of(suffix)
    return rules.closing_word if rules else b""


@st.composite
def edited_samples(draw):
    """A fixture, as it might be in the middle of an edit."""
    sample = draw(st.sampled_from(SAMPLES))
    lines = sample.read_bytes().splitlines()
    for _ in range(draw(st.integers(0, 5))):
        at = draw(st.integers(0, len(lines)))
        end = at + draw(st.integers(0, 8))
        lines[at:end] = [draw(st.sampled_from([*INSERTS, b" ".join(lines[at:end])]))]
    return sample.parent.name, sample.suffix, b"".join(line + b"\n" for line in lines)


@settings(max_examples=200)
@given(edited_samples())
def test_chunks_tile_the_file_and_lie_within_their_owners(sample):
    language, suffix, text = sample
    facts, lines = extract(text, language, suffix), text.split(b"\n")[:-1]
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    assert [chunk.start_line for chunk in facts.chunks] == [1, *(chunk.end_line + 1 for chunk in facts.chunks[:-1])]
    assert facts.chunks[-1].end_line == len(lines)
    for chunk in facts.chunks:
        own = lines[chunk.start_line - 1 : chunk.end_line]
        assert chunk.size == offsets[chunk.end_line] - offsets[chunk.start_line - 1] > 0
        assert chunk.size <= MAX_CHUNK_BYTES + 2 * MAX_FILLER_BYTES + max(map(len, own))
        assert b"".join(own).strip() or chunk.size > MAX_FILLER_BYTES or len(facts.chunks) == 1
        if chunk.owner != NO_SYMBOL:
            owner = facts.symbols[chunk.owner]
            for number, line in enumerate(own, chunk.start_line):
                closes = not line.replace(closing_word(language, suffix), b"").strip(b" \t\r\f)]};,")
                assert closes or owner.lead_line <= number <= owner.end_line
    for symbol in facts.symbols:
        assert 1 <= symbol.lead_line <= symbol.start_line <= symbol.name_line <= symbol.end_line <= len(lines)
    assert len({symbol.qualified for symbol in facts.symbols}) == len(facts.symbols)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("python", "", []),
        ("python", "\n\n", [(1, 2, "")]),
        ("python", "\n\ndef a():\n    pass\n" + "\n" * 10 + "def b():\n    pass\n", [(1, 14, "a"), (15, 16, "b")]),
        ("ruby", "class A\n  def b\n  end\nend\n", [(1, 1, "A"), (2, 4, "A.b")]),
        ("rust", "fn a(end: u8) -> u8 {\n  fn b() {}\n  end\n}\n", [(1, 1, "a"), (2, 2, "a.b"), (3, 4, "a")]),
        ("cpp", "typedef struct {\n  void b() {\n  }\n} A;\n", [(1, 1, "A"), (2, 3, "A.b"), (4, 4, "A")]),
        ("scala", "def a =\n  1\n\n/** Doc. */\ndef b = 2\n", [(1, 3, "a"), (4, 5, "b")]),
    ],
)
def test_owners(language, text, expected):
    facts = extract(text.encode(), language)
    names = {at: symbol.qualified for at, symbol in enumerate(facts.symbols)}
    assert [(chunk.start_line, chunk.end_line, names.get(chunk.owner, "")) for chunk in facts.chunks] == expected
