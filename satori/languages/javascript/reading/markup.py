# mypy: ignore-errors
"""The functions that the markup of a Vue or Svelte component calls, or hands to an event."""

import re

from satori.languages.javascript.components import markup_alone
from satori.languages.javascript.reading.reader import TypeScriptReader
from satori.legacy.uses import MEMBER, Expression, Use

# Strings are matched so that their words are passed over.
_NAMES = re.compile(rb"""'[^'\n]*+'|"[^"\n]*+"|(?<![\w$.])([A-Za-z_$][\w$]*+(?:\??\.[\w$]++){0,6})\s*+([(:]?)""")


class _ComponentReader(TypeScriptReader):
    code: re.Pattern[bytes]  # Its last group is an expression within the markup.

    def finish(self) -> None:
        super().finish()
        markup = markup_alone(self.source)
        for written in self.code.finditer(markup):
            for found in _NAMES.finditer(markup, *written.span(written.lastindex or 0)):
                if found[1] and found[2] != b":":
                    self._use(found[1].decode().replace("?", "").split("."), found.end(1), bool(found[2]))

    def _use(self, names: list[str], end: int, is_called: bool) -> None:
        expression: Expression = names[0]
        if expression not in self.scopes[0].names:
            if self.component is None:
                return
            expression = MEMBER, self.component, expression
        for name in names[1:]:
            expression = MEMBER, expression, name
        kind, arguments = (Use.CALL, ()) if is_called else (Use.PASS, None)
        self.rows.append((names[-1], kind, end, (0, end - 1, expression, arguments)))


class VueReader(_ComponentReader):
    code = re.compile(rb"""\{\{((?:[^{}]|\{[^{}]*+\})*+)\}\}|\s(?:[@:]|v-)[\w.:\[\]-]*+=(?:"([^"]*+)"|'([^']*+)')""")


class SvelteReader(_ComponentReader):
    code = re.compile(rb"\{((?:[^{}]|\{[^{}]*+\})*+)\}")
