from collections.abc import Sequence

from msgspec.structs import replace

from satori.extract.code import CodeExtractor
from satori.extract.reader import Reader
from satori.extract.uses import END, Binding
from satori.languages.astro.template import Template, as_typescript
from satori.languages.javascript.components import Span
from satori.languages.javascript.markup import Markup
from satori.languages.javascript.members import Members
from satori.languages.javascript.reader import TypeScriptReader
from satori.languages.javascript.terms import OWN
from satori.languages.typescript import syntax as typescript

_MAX_SCRIPTS = 20  # Later ones share their names with the front matter.


class _Scripts:
    """Keeps the names of each script apart. A script runs in the browser, and the front matter on the server."""

    def __init__(self, reader: Reader, spans: list[Span]) -> None:
        self.reader = reader
        self.spans = spans[:_MAX_SCRIPTS]

    def finish(self) -> None:
        for name, bindings in self.reader.scopes[0].names.items():
            for start, end in () if name.startswith(OWN) else self.spans:
                own = [each for each in bindings if start <= each.at < end and each.end == END]
                for binding in own:
                    binding.start, binding.end = start, end
                if not own:
                    bindings.append(Binding(None, start, start, end))


class AstroReader(TypeScriptReader):
    def with_markup(self, parts: Sequence[object], members: Members) -> Sequence[object]:
        template = Template(self.source)
        return _Scripts(self, template.scripts), *parts, Markup(self, members, None, lambda _: template.components)


RULES = replace(typescript.RULES, reader=AstroReader, prepare=as_typescript)
EXTRACTOR = CodeExtractor(RULES)
