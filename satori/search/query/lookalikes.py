"""Recognises a query that was meant as a pattern, and writes the operator that would run it."""

import re

from satori.core.errors import Invalid

_MAX_CHARS = 500
_MAX_WORDS_IN_BRANCH = 3

_SIGN = re.compile(
    r"""
      \\[wdsWDS](?:[*+?{]|\\|$) | \w\\b(?!\w) | (?:^|[\s|(])\\b(?!\w+[{\\][^b])[\w(] | \\[.(\[)]
    | (?:^|\|)\^[A-Za-z_@\#\\\[( ]
    | [\w)\]]\.[*+]\??[\w\\(=\[] | [_\s^(]\.[*+](?![./*]) | ^\.[*+]\w
    | \(\?[is:] | (?:a-z|A-Z|0-9)[\w-]*\][+{]
    """,
    re.VERBOSE,
)
# Code that holds a pattern, a template's filter, a union of types, a format, and a path on Windows.
_OTHER_TEXT = re.compile(
    r"""
      \w[(\[][rbf]{0,2}["'/`] | [=:]\s+[rbf]{0,2}["'/`] | =[rbf]{1,2}["'] | /[a-z]?\.\w+\??\(
    | (?<!\\)\|\| | \{[{%] | (?<!\\)[({]\| | [;,]$
    | :// | \w:\s\S*\| | ->.*\| | \|(?:None|null|undefined)\b | \s[|&]?=\s\w+\|\w
    | \b[A-Za-z]:\\ | (?:^|\\)\.\.?\\\w | \w\\\w+\\\w+\.\w+$
    """,
    re.VERBOSE,
)
_TIGHT_BAR = re.compile(r"[^\s|]\|[^\s|]")
_CALL_OR_INDEX = re.compile(r"\w(?:\(|\[)[^|]*,.*\||\w[(\[].*\|.*,")


def pattern_meant(text: str) -> str:
    """Return the pattern that a query's text seems to be, or else nothing. This runs for every search."""
    if len(text) > _MAX_CHARS or "\n" in text:
        return ""
    pattern = text.replace(r"\|", "|") if "|" not in text.replace(r"\|", "") else text  # As grep writes a choice.
    if not (_TIGHT_BAR.search(pattern) or _SIGN.search(pattern)):
        return ""
    if _OTHER_TEXT.search(pattern) or _CALL_OR_INDEX.search(pattern) or _reads_as_prose(pattern):
        return ""
    from satori.search.text.pattern import Pattern

    try:
        Pattern(pattern)
    except Invalid:
        return ""
    return pattern


def regex_operator(pattern: str) -> str:
    if not re.search(r"""\s|^["':]""", pattern):
        return f"regex:{pattern}"
    escaped = re.sub(r'\\.|"', lambda match: r"\"" if match[0] == '"' else match[0], pattern)
    return f'regex:"{escaped}"'


def must_operator(text: str) -> str:
    escaped = text.replace('"', r"\"")
    return f'must:"{escaped}"'


def _reads_as_prose(pattern: str) -> bool:
    words = [len(branch.split()) for branch in pattern.split("|")]
    if len(words) == 1:
        return words[0] > _MAX_WORDS_IN_BRANCH + 1
    return max(words) > _MAX_WORDS_IN_BRANCH or (len(words) == 2 and sum(words) > 4)
