from collections.abc import Sequence

from msgspec.structs import replace

from satori.extract.code import CodeExtractor
from satori.languages.javascript.components import scripts_alone, svelte_expressions, svelte_snippets, tags
from satori.languages.javascript.markup import Markup
from satori.languages.javascript.members import Members
from satori.languages.javascript.reader import TypeScriptReader
from satori.languages.typescript import syntax as typescript


class SvelteReader(TypeScriptReader):
    def with_markup(self, parts: Sequence[object], members: Members) -> Sequence[object]:
        return *parts, Markup(self, members, svelte_expressions, tags)


RULES = replace(typescript.RULES, reader=SvelteReader, prepare=scripts_alone, aside=svelte_snippets)
EXTRACTOR = CodeExtractor(RULES)
