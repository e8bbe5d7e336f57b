"""Finds sections by heading, in a scan of the lines. The grammar is slower, and crashes on deep nesting."""

import re
from collections.abc import Iterator

from satori.extract.extractor import Extraction, has_cr_line_ends, split_lines, with_chunks
from satori.extract.facts import NO_SYMBOL, Facts, Symbol

_MAX_TITLE = 200
_FENCE = re.compile(rb" {0,3}(`{3,}+(?!.*`)|~{3,})")
_HASHES = re.compile(rb" {0,3}(#{1,6})[ \t]+(?=\S)")
_UNDERLINE = re.compile(rb" {0,3}(=+|-+)[ \t]*")
_PARAGRAPH = re.compile(rb" {0,3}(?![-*+>|<#]|\d+[.)] )\S")


def _front_matter(lines: list[bytes]) -> int:
    """Count the lines of the front matter. A rule at the top of a page has a blank line below it, and opens none."""
    if len(lines) < 2 or (marker := lines[0].rstrip()) not in (b"---", b"+++") or not lines[1].strip():
        return 0
    return next((number for number, line in enumerate(lines[1:], 2) if line.rstrip() == marker), 0)


def _headings(lines: list[bytes]) -> Iterator[tuple[int, int, bytes]]:
    """Yield the line, level and title of each heading outside front matter, code fences and HTML comments."""
    front_matter = _front_matter(lines)
    fence = paragraph = b""
    in_comment = False
    for number, line in enumerate(lines[front_matter:], front_matter + 1):
        above, paragraph = paragraph, b""
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[:1]):
                fence = b""
        elif in_comment or line.startswith(b"<!--"):
            in_comment = b"-->" not in line
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif hashes := _HASHES.match(line):
            title = line[hashes.end() :].rstrip()
            bare = title.rstrip(b"#")
            yield number, len(hashes[1]), bare if bare[-1:].isspace() else title
        elif above and (underline := _UNDERLINE.fullmatch(line)):
            yield number - 1, 1 if underline[1].startswith(b"=") else 2, above
        elif _PARAGRAPH.match(line):
            paragraph = line


def _sections(lines: list[bytes]) -> list[Symbol]:
    sections: list[Symbol] = []
    enclosing: list[tuple[int, int]] = []  # level, position in `sections`
    for line, level, title in _headings(lines):
        while enclosing and enclosing[-1][0] >= level:
            sections[enclosing.pop()[1]].end_line = line - 1
        name = " ".join(title.decode().split())[:_MAX_TITLE]
        parent = enclosing[-1][1] if enclosing else NO_SYMBOL
        qualified = f"{sections[parent].qualified}.{name}" if enclosing else name
        enclosing.append((level, len(sections)))
        signature = f"{'#' * level} {name}"
        sections.append(Symbol(name, qualified, "section", line, line, line, len(lines), signature, parent=parent))
    for section in sections:
        while section.end_line > section.start_line and not lines[section.end_line - 1].strip():
            section.end_line -= 1
    return sections


class MarkdownExtractor:
    def extract(self, content: bytes, path: str) -> Extraction:
        lines = split_lines(content)
        facts = Facts([], [], "cr_line_ends") if has_cr_line_ends(lines) else Facts(_sections(lines), [])
        return Extraction(content, with_chunks(facts, lines))


EXTRACTOR = MarkdownExtractor()
