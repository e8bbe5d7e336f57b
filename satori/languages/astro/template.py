"""Finds the code in an Astro component, and spells the whole file as TypeScript at the same offsets.

Code and markup nest in each other, and the markup is HTML, which a grammar of JSX would refuse. So each run of markup
becomes an array of the code in it: `<p>{a()}</p>` is read as `[  ,a(),   ]`.
"""

import re
from collections.abc import Iterator

from satori.languages.javascript.components import BLANK, Span, blocks

_FRONT_MATTER = re.compile(
    rb"(?:\s|<!--(?:[^-]|-(?!->))*+-->)*+---(.*?)(?:(?:^[ \t]*+|(?<=[;\s]))---(?=\s|<)|\Z)", re.S | re.M
)
_IN_MARKUP = re.compile(rb"<!--|<(/?)([A-Za-z][\w$.:-]*+|(?=>))|[{}]")
_IN_TAG = re.compile(rb""""[^"]*+"|'[^']*+'|`[^`]*+`|is:raw\b|/?>|\{""")
_IN_CODE = re.compile(
    rb""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?|//[^\n]*+|/\*.*?(?:\*/|\Z)|[{}]
    |(?<=[(,])[ ]?/(?:[^/\\\n]|\\.){1,200}+/|<(?=[A-Za-z>]|!--)""",
    re.S | re.X,
)
_BEFORE_MARKUP = (b"(", b"[", b"{", b",", b"?", b":", b"&", b"|", b"=", b"=>", b"return", b"yield", b"*/")
_SIBLING = re.compile(rb"\s*+<(?:[A-Za-z>]|!--)")
_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_RAW = (b"script", b"style")
_MAX_NESTING = 60


class Template:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._spelled = bytearray(source.translate(BLANK))
        self.code: list[Span] = []  # The front matter and the expressions.
        self.components: list[Span] = []  # The names of their opening tags.
        self.scripts: list[Span] = []
        self._nesting = 0
        at = 0
        if front := _FRONT_MATTER.match(source):
            self._keep(*front.span(1))
            self._end_statements(front.end(1))
            at = front.end()
        while at < len(source):
            at = self._markup(at, is_outermost=True)

    @property
    def spelled(self) -> bytes:
        return bytes(self._spelled)

    def _markup(self, at: int, is_outermost: bool = False) -> int:
        """Read elements and text, and return their end. Within code, that is where the last element closes."""
        source = self._source
        depth = 0
        while found := _IN_MARKUP.search(source, at):
            if found[0] == b"{":
                at = self._expression(found.start(), is_outermost)
            elif found[0] == b"}":
                if not is_outermost:  # An element was not closed.
                    return found.start()
                at = found.end()
            elif found[0] == b"<!--":
                at = self._past(b"-->", found.end())
            elif found[1]:
                at = self._past(b">", found.end())
                depth -= found[2] not in _VOID
            else:
                at, is_open = self._tag(found, is_outermost)
                depth += is_open
            if not is_outermost and depth <= 0 and not _SIBLING.match(source, at):
                return at
        return len(source)

    def _tag(self, opening: re.Match[bytes], is_outermost: bool) -> tuple[int, bool]:
        """Read an opening tag. Return its end, and whether a closing tag is to come."""
        name = opening[2]
        if name[:1].isupper() or b"." in name:
            self.components.append(opening.span(2))
        at = opening.end()
        is_raw = name in _RAW
        while (found := _IN_TAG.search(self._source, at)) and not found[0].endswith(b">"):
            at = self._expression(found.start(), is_outermost) if found[0] == b"{" else found.end()
            is_raw = is_raw or found[0] == b"is:raw"
            if found[0].startswith(b"`") and self._source[found.start() - 1] == ord("="):
                self._spell(found.start() - 1, b";" if is_outermost else b",")
                self._keep(*found.span())
        if found is None or found[0] == b"/>" or name in _VOID:
            return found.end() if found else len(self._source), False
        if not is_raw:
            return found.end(), True
        end = self._source.find(b"</" + name, found.end())
        end = len(self._source) if end < 0 else end
        if name == b"script":
            self._script(opening.start(), found.end(), end, is_outermost)
        return end, True

    def _script(self, tag: int, start: int, end: int, is_outermost: bool) -> None:
        # Only the attribute `type` matters, and one with code may hold anything.
        written = self._source[tag:start]
        plain = b"<script " + b" ".join(re.findall(rb"""\stype\s*+=\s*+["']?[\w/+]++["']?""", written)) + b">"
        if not next(blocks(plain), (False,))[0]:
            return
        self.scripts.append((start, end))
        self._spelled[start:end] = self._source[start:end]
        # Within an array, statements need a function around them.
        self._spell(*((start - 1, b";") if is_outermost else (start - len(b",_=>{"), b",_=>{")))
        self._end_statements(end, b"" if is_outermost else b"},")

    def _end_statements(self, at: int, then: bytes = b"") -> None:
        """End the code before an offset. A bare `;` on a later line would make the last statement reach that line."""
        line = self._source[self._source.rfind(b"\n", 0, at) + 1 : at]
        self._spell(at, (b";" if line.strip() else b"0;") + then)

    def _expression(self, brace: int, is_outermost: bool) -> int:
        """Read the code in a pair of braces, and return the offset after them."""
        source = self._source
        self._nesting += 1
        start = at = brace + 1
        depth = 0
        last = brace  # The end of the last comment, or else the brace.
        while (found := _IN_CODE.search(source, at)) and (depth or found[0] != b"}"):
            at = found.end()
            depth += (found[0] == b"{") - (found[0] == b"}")
            if found[0].startswith(b"//"):
                last = at
            elif found[0] == b"<" and self._nesting < _MAX_NESTING and self._starts_markup(found.start(), last):
                self._keep(start, found.start())
                start = at = max(at, self._markup(found.start()))
                self._spell(found.start(), b"[")
                self._spell(at - 1, b"]")
        end = found.start() if found else len(source)
        self._keep(start, end)
        self._spell(brace, b"[" if is_outermost else b",")
        self._spell(end, b"]" if is_outermost else b",")
        if is_outermost and self._spelled[brace - 1] == ord(" "):  # Else it would index the array before it.
            self._spell(brace - 1, b";")
        elif is_outermost:
            self._join_to_last(brace)
        self._nesting -= 1
        return end + 1

    def _join_to_last(self, brace: int) -> None:
        """Make an expression that has no room for a `;` before it an item of the array before it, if there is one."""
        before = brace - 1
        while before > 0 and self._spelled[before] == ord("\n"):
            before -= 1
        if self._spelled[before] == ord("]"):
            self._spell(before, b",")
            self._spell(brace, b",")
        elif self._spelled[before] == ord(" "):
            self._spell(before, b";")

    def _starts_markup(self, at: int, comment_end: int) -> bool:
        while self._source[at - 1 : at].isspace() and at > comment_end:
            at -= 1
        return at == comment_end or self._source.endswith(_BEFORE_MARKUP, 0, at)

    def _past(self, mark: bytes, at: int) -> int:
        found = self._source.find(mark, at)
        return len(self._source) if found < 0 else found + len(mark)

    def _keep(self, start: int, end: int) -> None:
        self._spelled[start:end] = self._source[start:end]
        self.code.append((start, end))

    def _spell(self, at: int, text: bytes) -> None:
        if at + len(text) <= len(self._source) and b"\n" not in self._source[at : at + len(text)]:
            self._spelled[at : at + len(text)] = text


def as_typescript(source: bytes) -> bytes:
    return Template(source).spelled


def code_spans(source: bytes) -> Iterator[Span]:
    template = Template(source)
    return iter(sorted(template.code + template.components))
