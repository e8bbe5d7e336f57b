from __future__ import annotations

from typing import TYPE_CHECKING

from satori.syntax.languages.rust.reader import RustReader
from satori.syntax.parsing import text_of
from satori.syntax.rules import Definition, Rules

if TYPE_CHECKING:
    from tree_sitter import Node

# The field that leads from a type towards its bare name.
_INNER = {
    "generic_type": "type",
    "reference_type": "type",
    "pointer_type": "type",
    "array_type": "element",
    "dynamic_type": "trait",
    "scoped_type_identifier": "name",
    "scoped_identifier": "name",
}


def _type_name(node: Node | None) -> str:
    """`Foo` for `&mut a::Foo<T>`; empty for a type with no name, such as a tuple."""
    while node is not None:
        if node.type in ("type_identifier", "primitive_type", "identifier"):
            return text_of(node)
        if node.type == "bounded_type" or (node.type == "tuple_type" and node.named_child_count == 1):
            node = node.named_child(0)
        else:
            node = node.child_by_field_name(_INNER[node.type]) if node.type in _INNER else None
    return ""


def _refine(definition: Definition) -> Definition | None:
    if definition.kind == "scope":
        definition.name = _type_name(definition.name_node) or _type_name(definition.node.child_by_field_name("trait"))
    definition.name = definition.name.removeprefix("r#")
    return None if definition.name == "_" or definition.name.startswith("$") else definition


RULES = Rules("rust", ("rust/definitions.scm", "rust/uses.scm"), RustReader, refine=_refine)
