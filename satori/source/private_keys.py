"""Finds the body of a private key, however it is indented, commented, quoted or escaped.

Code that only names a key's header and footer has no body between them, and is left alone.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

MARKS = (b"PRIVATE", b"Private-Lines:")  # Every header has one of these.

_SPACE = r"(?:[ +]|%20)"  # A URL spells it in two more ways.
_KIND = rf"[A-Z0-9 +%]{{1,40}}PRIVATE{_SPACE}KEY"
_HEADER = re.compile(rf"--- ?BEGIN{_KIND}(?:{_SPACE}BLOCK)? ?-{{3,5}}|Private-Lines: \d+")
_FOOTER = re.compile(rf"-{{3,5}} ?END{_KIND}|Private-MAC:")
_MAX_KEY_CHARS = 200_000  # A PGP key can hold a photograph.
_MAX_GAP_CHARS = 400  # Between two lines of a body: quotes, calls, or the comments of a PGP key.
_MIN_BODY_CHARS = 16

# What stands for a line break within a string or markup, and the mark of a comment, whose slashes are base64 too.
_BREAK = re.compile(r"\\{1,8}[nrt]|&#(?:1[03]|x0?[AaDd]);|%0[AaDd]|<br ?/?>|^[ \t]{0,200}//+", re.MULTILINE)
_URL_ESCAPE = re.compile(r"%(?:2[BbFf]|3[Dd])")  # Of `+`, `/` and `=`.
_ARMOR_FIELD = re.compile(r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n]*")
_FULL_LINE = re.compile(r"[A-Za-z0-9+/]{40,}={0,2}")
_BASE64 = r"=?[\w+/]{2,}+={0,2}"
_ANY_LINE = re.compile(
    rf"""(?<=["'`]){_BASE64}(?=["'`\n\\])"""  # It fills a string,
    rf"|(?<!\S){_BASE64}(?=[ \t]*+(?:[\n\\]|>>)|$)"  # or ends a line,
    rf"|(?:(?<=[\w+/] )|(?<=^ )){_BASE64}(?= $)",  # or ends a body that is folded into one line.
    re.ASCII,
)
_RUN = re.compile(r"[A-Za-z0-9+/]{2,}={0,2}")
_WORD = re.compile(r"[A-Za-z]{3}")


def find_keys(text: str) -> Iterator[list[Span]]:
    """Yield the lines of each key's body."""
    headers = list(_HEADER.finditer(text))
    for position, header in enumerate(headers):
        start = header.end()
        end = headers[position + 1].start() if position + 1 < len(headers) else len(text)
        end = min(end, start + _MAX_KEY_CHARS)
        footer = _FOOTER.search(text, start, end)
        block = _plain(text[start : footer.start() if footer else end])
        if lines := _body(block, is_closed=footer is not None):
            yield [(start + first, start + last) for first, last in lines]


def _plain(block: str) -> str:
    """Return a text of the same length, in which a body's lines are lines and its fields are blank."""
    block = _BREAK.sub(_blank, block.replace("\\/", "//"))
    block = _URL_ESCAPE.sub("+++", block)
    return _ARMOR_FIELD.sub(_blank_field, block)


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])


def _blank_field(match: re.Match[str]) -> str:
    """Blank a field, unless the body is on its line, as in a key that was folded into one line."""
    return match[0] if _FULL_LINE.search(match[0]) else _blank(match)


def _body(block: str, is_closed: bool) -> list[Span]:
    full_lines = _full_lines(block)
    if full_lines:
        # The last line of a body is shorter. So is a PGP key's checksum.
        end = min(len(block), full_lines[-1][1] + _MAX_GAP_CHARS)
        others = [match.span() for match in _ANY_LINE.finditer(block, full_lines[0][0], end)]
        if not is_closed:
            others = [span for span in others if not block[full_lines[-1][1] : span[0]].strip()]
        return sorted({*full_lines, *others, *_short_line(block, full_lines)})
    lines = [match.span() for match in _ANY_LINE.finditer(block)] if is_closed else []
    is_all_base64 = bool(lines) and not _WORD.search(_ANY_LINE.sub("", block))
    is_long_enough = sum(end - start for start, end in lines) >= _MIN_BODY_CHARS
    return lines if is_all_base64 and is_long_enough else []


def _short_line(block: str, full_lines: list[Span]) -> list[Span]:
    """Return the run after the last full line, if what separates the two also separates the full lines."""
    if len(full_lines) < 2:
        return []
    (_, previous_end), (last_start, last_end) = full_lines[-2:]
    separator = block[previous_end:last_start]
    run = _RUN.match(block, last_end + len(separator)) if block.startswith(separator, last_end) else None
    return [run.span()] if run else []


def _full_lines(block: str) -> list[Span]:
    """Return the long runs of base64 that follow the header and each other closely."""
    lines: list[Span] = []
    for match in _FULL_LINE.finditer(block):
        if match.start() - (lines[-1][1] if lines else 0) > _MAX_GAP_CHARS:
            break
        if lines or _looks_random(match[0]):
            lines.append(match.span())
    return lines


def _looks_random(run: str) -> bool:
    """Tell base64 from a long name, a path or a row of slashes, which have few capitals."""
    capitals = sum(map(str.isupper, run))
    return capitals > len(run) / 4
