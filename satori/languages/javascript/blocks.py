"""Tells which calls are test blocks: those of Jest, Vitest, Mocha, Jasmine, Playwright, AVA, QUnit, Node and Deno."""

import re

from tree_sitter import Node

from satori.extract.parsing import text_of
from satori.extract.rules import BlockRules, DefinitionMatch
from satori.languages.javascript.nodes import FUNCTIONS, MAX_CLIMB, key_name
from satori.languages.roles import holds_tests

_MODIFIER = (
    r"only|skip|todo|each|for|concurrent|sequential|serial|parallel|shuffle|failing|fails?|fixme|skipIf|runIf|if|ignore"
    r"|describe|suite|it|test|prop"
)
_CALLEE = re.compile(
    rf"(?:[fx]?(?:describe|it|test|context|specify)|suite|Deno\.test|QUnit\.(?:module|test)|t\.(?:test|step))"
    rf"(?:\.(?:{_MODIFIER}))*"
)
# Tests may also stand in a file that is not named as a test.
_RUNNER = (
    rb"""(?:from|require\()\s*["'](?:vitest|node:test|bun:test|@jest/globals|@playwright/test|mocha|ava|tape?)["']"""
    rb"|import\.meta\.vitest\b|Deno\.test\("
)
_STRINGS = frozenset(("string", "template_string"))
_MAY_GIVE_A_FUNCTION = frozenset(("identifier", "member_expression", "call_expression"))
_DECLARED = re.compile(rb"function\s++([fx]?(?:describe|it|test|context|specify)|suite)\s*+[(<]")


def _refine(block: DefinitionMatch) -> DefinitionMatch | None:
    callee = _callee(block.node)
    if not _CALLEE.fullmatch(callee):
        return None
    title = block.name_node
    if title.type == "object":
        return _from_options(block)
    rest = title.parent.named_children[1:] if title.parent else []
    function = next((each for each in rest if each.type in FUNCTIONS), None)
    is_text = title.type in _STRINGS or title.type == "binary_expression"
    if function is None and not (is_text and _is_statement(block.node) and rest[-1].type in _MAY_GIVE_A_FUNCTION):
        return None
    if title.type in FUNCTIONS:
        return None
    block.owner = callee.partition(".")[0]
    block.body = function.child_by_field_name("body") if function else None
    return block


def _callee(call: Node) -> str:
    """Spell what is called without the arguments on the way: `it.each` for `it.each(rows)(...)`."""
    names: list[str] = []
    node = call.child_by_field_name("function")
    for _ in range(MAX_CLIMB):
        if node is None:
            break
        if node.type == "identifier":
            return ".".join((text_of(node), *reversed(names)))
        if node.type == "member_expression" and (member := node.child_by_field_name("property")):
            names.append(text_of(member))
            node = node.child_by_field_name("object")
        else:
            node = node.child_by_field_name("function") if node.type == "call_expression" else None
    return ""


def _is_statement(call: Node) -> bool:
    return call.parent is not None and call.parent.type == "expression_statement"


def _from_options(block: DefinitionMatch) -> DefinitionMatch | None:
    """Take the title from `Deno.test({ name: "adds", fn })`."""
    for pair in block.name_node.named_children:
        key, value = pair.child_by_field_name("key"), pair.child_by_field_name("value")
        if key and value and key_name(key) == "name":
            block.name_node, block.name = value, text_of(value)
            return block
    return None


BLOCKS = BlockRules("javascript/blocks.scm", holds_tests("javascript", _RUNNER), _refine, _DECLARED)
