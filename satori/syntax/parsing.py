"""Runs a language's grammar and query. Grammars can crash or stall, so only workers import this."""

import functools
from pathlib import Path

from msgspec import Struct
from tree_sitter import Node, Parser, Query, QueryCursor, QueryError
from tree_sitter_language_pack import get_language

from satori.syntax.facts import KINDS
from satori.syntax.rules import Definition, Rules

_DEFINING = frozenset((*KINDS, "scope"))


class Parsed(Struct):
    definitions: list[Definition]
    attributes: list[Node]
    has_errors: bool


@functools.cache
def compile_rules(rules: Rules) -> tuple[Parser, Query] | None:
    """None if the grammar is missing or the query does not fit it."""
    folder = Path(__file__).with_name("languages")
    try:
        language = get_language(rules.grammar)  # type: ignore[arg-type]
        return Parser(language), Query(language, "\n".join((folder / name).read_text() for name in rules.queries))
    except (LookupError, OSError, QueryError):
        return None


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def parse(source: bytes, rules: Rules) -> Parsed | None:
    compiled = compile_rules(rules)
    if compiled is None:
        return None
    parser, query = compiled
    root = parser.parse(rules.prepare(source) if rules.prepare else source).root_node
    by_name: dict[int, tuple[int, Definition]] = {}
    attributes: list[Node] = []
    for pattern, captures in QueryCursor(query).matches(root):
        if "name" not in captures:
            attributes += captures.get("attribute", ())
            continue
        definition = _definition(captures, rules)
        if definition is None or not definition.name:
            continue
        # Where several patterns match one name, the first in the query file wins.
        at = definition.name_node.start_byte
        if at not in by_name or pattern < by_name[at][0]:
            by_name[at] = pattern, definition
    return Parsed([definition for _, definition in by_name.values()], attributes, root.has_error)


def _definition(captures: dict[str, list[Node]], rules: Rules) -> Definition | None:
    (kind,) = _DEFINING.intersection(captures)
    name = captures["name"][0]
    definition = Definition(kind, captures[kind][0], name, text_of(name), prototype="prototype" in captures)
    if "body" in captures:
        definition.body = captures["body"][0]
    if "owner" in captures:
        definition.owner = ".".join(map(text_of, captures["owner"]))
    return rules.refine(definition) if rules.refine else definition
