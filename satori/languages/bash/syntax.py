import re

from satori.extract.code import CodeExtractor
from satori.extract.plain import PlainReader
from satori.extract.rules import DefinitionMatch, Rules

# The grammar can lose its place in these, and with it every function below. None of them holds a command.
_PATTERNS = (
    re.compile(rb"""\\[\\"]"""),
    re.compile(rb"(?:(?<= =~ )|(?<= =~ \\\n)).{1,300}?(?= \]\]| &&| \|\|)"),  # A regular expression.
    re.compile(rb"""(?<![\d$])[@!?*+]\((?![(\s])(?:[^()\n"'`]|\([^()\n"'`]*+\))*+\)"""),  # An extended glob.
    re.compile(rb"""(?<=\$\{)(?:[^$}\n"'`]|\$(?![({])|\$\{[^$}\n"'`]*+\})++(?=\})"""),  # A parameter's expansion.
)
_BATS_TEST = re.compile(rb"^@test (.{1,200}) (?=\{)", re.MULTILINE)


def _prepare(source: bytes) -> bytes:
    for pattern in _PATTERNS:
        source = pattern.sub(lambda found: b"x" * len(found[0]), source)
    return _BATS_TEST.sub(_as_function, source)


def _as_function(test: re.Match[bytes]) -> bytes:
    """Rewrite `@test "adds two"` as `adds_two()`."""
    return (b"_".join(re.findall(rb"\w+", test[1])) + b"()").ljust(len(test[0]))


def _without_reassignments(definitions: list[DefinitionMatch]) -> list[DefinitionMatch]:
    first = {definition.name: definition for definition in reversed(definitions) if definition.kind == "constant"}
    return [each for each in definitions if each.kind != "constant" or first[each.name] is each]


RULES = Rules(
    "bash",
    ("bash/definitions.scm", "bash/uses.scm"),
    PlainReader,
    line_comments=(b"#",),
    block_comments=False,
    prepare=_prepare,
    combine=_without_reassignments,
    annotation_line=re.compile(rb"#!.*|\s*# ?shellcheck .*"),
)
EXTRACTOR = CodeExtractor(RULES)
