import re
from collections.abc import Iterator

from satori.extract.conventions import TestRules
from satori.extract.directives import AppliesTo, Directive, DirectivePattern
from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.languages.lazy import lazy

_FILE_PRAGMA = DirectivePattern(AppliesTo.EVERY_SYMBOL, rb"\{-#\s*+((?:LANGUAGE|OPTIONS\w*+)\s[^#]*+)")


def _file_pragmas(text: bytes) -> Iterator[Directive]:
    """Find the pragmas of a whole file. Each extension counts by itself, since formatters split and sort them."""
    for pragma in _FILE_PRAGMA(text):
        if pragma.text.startswith(b"LANGUAGE "):
            for extension in re.findall(rb"\w+", pragma.text)[1:]:
                yield Directive(pragma.start, extension, pragma.applies_to)
        else:
            yield pragma


LANGUAGE = Language(
    name="haskell",
    family="haskell",
    extractor=lazy("haskell.syntax:EXTRACTOR"),
    mentions=MentionRules(
        delimiters=Delimiters(
            comments=(rb"--(?![!#$%&*+./<=>?@^|~])[^\n]*+", rb"\{-.*?(?:-\}|\Z)"),
            strings=(delimiters.DOUBLE_QUOTED, delimiters.CHARACTER),
        ),
        separators=(),
    ),
    habits=Habits(Reach.OPEN, values_are_called=True, import_finder=lazy("haskell.imports:find_import")),
    tests=TestRules(defines=r"import (?:qualified )?Test\."),
    directives=(
        _file_pragmas,
        DirectivePattern(AppliesTo.NAMED_SYMBOL, rb"^\{-#\s*+((?!LANGUAGE|OPTIONS)(?s:.*?))(?:#-\}|\Z)"),
    ),
)
