import re

from satori.extract.conventions import Conventions, TestRules
from satori.extract.digests.rules import DigestRules
from satori.extract.expressions import Member
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.c.terms import TERMS, Dereference
from satori.languages.lazy import lazy, lazy_function

_POINTER_TYPE = re.compile(rb"\b(?!return\b|else\b|do\b)\w+[\s*]*\([\s*]*\*\s*\Z")
_POINTER_END = re.compile(rb"\s*\)\s*\(")


def _declares_function_pointer(before: bytes, text: bytes, end: int) -> bool:
    """Tell whether a name is the `f` of `int (*f)(void)`."""
    return bool(_POINTER_END.match(text, end) and _POINTER_TYPE.search(before))


LANGUAGE = Language(
    name="c",
    family="c",
    extractor=lazy("c.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("c.policy:CPolicy"),
    linking=lazy("c.includes:CLinking"),
    mentions=MentionRules(
        delimiters=Delimiters(
            strings=(rb'R"\w{0,16}+\(.*?(?:\)\w{0,16}+"|\Z)', delimiters.DOUBLE_QUOTED, delimiters.CHARACTER)
        ),
        separators=(b".", b"->", b"::"),
        member_of=lambda owner, separator, name: Member(Dereference(owner) if separator == b"->" else owner, name),
        writes_type_first=True,
        read_code=lazy_function("c.mentions:read_code"),
        read_root=lazy_function("c.mentions:read_root"),
        is_declarator=_declares_function_pointer,
        needs_receiver=True,
        is_linked=lazy_function("c.mentions:is_linked"),
    ),
    has_preprocessor=True,
    reach=ReachRules(implicit_methods=r"~.*|operator\b.*|begin|end"),
    tests=TestRules(
        names=r".*[_-](?:unit)?tests?|test[_-].*",
        folders="test|unittest|selftests",
        defines=r"(?:TEST(?:_[FP]|_CASE)?|SCENARIO|START_TEST|BOOST_\w+_TEST_CASE)\(|#\s*include\s*.(?:gtest|catch2|QtTest|QTest)",
    ),
    conventions=Conventions(generated=r"\.pb(?:\.\w+)?\.(?:cc|h)"),
    # The tree leaves out too much, and the formatters move only white space.
    digests=DigestRules(lexer=lazy_function("c.lexer:lex"), walks_tree=False),
)
