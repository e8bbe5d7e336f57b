import builtins
import re
import sys

from satori.extract.conventions import Conventions, Manifest, TestRules
from satori.extract.digests.lexers import HASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.extract.expressions import last_name
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters, Template
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.lazy import lazy, lazy_function
from satori.languages.python.terms import ATTRIBUTE, TERMS

ENCODING_LINE = DirectivePattern(AppliesTo.FILE, rb"\A(?:#.*\n)?#.*?(coding[:=][ \t]*+[\w.-]++)")
CYTHON_OPTIONS = DirectivePattern(AppliesTo.EVERY_SYMBOL, rb"^#[ \t]*+((?:cython|distutils):.*)")
_DOCSTRING = r'''(?:[ \t]*+(?:#.*+)?\n)*+r?("""|\'\'\')((?s:.*?))(?:\1|\Z)'''


def _module_docstring(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    found = re.match(_DOCSTRING, text)
    return [""] * text.count("\n", 0, found.start(2)) + found[2].split("\n") if found else []


def _formatted_string(quote: bytes) -> Template:
    opening = rb"%b(?:(?<=\b[fFtT]%b)|(?<=\b[fFtT][rR]%b)|(?<=\b[rR][fFtT]%b))" % ((quote,) * 4)
    return Template(opening, quote, rb"\{", rb"\\[^{]|\{\{", is_one_line=len(quote) == 1)


LANGUAGE = Language(
    name="python",
    family="python",
    extractor=lazy("python.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("python.policy:PythonPolicy"),
    tracing=lazy("python.tracing:PythonTracing"),
    linking=lazy("python.linking:PythonLinking"),
    clients=lazy("python.clients:RULES"),
    mentions=MentionRules(
        delimiters=Delimiters(
            comments=(delimiters.HASH_COMMENT,),
            strings=(
                delimiters.TRIPLE_QUOTED,
                delimiters.TRIPLE_SINGLE_QUOTED,
                delimiters.DOUBLE_QUOTED,
                delimiters.SINGLE_QUOTED,
            ),
            templates=tuple(map(_formatted_string, (b'"""', b"'''", b'"', b"'"))),
        ),
        separators=(b".",),
        receivers={},  # `self` is an ordinary parameter.
        definitions_are_statements=True,
        read_code=lazy_function("python.mentions:read_code"),
        read_string=lazy_function("python.mentions:read_string"),
        read_operand=lazy_function("python.mentions:read_operand"),
        reads_all_labels=True,
        is_builtin=lambda name: hasattr(builtins, name),
        needs_receiver=True,
        member_prefixes=("", ATTRIBUTE),
        catch_all_member="__getattr__",
        imports_by_path=True,
        standard_modules=sys.stdlib_module_names,
        containers=frozenset(("list", "dict", "set", "frozenset", "List", "Dict", "Set", "Sequence", "Mapping")),
        is_structural=lambda scope: any(last_name(base) == "Protocol" for base in scope.bases),
    ),
    reach=ReachRules(
        constructors=r"__(?:init|new|post_init|attrs_post_init|init_subclass|set_name)__",
        implicit_methods=r"__\w+__|read(?:line|into)?|write|flush|close|seek|tell|keys|dumps?|loads?",
        type_context=r"(?:^\s*[\w.*]+:|->|\b(?:isinstance|issubclass|cast)\(|^\s*except\b)[^=]*$",
        imports_all_it_uses=True,
        holds_tests=r"(?:async )?def test|class \w*Test\w*\(.*(?:Test|Base|Mixin)",
        fixture=r"""fixture\b(?:[^@]*?\bname=["'](?P<name>\w+))?""",
        fixture_files=r"conftest\.py",
        shared_setup=r"autouse\s*=\s*True|def pytest_",
        starts_process=("subprocess", "pexpect", "os.system", "script_runner"),
        started_program=r"""-m["',\s]++(?P<module>[\w.]++)|(?<![\w/-])/?(?P<script>[\w/-]++)\.py["' ]"""
        r"""|[\[(]\s*+f?["'](?P<command>[\w-]++)(?![./])(?!["'],\s*+["']-m)""",
        declared_command=r"""(?<![\w-])(?P<command>[\w-]++)["']? *+= *+["']?(?P<module>[\w.]++):(?P<function>\w++)""",
        package_front="__init__",
        package_program="__main__",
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
