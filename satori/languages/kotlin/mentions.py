"""Reads the variables that Kotlin declares without a keyword before them, and the operands that only it has."""

import re

from satori.extract.expressions import SELF, SUPER, Expression
from satori.graph.references.chains import operand_ending
from satori.graph.references.passage import Passage
from satori.graph.references.reading import VARIABLE
from satori.graph.references.records import Reading
from satori.languages.kotlin.terms import HAS_IT, LAMBDA, LabeledThis

_IN_PATTERN = re.compile(rb"\b(?:va[lr]|for)\s*+\([\w\s,(]*\Z")
_KEYWORDS = {"this": SELF, "super": SUPER}


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    """Find a lambda's parameters, and the variables of a loop or of a value that is taken apart."""
    scope = passage.scope_at(start).scope
    if passage.between(start, end) not in scope.names:
        return None
    lists_parameters = scope.flags & LAMBDA and not scope.flags & HAS_IT and passage.code[scope.start] == ord("{")
    is_parameter = lists_parameters and passage.code.find(b"->", scope.start, start) < 0
    return VARIABLE if is_parameter or _IN_PATTERN.search(passage.line_before(start)) else None


def read_operand(passage: Passage, end: int) -> Expression:
    """Read a call that ends in a lambda, or a value before `!!`."""
    if passage.code.endswith(b"!", 0, end):
        return operand_ending(passage, end - 1)
    return end if passage.code.endswith(b"}", 0, end) and passage.source.call_ending(end) else None


def read_root(passage: Passage, start: int, word: str) -> Expression:
    return LabeledThis(word) if passage.code.endswith(b"this@", 0, start) else _KEYWORDS.get(word, word)
