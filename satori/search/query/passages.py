"""Reads a query as its parts: a title, prose, code, and what a program printed. A template's boilerplate is dropped."""

import re
from itertools import dropwhile
from typing import NamedTuple

_REPORT_WORDS = 12  # Of prose below the title. With fewer, the text is a traceback or a message.
_LONGEST_TITLE = 300

_HIDDEN = re.compile(r"<!--(?:(?!<!--|-->).)*+-->|https?://[^/\s]++", re.DOTALL)
_TAGS = re.compile(r"(?:\[[^\]\n]{1,40}+\] ?)++(?=\w+\W+\w+\W+\w)")  # Such as `[PATCH 2/3]` or `[Bug]`.
_FENCE = re.compile(r"\s*+(?:```|~~~|\{\{\{|\}\}\})")
_BOILERPLATE = re.compile(
    r"#{2,6} |\*\*[^*]++\*\*:?$|[-*] \[[ xX]\]"  # A heading or a check box,
    r"|(?:[-*] )?[\w.-]++(?: \w++)?(?:: *+|==| ++)(?:v?\d++\.\d\S*+|None)$"  # or a line in a list of versions.
)
_PRINTED = re.compile(
    r'File "|at \S+ ?\(|at \S+:\d|#\d++ |Traceback |Caused by|During handling|The above exception|thread \''
    r"|(?:note|help|error|warning|panic|[\w.]*(?:Error|Exception|Warning))(?:\[\w++\])?:|\S+\.\w++:\d++[: ]"
)
_STARTS_TRACE = re.compile(
    r'Traceback \(most|File "[^"]++", line \d'  # Python,
    r"|thread '[^']++'[^\n]{0,20} panicked at \S+:\n"  # Rust,
    # or a message that may have several lines, right above the frames of Go, the JVM, .NET or Node.
    r"|(?>panic:|[\w. ]*?(?:Error|Exception)\b)[^\n]*+\n(?:(?!```|~~~)[^\n]++\n)*?(?:[ \t]++at \S|\ngoroutine \d)"
)
_HEADING = re.compile(r"#{2,6} |\*\*(?=[^*\n]++\*\*:?$)", re.MULTILINE)
_PLAIN_WORD = re.compile(r"(?<!\S)[(\"']?[^\W\d_][a-z'’-]*+[)\"']?[,.:;?!]?(?!\S)")
_SENTENCE_END = re.compile(r"[.?!]\s")


class Passages(NamedTuple):
    title: str  # The first line, which is all of a short query.
    prose: str = ""
    code: str = ""
    printed: str = ""

    @property
    def is_report(self) -> bool:
        """Tell whether someone wrote at length, as in an issue, so that pasted names and frames are only clues."""
        return len(self.prose.split(maxsplit=_REPORT_WORDS)) > _REPORT_WORDS


def passages_of(text: str) -> Passages:
    if tags := _TAGS.match(text):
        text = text[tags.end() :]
    if "\n" not in text and len(text) <= _LONGEST_TITLE:
        return Passages(text)
    text = _HIDDEN.sub(" ", text).strip() or text
    title, _, body = _past_headings(text).partition("\n")
    if len(title) > _LONGEST_TITLE:  # It is a paragraph, so its first sentence stands in.
        end = _SENTENCE_END.search(title, 0, _LONGEST_TITLE)
        cut = end.end() if end else title.rfind(" ", 0, _LONGEST_TITLE) + 1 or _LONGEST_TITLE
        title, body = title[:cut], f"{title[cut:]}\n{body}"
    prose: list[str] = []
    code: list[str] = []
    printed: list[str] = []
    is_fenced = bool(_FENCE.match(title))
    is_below_frame = False
    sentences = printed if _STARTS_TRACE.match(text) else prose  # Those of a bare traceback are its message.
    for line in body.split("\n"):
        bare = line.strip()
        if _FENCE.match(line):
            is_fenced = not is_fenced
        elif not bare or _BOILERPLATE.match(bare):
            continue
        elif is_below_frame or _PRINTED.match(bare):
            printed.append(bare)
            is_below_frame = bare.startswith('File "')  # Python quotes the frame's line below it.
        elif is_fenced or not _is_prose(bare):
            code.append(bare)
        else:
            sentences.append(bare)
    return Passages(title, "\n".join(prose), "\n".join(code), "\n".join(printed))


def _past_headings(text: str) -> str:
    """Start a form that was pasted without its title at the first answer. A title's heading is the only of its kind."""
    heading = _HEADING.match(text)
    if not heading or f"\n{heading[0]}" not in text:
        return text
    lines = dropwhile(lambda line: not line.strip() or _BOILERPLATE.match(line.strip()), text.split("\n"))
    return "\n".join(lines) or text


def _is_prose(line: str) -> bool:
    words = len(line.split())
    return words > 2 and len(_PLAIN_WORD.findall(line)) >= 0.6 * words
