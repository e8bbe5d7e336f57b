"""Draws queries from error messages, as a program prints them.

Python's come from its own parser, and the others from Pygments' lexers.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from random import Random

from benchmarks.exact.case import Case, Repository, Token
from benchmarks.quality import Span

Template = tuple[str, int, int, bool]  # Its text, its first and last line, and whether it reports an error.

_HOLE = "\0"
_VALUES = ("42", "0", "8080", "widget", "user_id", "/tmp/data.bin", "OrderLine", "None", "10.0.0.7", "a b")
_LABELS = ("", "", "", "Error: ", "fatal: ", "2024-01-31 10:15:02 ERROR ")
_SOURCE = re.compile(r"\.(?:py|[jt]s|go|rs|java|kt|scala|rb|php|cs|[ch]|cc|[ch]pp|swift|exs?|lua|hs|zig)$")
_TEST = re.compile(r"(?i:(?:^|[/_.])(?:tests?|specs?)[/_.])|Tests?\.")
_REPORTS = re.compile(
    r"(?i)(?:raise|throw|panic|err(?:or)?|exception|fail|fatal|warn|abort|bail|corruption)[^;{}]{0,70}$"
)
_PLACEHOLDER = re.compile(
    r"%(?:\(\w+\))?[-+#0]?[\d.*]*(?:ll?|z)?[sdirfvqwxXucTpg]|[#$]?\{[\w.:!?#$>\[\]()-]*\}|\$[a-z]\w*(?:->\w+)?"
)
_STRING = re.compile(r"Token\.Literal\.String(?!\.(?:Doc|Symbol|Heredoc|Delimiter))")
_JOINS = ("+", ".", "..", "<>", "<<", "++")


def messages(repository: Repository, random: Random) -> Iterator[Case]:
    """Yield messages of four words or more from outside the tests. Any literal there that can print one is right."""
    places: dict[str, list[Span]] = defaultdict(list)
    reported = set()
    for file in repository.files:
        if _SOURCE.search(file) and not _TEST.search(file):
            found = (
                _strings(repository.python(file), False)
                if file.endswith(".py")
                else _lexed(repository.tokens(file), repository.text(file))
            )
            for template, first, last, reports in found:
                template = " ".join(_PLACEHOLDER.sub(_HOLE, template).replace("%%", "%").split())
                if len(re.findall(r"[A-Za-z]{2,}\S*", template)) >= 4 and len(template) < 400:
                    places[template].append((file, first, last))
                    if reports and repository.is_indexed(file):
                        reported.add(template)
    for template in random.sample(sorted(reported), len(reported)):
        filled = re.sub(_HOLE, lambda _: random.choice(_VALUES), template)
        yield Case(random.choice(_LABELS) + filled, places[template])


def _strings(node: ast.AST, raised: bool) -> Iterator[Template]:
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(str(part.value) if isinstance(part, ast.Constant) else _HOLE for part in parts)
        yield text, node.lineno, node.end_lineno or node.lineno, raised
    else:
        for child in ast.iter_child_nodes(node):
            yield from _strings(child, raised or isinstance(node, ast.Raise))


def _lexed(lexed: list[Token], text: str) -> Iterator[Template]:
    """Yield the messages in a file.

    Literals that stand side by side, or are joined with each other or with a simple value, make one message.
    """
    tokens = [token for token in lexed if not token[1].startswith("Token.Comment")]
    code = ""
    before = ""
    start = 0
    end = 0
    template = ""
    for is_string, group in groupby(tokens, lambda token: bool(_STRING.match(token[1]))):
        run = list(group)
        written = "".join(token[2] for token in run)
        if not is_string:
            code = written
            continue
        between = code.strip()
        lead = text[max(0, end - 2) : end]
        inside = lead.endswith(("{", "\\(")) and text[run[0][0]] in "})"  # Of an interpolation.
        value = re.fullmatch(r"(\+|\.\.?|<>|<<|\+\+)\s*[$\w.>-]+(?:\([\w.]*\))?\s*\1", between)
        if template and (inside or value or not between or between in _JOINS):
            template += ("x" if inside else _HOLE if value else "") + _content(written, inside)
        else:
            yield _template(text, template, start, end, before)
            template = _content(written, False)
            start = run[0][0]
            before = code[-100:]
        end = run[-1][0] + len(run[-1][2])
    yield _template(text, template, start, end, before)


def _content(written: str, continued: bool) -> str:
    written = written if continued else re.sub(r"""^[$@a-z]?(?:\"\"\"|["'`])""", "", written)
    written = re.sub(r"""(?:\"\"\"|["'`])$""", "", written)
    return re.sub(r"\\([^(])", lambda found: " " if found[1] in "nrt\n" else found[1], written, flags=re.DOTALL)


def _template(text: str, template: str, start: int, end: int, before: str) -> Template:
    if template.count(" ") < 3:
        return "", 0, 0, False
    if re.match(r"\s*(?:\+|\.\.?\s|\.\$|<>|<<)", text[end : end + 40]):
        template += _HOLE
    first = text.count("\n", 0, start) + 1
    return template.replace("\\(x)", _HOLE), first, first + text.count("\n", start, end), bool(_REPORTS.search(before))
