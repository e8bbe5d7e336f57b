import builtins
import re

from satori.extract.conventions import Conventions, Manifest, TestRules
from satori.extract.digests.lexers import HASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.graph.impact import delimiters
from satori.graph.language import Language, MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.lazy import lazy
from satori.languages.python.terms import TERMS

ENCODING_LINE = DirectivePattern(AppliesTo.FILE, rb"\A(?:#.*\n)?#.*?(coding[:=][ \t]*+[\w.-]++)")
CYTHON_OPTIONS = DirectivePattern(AppliesTo.EVERY_SYMBOL, rb"^#[ \t]*+((?:cython|distutils):.*)")
_DOCSTRING = r'''(?:[ \t]*+(?:#.*+)?\n)*+r?("""|\'\'\')((?s:.*?))(?:\1|\Z)'''


def _module_docstring(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    found = re.match(_DOCSTRING, text)
    return [""] * text.count("\n", 0, found.start(2)) + found[2].split("\n") if found else []


LANGUAGE = Language(
    name="python",
    family="python",
    extractor=lazy("python.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("python.policy:PythonPolicy"),
    mentions=MentionRules(
        comments_and_strings=(
            rb"#[^\n]*",
            delimiters.TRIPLE_QUOTED,
            rb"'''.*?(?:'''|\Z)",
            delimiters.DOUBLE_QUOTED,
            delimiters.SINGLE_QUOTED,
        ),
        receivers={},  # `self` is an ordinary parameter.
        is_builtin=lambda name: hasattr(builtins, name),
    ),
    reach=ReachRules(
        constructors=r"__(?:init|new|post_init|attrs_post_init|init_subclass|set_name)__",
        implicit_methods=r"__\w+__",
        type_context=r"(?:^\s*[\w.*]+:|->|\b(?:isinstance|issubclass|cast)\(|^\s*except\b)[^=]*$",
        imports_all_it_uses=True,
        holds_tests=r"(?:async )?def test|class Test|class \w+\(.*Test|class \w+Tests?(?:Case)?\(",
        fixture_files=r"conftest\.py",
        shared_setup=r"autouse\s*=\s*True|def pytest_",
    ),
    runner=lazy("python.runner:PythonRunner"),
    tests=TestRules(
        names=r"test_.*|.*_test|conftest",
        folders="",  # A `test` inside a package is often shipped for others' tests to use.
        defines=r"(?<!@property\n    )(?:async )?def test\w+\(self\b|(?:import|from) pytest\b"
        r"|from django\.test import TestCase$",
    ),
    conventions=Conventions(
        generated=r"_pb2(?:_grpc)?\.pyi?",
        header_suffixes=(".pyi",),
        stub_suffixes=(".pyi",),
        programs=r"__main__\.py",
        likely_programs=r"(?:main|manage|app|server|cli|run|[aw]sgi)\.py",
        program_line=r"if __name__ ==|app(?:lication)? = ",
        fronts=r"__init__\.py",
        package_docs=r"__init__\.py",
        file_docs={".py": _module_docstring},
        manifests=(
            Manifest(
                "pyproject.toml",
                command_list=r"\[(?:project\.(?:gui-)?scripts|tool\.poetry\.scripts)\]",
                description_rank=1,
            ),
            Manifest("setup.cfg", command_list=r"console_scripts\s*=$", description_rank=5),
            Manifest(
                "setup.py",
                command_list=r"""["']console_scripts["']:\s*\[$""",
                entry_line=r"""\s*(?:entry_points.*)?["']console_scripts["']:\s*\[.""",
                description_rank=6,
            ),
        ),
    ),
    digests=DigestRules(
        lexer=PatternLexer(HASH_COMMENT),
        rewrites=lazy("python.digests:REWRITES"),
        tuples=(
            "tuple",
            "tuple_pattern",
            "tuple_expression",
            "expression_list",
            "pattern_list",
            "subscript",
            "generic_type",
            "case_clause",
        ),
    ),
    directives=(
        ENCODING_LINE,
        CYTHON_OPTIONS,
        DirectivePattern(AppliesTo.FILE, rb"^# /// [\w-]++$(?:\n#(?! ///$).*)*+"),
    ),
)
