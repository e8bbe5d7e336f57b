"""Finds the comment above a definition and reduces it to prose."""

import re

from satori.extract.rules import CommentMarks, Rules

MAX_DOC = 400
MAX_COMMENT_LINES = 1000
MAX_ANNOTATION_LINES = 4

_MARKERS = re.compile(rb"^[ \t]*(?:/\*+!?|\*+/?|//+!?|#+)|(?<!\*)\*++/[ \t\r]*$|</?summary>", re.MULTILINE)
_USUAL_MARKS = CommentMarks(b"/*", (b"*/",), _MARKERS)


def comment_above(lines: list[bytes], line: int, rules: Rules) -> tuple[int, str]:
    """Return the first line and the text of the comment that ends just above `line`."""
    end = line - 1
    if not end or _is_plain_code(lines[end - 1], rules):
        return line, ""
    marks = rules.comment_marks or _USUAL_MARKS
    if rules.annotation_line:
        while end > max(0, line - 1 - MAX_ANNOTATION_LINES) and rules.annotation_line.fullmatch(lines[end - 1]):
            end -= 1
    first = end
    floor = max(0, end - MAX_COMMENT_LINES)
    if rules.block_comments and end and lines[end - 1].rstrip().endswith(marks.closing):
        opening = next((at for at in range(end - 1, floor - 1, -1) if marks.opening in lines[at]), None)
        if opening is not None and lines[opening].lstrip().startswith(marks.opening):
            closed = any(marks.closing[0] in text for text in lines[opening : end - 1])
            first = end if closed else opening
    if first < end:
        comment = lines[first:end]
    else:
        while first > floor and lines[first - 1].lstrip().startswith(rules.line_comments):
            first -= 1
        comment = lines[first:end]
        if rules.annotation_line:  # One that is spelled as a comment can stand anywhere among them.
            comment = [text for text in comment if not rules.annotation_line.fullmatch(text)]
    if not comment:
        return line, ""
    return first + 1, clean_doc(marks.noise.sub(b"", b"\n".join(comment)[: 8 * MAX_DOC]))


def _is_plain_code(text: bytes, rules: Rules) -> bool:
    """Tell whether a line is neither the end of a comment nor an annotation, as most lines above a definition are."""
    bare = text.strip()
    if bare.startswith(rules.line_comments) or bare.endswith((rules.comment_marks or _USUAL_MARKS).closing):
        return False
    return not (rules.annotation_line and rules.annotation_line.fullmatch(text))


def clean_doc(text: bytes) -> str:
    return " ".join(text[: 4 * MAX_DOC].decode(errors="ignore").split())[:MAX_DOC]
