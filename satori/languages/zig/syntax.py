from __future__ import annotations

import re
from typing import TYPE_CHECKING

from satori.extract.code import CodeExtractor
from satori.extract.facts import Symbol
from satori.extract.parsing import text_of
from satori.extract.plain import PlainReader
from satori.extract.rules import DefinitionMatch, Rules

if TYPE_CHECKING:
    from tree_sitter import Node

_ALWAYS_TYPES = ("ErrorSetDecl", "BuildinTypeExpr", "FnProto")
_BUILTIN_VALUES = ("true", "false", "null", "undefined")
# `const a, const b = pair;` reads as a declaration of its last name. A line of enum tags ends in a comma.
_DESTRUCTURED = re.compile(
    rb'^[ \t]*+((?:[^\n,(){}=;"/]{1,120}+, ){1,16}+)(?=[^\n,(){}=;"]{1,120} =\s)(?![^\n]*,$)', re.MULTILINE
)
_SWITCH_LABEL = re.compile(rb"\b(\w++): (?=switch \()")
_JUMP = re.compile(rb"\b(?:continue|break) :(\w+)")
_CLOBBERS = re.compile(rb":\s{1,80}+(\.\{[^{}]{0,2000}+\})(?=\s{0,80}\))")
_FORMER_KEYWORD = re.compile(rb"(?<=\.)(?:async|await)\b|\b(?:async|await)(?=[(:,]| =)")
_DOC_MARK = re.compile(rb"^([ \t]*+)///", re.MULTILINE)  # The grammar makes a doc comment part of its field.
_NOT_A_LINE_END = re.compile(rb"[^\n]")

# How the grammar sees the names that it takes for keywords.
_DISGUISES = {"async": "asyn_", "await": "awai_"}
_UNDISGUISED = {disguise: name for name, disguise in _DISGUISES.items()}


def _prepare(source: bytes) -> bytes:
    """Hide the syntax that Zig gained after its grammar was written. Every offset is kept."""
    source = _DOC_MARK.sub(rb"\1// ", source)
    labels = set(_JUMP.findall(source))  # `x: switch (a) {...}` is otherwise a field and its type.
    source = _SWITCH_LABEL.sub(lambda match: b" " * len(match[0]) if match[1] in labels else match[0], source)
    source = _CLOBBERS.sub(_blank_group, _DESTRUCTURED.sub(_blank_group, source))
    return _FORMER_KEYWORD.sub(lambda match: _DISGUISES[match[0].decode()].encode(), source)


def _blank_group(match: re.Match[bytes]) -> bytes:
    return match[0][: match.start(1) - match.start()] + _NOT_A_LINE_END.sub(b" ", match[1])


def _value(declaration: Node) -> Node | None:
    """Return what follows `=`, without the wrappers that the grammar puts around every expression."""
    node = next((child.next_named_sibling for child in declaration.children if child.type == "="), None)
    while node is not None and node.type in ("ErrorUnionExpr", "SuffixExpr") and node.child_count == 1:
        node = node.child(0)
    return node


def _container_keyword(container: Node | None) -> str:
    head = container.named_child(0) if container is not None and container.type == "ContainerDecl" else None
    return head.children[0].type if head is not None and head.type == "ContainerDeclType" else ""


def _declared(definition: DefinitionMatch) -> DefinitionMatch | None:
    value, parent = _value(definition.node), definition.node.parent
    if value is not None and (keyword := _container_keyword(value)):
        definition.kind = "type" if keyword == "enum" else "class"
        definition.body = next((child for child in value.children if child.type == "{"), None)
    elif parent is None or parent.type != "Decl":  # A local variable.
        return None
    elif value is not None and value.type in _ALWAYS_TYPES and text_of(value) not in _BUILTIN_VALUES:
        definition.kind = "type"
    elif value is not None and value.child_count and value.children[0].text == b"@import":
        return None
    return definition


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    node, name = definition.node, definition.name
    definition.name = name[2:-1] if name.startswith('@"') else _UNDISGUISED.get(name, name)
    if node.type == "TestDecl":  # The prefix keeps `test parse` from being taken for the function it tests.
        definition.name = "test " + name.strip('"')
    elif node.type == "VarDecl":
        return _declared(definition)
    elif node.type == "ContainerField" and definition.kind == "constant":
        is_tag = _container_keyword(node.parent) in ("enum", "union") and name != "_"
        return definition if is_tag else None
    elif definition.body is not None and _returns_type(node):
        definition.kind = "class"  # A generic type: the members of the struct that it returns are its own.
    return definition


def _returns_type(declaration: Node) -> bool:
    return any(child.type == "FnProto" and child.children[-1].text == b"type" for child in declaration.children)


def _name_by_title(symbols: list[Symbol]) -> None:
    """Leave the prefix of a test to its id."""
    for symbol in symbols:
        if symbol.kind == "test":
            symbol.name = symbol.name.removeprefix("test ")


RULES = Rules(
    "zig",
    ("zig/definitions.scm", "zig/uses.scm"),
    PlainReader,
    block_comments=False,
    prepare=_prepare,
    refine=_refine,
    adopt=_name_by_title,
)
EXTRACTOR = CodeExtractor(RULES)
