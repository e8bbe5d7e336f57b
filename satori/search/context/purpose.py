"""Finds what a folder says that it is for: in its manifest, its README, or the comment on top of its front file."""

import functools
import re
from collections.abc import Iterator
from itertools import groupby, islice
from operator import attrgetter

from satori.core.ids import SymbolId
from satori.languages import all_conventions, any_language, conventions_of
from satori.search.context.items import ContextItem, clipped, without_javadoc
from satori.search.context.subtree import Subtree

_LINES_READ = 150
_PARAGRAPHS_READ = 6
_LINE_CHARS = 2000
_LEAST_WORDS = 4
_CHARS = 360

_DESCRIPTION = re.compile(r"""\s{0,4}"?description"?\s*[=:]\s*["']?(\w.*?)["']?,?$""")
_NOT_PROSE = re.compile(r"\s*(?:#|\.\. |:\w|\||[-*+] |\d+\. |\[[^\]]*\]: |@\w|<h\d|<a )|(?: {4}|\t)(?!\s*<)")
_ASIDE = re.compile(r"(?i)>\W*(?:note|warning|important|tip|caution)\b")
_RULE = re.compile(r"([-=~^*_#])\1{2,}\s*")
_MARKUP = re.compile(r"!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])|<[^<>]*>|(?<=\])(?:\([^)]*\)|\[[^\]]*\])|\*\*|&\w+;|^\s*>")
_BRACKETS = re.compile(r"!\[[^\[\]]*+\]|[\[\]]")  # An image's text may be wrapped over lines.
_COMMENT = re.compile(r"\s*+(?:/\*(?s:.*?)\*/|(?://|#(?![a-zA-Z\[])).*(?:\n[ \t]*(?://|#(?![a-zA-Z\[])).*)*)")
_MARKER = re.compile(r"(?m)\*+/$|^[ \t]*(?://[/!]?|/\*+!?|\*+(?!/)|#(?:!.*)?) ?")
_AFTER_FILE_COMMENT = re.compile(r"[ \t]*(?:\n[ \t]*\n|\npackage |\n?\Z)")
_DEFINES = re.compile(r"\S+(?: \S+)? (?:is an?|provides|gives) ")
_LEGAL = re.compile(r"(?i)copyright|licen[sc]e|spdx|warrant|all rights|eslint|@ts-|coding[:=]|noqa|go:build")

Paragraph = tuple[int, int, str]  # Its first line, its last line, and its text.


def purposes(subtree: Subtree, folder: str) -> Iterator[ContextItem]:
    """Yield the folder's descriptions of itself, the most telling first. `folder` has its final slash."""
    files = subtree.by_folder.get(folder, {})
    for name in _describing_manifests():
        if name in files and (description := _description(subtree.head(files[name], _LINES_READ))):
            yield _item(folder + name, description, "describes the package")
            break
    if readmes := [name for name in files if name.lower().partition(".")[0] == "readme"]:
        readme = min(readmes, key=len)
        if opening := list(islice(_paragraphs(subtree.head(files[readme], _LINES_READ)), _PARAGRAPHS_READ)):
            defining = (paragraph for paragraph in opening if _DEFINES.match(paragraph[2]))
            yield _item(folder + readme, next(defining, opening[0]), "introduces it")
    own = folder[:-1].rpartition("/")[2] or subtree.name
    for name in files:
        if _package_docs().fullmatch(name) or (name.partition(".")[0] == own and subtree.main[files[name]]):
            yield from top_comment(subtree, folder + name)


def _description(manifest: list[str]) -> Paragraph | None:
    for number, line in enumerate(manifest, 1):
        if found := _DESCRIPTION.match(line[:_LINE_CHARS]):
            return number, number, found[1].replace("\\n", " ").replace('\\"', '"').strip()
    return None


@functools.cache
def _describing_manifests() -> list[str]:
    """List the names of the manifests that describe a package, the most telling first."""
    ranks = {manifest.name: manifest.description_rank for each in all_conventions() for manifest in each.manifests}
    return sorted(filter(ranks.__getitem__, ranks), key=ranks.__getitem__)


@functools.cache
def _package_docs() -> re.Pattern[str]:
    return re.compile(any_language(attrgetter("package_docs")))


def top_comment(subtree: Subtree, path: str) -> Iterator[ContextItem]:
    lines = [line[:_LINE_CHARS] for line in subtree.head(subtree.rows[path], _LINES_READ)]
    read_docs = conventions_of(path).file_docs.get(path[path.rfind(".") :], _file_comments)
    lines = read_docs(lines)
    if paragraph := next(_paragraphs(lines), None):
        yield _item(path, paragraph, "opens with")


def _file_comments(lines: list[str]) -> list[str]:
    """Return the comments above all code, line for line. A licence, or the first definition's own, is left blank."""
    text = "\n".join(lines)
    kept = ""
    at = 0
    while comment := _COMMENT.match(text, at):
        at = comment.end()
        is_own = not _LEGAL.search(comment[0]) and _AFTER_FILE_COMMENT.match(text, at)
        kept += _MARKER.sub("", comment[0]) if is_own else "\n" * comment[0].count("\n")
    return kept.split("\n")


def _paragraphs(lines: list[str]) -> Iterator[Paragraph]:
    """Yield the paragraphs of prose, passing over headings, badges, asides, lists, code and licences."""
    prose = []
    fenced = aside = False
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        is_fence = line.lstrip().startswith(("```", "~~~"))
        if is_fence:
            fenced = not fenced
        aside = line.startswith(">") and (aside or bool(_ASIDE.match(line)))
        is_heading = _RULE.fullmatch(line) or _RULE.fullmatch(below)
        skipped = fenced or is_fence or aside or is_heading or _NOT_PROSE.match(line)
        prose.append("" if skipped else _MARKUP.sub("", line[:_LINE_CHARS]).strip())
    for is_text, run in groupby(enumerate(prose, 1), lambda pair: bool(pair[1].strip("[] "))):
        numbers, texts = zip(*run, strict=True)
        text = without_javadoc(_BRACKETS.sub("", " ".join(texts)).strip())
        is_sentence = sum(word.isalpha() for word in text.split()) >= _LEAST_WORDS - 1 or not text.isascii()
        if is_text and is_sentence and len(text) > 4 * _LEAST_WORDS and '="' not in text and not _LEGAL.search(text):
            yield numbers[0], numbers[-1], text


def _item(path: str, paragraph: Paragraph, why: str) -> ContextItem:
    first, last, text = paragraph
    return ContextItem("purpose", path, first, last, SymbolId(path), why, clipped(text, _CHARS), abridged=True)
