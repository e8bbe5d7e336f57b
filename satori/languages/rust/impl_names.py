"""Names an `impl` block after its type, which gives the ids of its items: `Foo.new`, `(A, B).show`, `&[u8].read`."""

import re

from tree_sitter import Node

from satori.extract.facts import Symbol
from satori.extract.parsing import text_of
from satori.languages.rust.types import is_mutable, is_parenthesized, parts_of

_MAX_DEPTH = 6  # Types that are nested deeper are spelled `_`.
# The field that leads from a path towards its bare name.
_BARE = {"generic_type": "type", "scoped_type_identifier": "name", "scoped_identifier": "name"}
_POINTER = re.compile(r"(?:[&*](?:mut |const )?|dyn )+")


def spelled(node: Node | None, depth: int = 0) -> str:
    """Spell a type as rustfmt would, without paths, lifetimes and type arguments."""
    if node is None or depth > _MAX_DEPTH:
        return "_"

    def inner(field: str) -> str:
        return spelled(node.child_by_field_name(field), depth + 1)

    def listed(parent: Node | None) -> str:
        return ", ".join(spelled(part, depth + 1) for part in parts_of(parent))

    if node.type in _BARE:
        return inner(_BARE[node.type])
    if node.type == "bounded_type" or is_parenthesized(node):
        return spelled(next(iter(parts_of(node)), None), depth + 1)
    match node.type:
        case "unit_type":
            return "()"
        case "tuple_type":
            return f"({listed(node)},)" if len(parts_of(node)) == 1 else f"({listed(node)})"
        case "array_type" if node.child_by_field_name("length"):
            return f"[{inner('element')}; {inner('length')}]"
        case "array_type":
            return f"[{inner('element')}]"
        case "reference_type":
            return ("&mut " if is_mutable(node) else "&") + inner("type")
        case "pointer_type":
            return ("*mut " if is_mutable(node) else "*const ") + inner("type")
        case "dynamic_type":
            return f"dyn {inner('trait')}"
        case "function_type":
            head = inner("trait") if node.child_by_field_name("trait") else "fn"
            modifiers = [text_of(part) for part in node.children if part.type == "function_modifiers"]
            result = f" -> {inner('return_type')}" if node.child_by_field_name("return_type") else ""
            return " ".join((*modifiers, f"{head}({listed(node.child_by_field_name('parameters'))}){result}"))
        case "parameter" | "higher_ranked_trait_bound":
            return inner("type")
        case "macro_invocation":
            return f"{inner('macro')}!"
    return "_" if node.named_child_count else text_of(node).removeprefix("r#")


def adopt_into_pointees(symbols: list[Symbol]) -> None:
    """Make the items of `&Foo`, `*const Foo` and `dyn Foo` children of `Foo`, where the file defines that."""
    types = {symbol.qualified: at for at, symbol in enumerate(symbols) if symbol.kind in ("class", "interface", "type")}
    for symbol in symbols:
        owner = symbol.qualified[: -len(symbol.name) - 1]
        outer, dot, last = owner.rpartition(".")
        if pointer := _POINTER.match(last):
            symbol.parent = types.get(outer + dot + last[pointer.end() :], symbol.parent)
