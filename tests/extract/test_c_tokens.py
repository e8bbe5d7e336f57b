"""C and C++ are read from tokens, so their reader meets text that no grammar has checked."""

import random
import re
from pathlib import Path

import pytest

from satori.extract.uses import Use
from tests.extracting import extract

FIXTURES = Path(__file__).parents[1] / "graph/fixtures"
STRAYS = b"( ) { } < > :: ~ [ ] , ; * template using typedef operator new \n#if \n#else \xc3\xa9".split(b" ")


@pytest.mark.parametrize(
    "sample", ["c/program/src/ring.c", "cpp/shapes/include/geo/shape.h", "cpp/shapes/src/main.cpp"]
)
def test_a_call_is_found_before_any_damage(sample):
    path, chance = FIXTURES / sample, random.Random(0)
    for _ in range(100):
        tokens = re.findall(rb"\w+|\s+|.", path.read_bytes())
        for _ in range(6):
            tokens[chance.randrange(len(tokens))] = chance.choice((b"", *STRAYS))
        text = b"void first(void) { second(); }\n" + b"".join(tokens[: chance.randrange(len(tokens))]) + b"\n"
        assert Use.CALL in extract(text, sample.partition("/")[0], path.suffix).uses.kinds


@pytest.mark.parametrize("link", [b".next()", b"[0]", b"->next"])
def test_a_chain_of_any_length_keeps_its_last_call(link):
    kinds = extract(b"void walk() { list" + link * 3000 + b".last(); }\n", "cpp", ".cc").uses.kinds
    assert kinds.count(Use.CALL) == 1 + 3000 * link.endswith(b")")


def test_definitions_keep_their_lines_around_long_comments_and_bodies():
    comment = b"/*\n" + b" * Some prose that is long enough to be jumped over.\n" * 4 + b" */\n"
    body = b"{\n" + b"\tcall_something_with_a_long_name(argument);\n" * 4 + b"}\n"
    text = b"".join(b"#define N%d 1\n%bint f%d(void) %b" % (at, comment, at, body) for at in range(150))
    facts = extract(text, "c", ".c")
    found = [(symbol.name, symbol.lead_line, symbol.name_line, symbol.end_line) for symbol in facts.symbols]
    assert found[::2] == [(f"N{at}", 13 * at + 1, 13 * at + 1, 13 * at + 1) for at in range(150)]
    assert found[1::2] == [(f"f{at}", 13 * at + 2, 13 * at + 8, 13 * at + 13) for at in range(150)]
    assert not facts.problem


@pytest.mark.parametrize("suffix", [".c", ".h"])
def test_a_header_of_directives_alone_is_outlined_as_by_the_grammar(suffix):
    header = (
        b"#ifndef REGS_H\n#define REGS_H\n\n/* The base.\n * Of all. */\n#define BASE 0x10 /* Bytes. */\n"
        b"  # define FLAG\n#if 0\n#define DEAD 1\n#else\n// Next.\n#define NEXT(a)  step(a,  1)\n#endif\n#endif\n"
    )
    alone, with_code = (extract(header + rest, "c", suffix) for rest in (b"\n", b";\n"))
    assert [symbol.name for symbol in alone.symbols] == ["BASE", "FLAG", "NEXT"]
    assert Use.CALL in alone.uses.kinds
    assert (alone.symbols, alone.uses) == (with_code.symbols, with_code.uses)
