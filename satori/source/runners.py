"""Tells a test from other code, by the rules of each language's test runners. Only the file's path and text count.

A file is a test if it lies in a folder that is kept for tests, or has a name that its runner collects. Words such as
`spec` and `test` also name ordinary code, so anywhere else in a path they count only if the text defines tests.
"""

import functools
import re

from msgspec import Struct

# In every language. `src/test/` is Maven's, and `src/androidTest/` and the like are Gradle's source sets.
_TEST_FOLDER = re.compile(
    r"^(?:test|e2e|fixtures)/"
    r"|(?:^|/)(?:(?:[\w-]+[_-])?tests|Tests|unittests|testsuite|test[_-]?data|javatests|__(?:tests|mocks|fixtures)__"
    r"|(?:unit|integration|functional|e2e)[_-]test|[\w.]+\.\w*Tests?|(?:test|spec)/fixtures"
    r"|src/(?:test|testFixtures|[a-z]\w*Test))/"
)
# What follows is shipped, whatever its packages and classes are called: Maven's and Gradle's layout.
_SHIPPED = re.compile(r"(?:^|(?<=/))src/(?:main|[a-z]\w*Main)/")
_UNDER_LIB = re.compile(r"(?:^|(?<=/))lib/.*")
_TEST_WORD = re.compile(r"(?:(?<![A-Za-z])(?:test|spec|e2e)|Test|Spec|Suite)s?(?![a-z])|IT\.|(?:^|/)(?:test[^/]*$|it/)")


class Runner(Struct, frozen=True):
    """The conventions of one language, as regular expressions."""

    names: str = ""  # Of the files that are collected as tests, without the extension.
    folders: str = "test"  # Kept for tests at any depth.
    defines: str = ""  # What a line of a test starts with.


_PYTHON = Runner(
    r"test_.*|.*_test|conftest",
    "",  # A `test` inside a package is often shipped for others' tests to use.
    r"(?<!@property\n    )(?:async )?def test\w+\(self\b|(?:import|from) pytest\b|from django\.test import TestCase$",
)
_JAVASCRIPT = Runner(
    r".*\.(?:test|tests|spec|cy|e2e|e2e-spec|test-d)|.*_test",
    "test|e2e|cypress|fixtures|spec/(?:helpers|support)",
    r"""(?:describe|it|test|suite|Deno\.test|QUnit\.\w+)(?:\.\w+)*\(\s*["'`]""",
)
_JVM = Runner(
    "",
    "",  # A package can be called `test`.
    r"@(?:Test|ParameterizedTest)\b"
    r"|import (?:static )?(?:org\.(?:junit|testng|scalatest|specs2|scalacheck)|junit|kotlin\.test|io\.kotest|spock"
    r"|munit|utest|zio\.test)\b",
)
_DOTNET = Runner(
    "",
    r"test|\w+Tests|[\w.]+\.Specs",
    r"[\[<]+(?:Fact|Theory|Test|TestCase|TestFixture|TestMethod|TestClass|Tests)\b"
    r"|(?:using|open|Imports) (?:Xunit|NUnit|Expecto)\b",
)
_C = Runner(
    r".*[_-](?:unit)?tests?|test[_-].*",
    "test|unittest|selftests",
    r"(?:TEST(?:_[FP]|_CASE)?|SCENARIO|START_TEST|BOOST_\w+_TEST_CASE)\(|#\s*include\s*.(?:gtest|catch2|QtTest|QTest)",
)
_XCTEST = Runner("", r"\w+Tests", r"(?:@testable )?import (?:XCTest|Testing|Quick)\b|[#@]import <?XCTest")
_SHELL = Runner(r"test_.*|.*[_.]test|.*_spec")
_HARDWARE = Runner(r"tb_.*|.*_tb", "test|tb|testbench")

_RUNNERS = {
    "python": _PYTHON,
    "cython": _PYTHON,
    **dict.fromkeys(("javascript", "typescript", "vue", "svelte", "astro"), _JAVASCRIPT),
    "go": Runner(r".*_test", "", r"""(?:import )?(?:[\w.]+ )?"(?:testing|github\.com/onsi/ginkgo[/\w]*)"$"""),
    "rust": Runner(r"tests", "", r"#\[(?:\w+::)?test\b"),
    **dict.fromkeys(("java", "kotlin", "scala", "groovy"), _JVM),
    **dict.fromkeys(("csharp", "fsharp", "visualbasic"), _DOTNET),
    **dict.fromkeys(("c", "cpp"), _C),
    **dict.fromkeys(("swift", "objc"), _XCTEST),
    "ruby": Runner(
        "",
        r"test|spec|features/(?:step_definitions|support)",
        r"""(?:RSpec\.)?describe[ (]|class \S+ < \S*Test(?:Case)?$""",
    ),
    "php": Runner(r".*Cest", "test|spec", r"class \w+ extends \S*TestCase\b|final class \w+Test\b|(?:it|test)\(['\"]"),
    "elixir": Runner(r".*_test"),
    "erlang": Runner(r".*_(?:SUITE|tests)"),
    "dart": Runner(r".*_test", "test|test_driver"),
    "lua": Runner(r".*_test|test_.*", "test|spec", r"(?:describe|it)\s*\("),
    "zig": Runner(r"tests?|.*_test", defines=r'test "'),
    "haskell": Runner(defines=r"import (?:qualified )?Test\."),
    "ocaml": Runner(r"test_.*|.*_test"),
    "clojure": Runner(r".*_test", defines=r"\((?:deftest|describe) "),
    "lisp": Runner(r".*-tests?", "test|t"),
    "perl": Runner(folders="test|t|xt"),
    "r": Runner(r"test[-_].*", "test|testthat|tinytest"),
    "julia": Runner(r"runtests"),
    "nim": Runner(defines=r"import (?:std/)?unittest\b"),
    "elm": Runner(defines=r"import Test\b"),
    "fortran": Runner(r"test_.*|.*_test"),
    "solidity": Runner(r".*\.t"),
    **dict.fromkeys(("verilog", "vhdl"), _HARDWARE),
    **dict.fromkeys(("bash", "fish"), _SHELL),
    "powershell": Runner(r".*\.[Tt]ests"),
    "terraform": Runner(r".*\.tftest"),
}
_DATA = Runner(folders="test|e2e|fixtures")  # And any language with no runner of its own.


def is_test(path: str, language: str, text: bytes) -> bool:
    if shipped := _SHIPPED.search(path):
        return bool(_TEST_FOLDER.search(path, 0, shipped.start()))
    if _TEST_FOLDER.search(path) or path.endswith((".bats", ".t")):
        return True
    by_path, defines = _compiled(language)
    # Ruby, Elixir and Dart ship what is under `lib/`, such as lib/rack/test/ and lib/minitest/spec/.
    if by_path.search(_UNDER_LIB.sub("", path) if language in ("ruby", "elixir", "dart") else path):
        return True
    return bool(defines and _TEST_WORD.search(path) and defines.search(text))


@functools.cache
def _compiled(language: str) -> tuple[re.Pattern[str], re.Pattern[bytes] | None]:
    runner = _RUNNERS.get(language, _DATA)
    names = (runner.names or "(?!)").replace(".*", "[^/]*")
    folders = runner.folders or "(?!)"
    by_path = re.compile(rf"(?:^|/)(?:(?:{names})\.\w+$|(?:{folders})/)")
    defines = re.compile(rf"^[ \t]*(?:{runner.defines})".encode(), re.MULTILINE) if runner.defines else None
    return by_path, defines
