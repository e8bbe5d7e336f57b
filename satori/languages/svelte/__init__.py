from msgspec.structs import replace

from satori.languages import typescript
from satori.languages.javascript.components import scripts_alone
from satori.languages.javascript.reading.markup import SvelteReader

RULES = replace(typescript.RULES, reader=SvelteReader, prepare=scripts_alone)
