from collections.abc import Sequence

from msgspec.structs import replace

from satori.extract.code import CodeExtractor
from satori.languages.javascript.components import scripts_alone, tags, vue_expressions
from satori.languages.javascript.markup import Markup
from satori.languages.javascript.members import Members
from satori.languages.javascript.reader import TypeScriptReader
from satori.languages.typescript import syntax as typescript


class VueReader(TypeScriptReader):
    def with_markup(self, parts: Sequence[object], members: Members) -> Sequence[object]:
        return *parts, Markup(self, members, vue_expressions, tags)


# One grammar reads a block whether its `lang` is js, jsx, ts or tsx.
RULES = replace(typescript.TSX_RULES, reader=VueReader, prepare=scripts_alone)
EXTRACTOR = CodeExtractor(RULES)
