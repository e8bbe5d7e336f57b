"""Each file under fixtures/LANGUAGE/ has its expected outline beside it, as NAME.outline.

UPDATE_OUTLINES=1 rewrites the expected files; read the diff before committing it.
"""

import os
from pathlib import Path

import pytest

from satori.extract.facts import NO_SYMBOL
from satori.extract.parsing import compile_rules
from satori.languages import folders, load_language
from tests.extracting import extract

FIXTURES = Path(__file__).with_name("fixtures")
SAMPLES = sorted(path for path in FIXTURES.glob("*/*") if path.is_file() and path.suffix != ".outline")


def describe(symbols):
    for symbol in symbols:
        parent = "" if symbol.parent == NO_SYMBOL else f" in {symbols[symbol.parent].qualified}"
        yield f"{symbol.start_line}-{symbol.end_line} {symbol.kind} {symbol.qualified}{parent}\n"
        yield f"    {symbol.signature}\n"
        if symbol.doc:
            yield f"    doc: {symbol.doc}\n"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_outline(sample):
    text = sample.read_bytes()
    facts = extract(text, sample.parent.name, sample.suffix)
    expected = sample.with_name(sample.name + ".outline")
    if os.environ.get("UPDATE_OUTLINES"):
        expected.write_text("".join(describe(facts.symbols)))
    assert "".join(describe(facts.symbols)) == expected.read_text()
    assert sum(chunk.size for chunk in facts.chunks) == len(text)


@pytest.mark.parametrize("language", sorted(folders()))
def test_every_language_has_a_fixture_and_its_queries_compile(language):
    assert any(sample.parent.name == language for sample in SAMPLES)
    extractor = load_language(language).extractor()
    if language != "markdown":
        assert all(map(compile_rules, filter(None, (extractor.rules, *extractor.dialects.values()))))


def test_python_is_outlined_alike_with_and_without_its_references():
    text = b'''class Outer:
    """A class of def things, of type T = 1."""
    @property
    def method(self):
        for each in self:  # def none
            if each: type Alias[T] = list[T]
            else:
                @first
                # Between.
                @second(1)
                async def inner():
                    class Local:
                        field = 1
                        def \\
                            last(self): ...
'''
    extractor = load_language("python").extractor()
    now, later = (extractor.extract(text, "file.py", uses).facts.symbols for uses in ("now", "later"))
    assert [symbol.name for symbol in later] == ["Outer", "method", "Alias", "inner", "Local", "field", "last"]
    assert later == now
