import re

from satori.extract.conventions import Conventions, TestRules
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.graph.language import Language
from satori.graph.plain.habits import Habits, Reach
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.languages.lazy import lazy

_LIBRARY = frozenset(("coroutine", "debug", "io", "math", "os", "package", "string", "table", "utf8"))


LANGUAGE = Language(
    name="lua",
    family="lua",
    extractor=lazy("lua.syntax:EXTRACTOR"),
    mentions=MentionRules(
        delimiters=Delimiters(
            comments=(rb"--\[=*+\[.*?(?:\]=*+\]|\Z)", rb"--[^\n]*+"),
            strings=(rb"\[=*+\[.*?(?:\]=*+\]|\Z)", delimiters.DOUBLE_QUOTED, delimiters.SINGLE_QUOTED),
        ),
    ),
    habits=Habits(
        Reach.NONE,
        private=re.compile(r"^local "),
        builtins=_LIBRARY,
        capitals_are_types=False,
        import_finder=lazy("lua.imports:find_import"),
    ),
    tests=TestRules(names=r".*_test|test_.*", folders="test|spec", defines=r"(?:describe|it)\s*\("),
    conventions=Conventions(programs=r"main\.lua", fronts=r"init\.lua"),
    digests=DigestRules(either_quote=("string",)),
    directives=(DirectivePattern(AppliesTo.FILE, rb"^--![a-z].*"),),
)
