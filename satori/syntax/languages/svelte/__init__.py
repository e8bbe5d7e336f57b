from msgspec.structs import replace

from satori.syntax.languages import typescript
from satori.syntax.languages.javascript.components import scripts_alone

RULES = replace(typescript.RULES, prepare=scripts_alone)
