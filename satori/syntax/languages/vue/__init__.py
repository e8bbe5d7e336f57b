from msgspec.structs import replace

from satori.syntax.languages import typescript
from satori.syntax.languages.javascript.components import scripts_alone

# One grammar reads a block whether its `lang` is js, jsx, ts or tsx.
RULES = replace(typescript.DIALECTS[".tsx"], prepare=scripts_alone)
