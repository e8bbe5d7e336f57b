from msgspec.structs import replace

from satori.syntax.languages import typescript
from satori.syntax.languages.javascript.components import scripts_alone
from satori.syntax.languages.javascript.reading.markup import SvelteReader

RULES = replace(typescript.RULES, reader=SvelteReader, prepare=scripts_alone)
