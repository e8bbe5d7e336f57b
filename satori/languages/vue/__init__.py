from msgspec.structs import replace

from satori.languages import typescript
from satori.languages.javascript.components import scripts_alone
from satori.languages.javascript.reading.markup import VueReader

# One grammar reads a block whether its `lang` is js, jsx, ts or tsx.
RULES = replace(typescript.DIALECTS[".tsx"], reader=VueReader, prepare=scripts_alone)
