import re

from satori.extract.code import CodeExtractor
from satori.extract.parsing import text_of
from satori.extract.rules import DefinitionMatch, Rules
from satori.languages.swift.reader import SwiftReader
from satori.languages.swift.respelling import respell

_MAX_PARTS = 16  # Of a declaration of one name. Reading a longer one for each of its names would be quadratic.
_TYPE_BODIES = frozenset(("class_body", "enum_class_body"))
_SUGARED = {"array_type": "Array", "dictionary_type": "Dictionary", "optional_type": "Optional"}
_UNKNOWN_SYNTAX = re.compile(
    rb"""^[ \t]*+\#(?:if|elseif|else|endif)\b.*  # Each branch is whole, so all can be read.
    | \((?<=nonisolated\()unsafe\)
    | \((?<=throws\()[\w. ]++\)
    | (?<=[:>][ ])sending(?=[ ][A-Z@(\[])""",
    re.MULTILINE | re.VERBOSE,
)
_RAW_NAME = re.compile(rb"(?<=func `)[^`\n]{1,200}+(?=`)")


def _prepare(source: bytes) -> bytes:
    """Hide `#if` and Swift 6's syntax from the grammar, and join a name of several words with underscores."""
    source = _UNKNOWN_SYNTAX.sub(lambda found: b" " * len(found[0]), source)
    return _RAW_NAME.sub(lambda found: re.sub(rb"[^\w\x80-\xff]", b"_", found[0]), source)


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    node = definition.node
    definition.name = definition.name.strip("`")
    if definition.kind == "scope":
        names = [text_of(part) for part in definition.name_node.children if part.type == "type_identifier"]
        definition.name = ".".join(names) or _SUGARED.get(definition.name_node.type, definition.name)
    elif node.type.endswith("function_declaration") and node.child_by_field_name("name") != definition.name_node:
        return None  # The grammar calls a return type `name` too.
    elif node.type == "init_declaration":
        definition.body = node.child_by_field_name("body")
        definition.prototype = definition.body is None
    elif node.type == "property_declaration":
        return _property(definition)
    return definition


def _property(definition: DefinitionMatch) -> DefinitionMatch | None:
    """Refine a property. One that holds code, as a view's `body` does, is a function."""
    node, block = definition.node, definition.node.parent
    value = node.child(node.child_count - 1) if node.child_count <= _MAX_PARTS else None
    if definition.name == "_" or block is None:
        return None
    if value is not None and value.type == "computed_property":
        definition.kind, definition.body = "function", value
    elif value is not None and value.type == "lambda_literal":
        definition.kind = "function"
    elif block.type == "source_file":
        definition.kind = "constant"
    elif block.type not in _TYPE_BODIES:
        return None
    return definition


RULES = Rules("swift", ("swift/definitions.scm",), SwiftReader, prepare=_prepare, respell=respell, refine=_refine)
EXTRACTOR = CodeExtractor(RULES)
