"""Describes the languages that have no grammar here. Their files are searchable, and notes can anchor to them."""

from typing import Any

from satori.extract.conventions import Conventions, Manifest, TestRules
from satori.extract.digests.lexers import BLOCK_COMMENT, HASH_COMMENT, MARKUP_COMMENT, SLASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.extract.digests.tokens import Lexer
from satori.extract.directives import REST_OF_BLOCK, AppliesTo, DirectivePattern
from satori.graph.language import Language
from satori.languages import bash, csharp, java, python, swift
from satori.languages.lazy import lazy_function

OPTIONAL_IN_CSS = rb";(?=\s*+\})|(?<![\w.])0(?=\.\d)"
_DASH_COMMENT = rb"--[^\n]*+|" + BLOCK_COMMENT
_LISP_COMMENT = rb"(?<!\\);[^\n]*+"

_SLASHES = PatternLexer(SLASH_COMMENT)
_HASHES = PatternLexer(HASH_COMMENT)
_PROSE = lazy_function("markdown.lexer:lex")
_TEMPLATE = lazy_function("others.web:lex_template")
_TESTBENCHES = TestRules(names=r"tb_.*|.*_tb", folders="test|tb|testbench")
_SYNTHESIS_PRAGMA = DirectivePattern(
    AppliesTo.NEXT_CODE, rb"(?://|/\*|--)[ \t]*+(?:synthesis|synopsys|pragma|verilator) [^*\n]*+"
)


def _language(name: str, lexer: Lexer, **fields: Any) -> Language:
    return Language(name=name, family=name, digests=DigestRules(lexer=lexer), **fields)


LANGUAGES = (
    _language(
        "erlang",
        PatternLexer(rb"(?<!\$)%[^\n]*+"),
        tests=TestRules(names=r".*_(?:SUITE|tests)"),
        directives=(DirectivePattern(AppliesTo.FILE, rb"^%%!.*"),),
    ),
    _language("ocaml", PatternLexer(rb"\(\*.*?(?:\*\)|\Z)"), tests=TestRules(names=r"test_.*|.*_test")),
    _language("fsharp", PatternLexer(rb"//[^\n]*+", nests_by_indentation=True), tests=csharp.LANGUAGE.tests),
    _language(
        "clojure", PatternLexer(_LISP_COMMENT), tests=TestRules(names=r".*_test", defines=r"\((?:deftest|describe) ")
    ),
    _language(
        "lisp",
        PatternLexer(_LISP_COMMENT),
        tests=TestRules(names=r".*-tests?", folders="test|t"),
        directives=(
            DirectivePattern(AppliesTo.FILE, rb"\A;.*?(lexical-binding: *+\w++)"),
            DirectivePattern(AppliesTo.FILE, rb"^;;;###autoload.*"),
        ),
    ),
    _language("objc", _SLASHES, tests=swift.LANGUAGE.tests),
    _language("perl", _HASHES, tests=TestRules(folders="test|t|xt")),
    _language(
        "r",
        PatternLexer(HASH_COMMENT, either_quote=True),
        tests=TestRules(names=r"test[-_].*", folders="test|testthat|tinytest"),
        directives=(
            DirectivePattern(
                AppliesTo.FILE, rb"^#['*][ \t]*+(@(?:export|import\w*+|useDynLib|get|post|put|delete|filter)\b.*)"
            ),
        ),
    ),
    _language("julia", _HASHES, tests=TestRules(names=r"runtests")),
    _language("groovy", _SLASHES, tests=java.LANGUAGE.tests, directives=(java.JBANG_LINE,)),
    _language(
        "nim",
        PatternLexer(HASH_COMMENT, nests_by_indentation=True),
        tests=TestRules(defines=r"import (?:std/)?unittest\b"),
    ),
    _language("elm", PatternLexer(_DASH_COMMENT, nests_by_indentation=True), tests=TestRules(defines=r"import Test\b")),
    _language("fortran", PatternLexer(), tests=TestRules(names=r"test_.*|.*_test")),
    _language(
        "cython",
        PatternLexer(HASH_COMMENT, either_quote=True, nests_by_indentation=True),
        tests=python.LANGUAGE.tests,
        directives=(python.ENCODING_LINE, python.CYTHON_OPTIONS),
    ),
    _language("solidity", _SLASHES, tests=TestRules(names=r".*\.t")),
    _language("verilog", _SLASHES, tests=_TESTBENCHES, directives=(_SYNTHESIS_PRAGMA,)),
    _language("vhdl", PatternLexer(_DASH_COMMENT), tests=_TESTBENCHES, directives=(_SYNTHESIS_PRAGMA,)),
    _language("visualbasic", PatternLexer(), tests=csharp.LANGUAGE.tests),
    _language("shader", _SLASHES),
    _language(
        "html",
        _TEMPLATE,
        directives=(
            DirectivePattern(AppliesTo.FILE, rb"<!--(?:\[if |#[a-z]| ?/?ko\b)(?s:.*?)(?:-->|\Z)"),
            lazy_function("others.web:selectors_in_style_elements"),
        ),
    ),
    _language(
        "css",
        PatternLexer(rb"(?<![:(])//[^\n]*+|" + BLOCK_COMMENT, OPTIONAL_IN_CSS, either_quote=True),
        directives=(
            DirectivePattern(AppliesTo.NEXT_CODE, rb"/\*!?[ \t]*+(?:rtl:|autoprefixer[: ]|purgecss )" + REST_OF_BLOCK),
            lazy_function("others.web:descendant_selectors"),
        ),
    ),
    _language("protobuf", _SLASHES),
    _language("thrift", _SLASHES),
    _language("rst", _PROSE),
    _language("asciidoc", _PROSE),
    _language("org", _PROSE),
    _language("latex", _PROSE),
    _language("text", _PROSE),
    _language("json", PatternLexer(SLASH_COMMENT, either_quote=True)),
    _language(
        "yaml",
        lazy_function("others.yaml:lex"),
        directives=(DirectivePattern(AppliesTo.FILE, rb"\A#cloud-config|#@.*"),),
    ),
    _language("toml", _HASHES),
    _language("ini", PatternLexer(rb"^[ \t]*+[#;][^\n]*+")),
    _language("xml", PatternLexer(MARKUP_COMMENT, either_quote=True)),
    _language("dotenv", _HASHES),
    _language("manifest", _HASHES),
    _language("fish", _HASHES, tests=bash.LANGUAGE.tests),
    _language(
        "powershell",
        _HASHES,
        tests=TestRules(names=r".*\.[Tt]ests"),
        directives=(DirectivePattern(AppliesTo.FILE, rb"^(?i:#requires) +-.*"),),
    ),
    _language("awk", _HASHES),
    _language(
        "dockerfile",
        _HASHES,
        conventions=Conventions(manifests=(Manifest("Dockerfile", entry_line=r"(?:ENTRYPOINT|CMD) "),)),
        directives=(DirectivePattern(AppliesTo.FILE, rb"^#[ \t]*+((?i:syntax|escape|check)[ \t]*+=.*)"),),
    ),
    _language("make", PatternLexer(HASH_COMMENT, nests_by_indentation=True)),
    _language("cmake", _HASHES),
    _language("meson", _HASHES),
    _language("bazel", PatternLexer(HASH_COMMENT, either_quote=True, nests_by_indentation=True)),
    _language("gradle", _SLASHES),
    _language("kconfig", _HASHES),
    _language("terraform", PatternLexer(HASH_COMMENT + b"|" + SLASH_COMMENT), tests=TestRules(names=r".*\.tftest")),
    _language("bicep", _SLASHES),
    _language("nix", _HASHES),
    _language("service", _HASHES, conventions=Conventions(manifests=(Manifest("Procfile", entry_line=r"\w+:"),))),
    _language(
        "sql",
        PatternLexer(_DASH_COMMENT),
        directives=(
            DirectivePattern(AppliesTo.NEXT_CODE, rb"/\*(?:\+|M?!)" + REST_OF_BLOCK + rb"|--\+.*"),
            DirectivePattern(
                AppliesTo.NEXT_CODE, rb"^--[ \t]*+(?:\+goose |\+migrate |migrate:|changeset |rollback |name: \w++ :).*"
            ),
        ),
    ),
    _language("graphql", _HASHES),
    _language("prisma", _SLASHES),
    _language("cypher", _SLASHES),
    _language("sparql", _HASHES),
)
