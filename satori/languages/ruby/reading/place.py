"""What the code at a place can see, and the ways in which the reader takes nodes apart."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from satori.extract.expressions import NOTHING, SELF, Either, Expression
from satori.extract.uses import Scope
from satori.languages.ruby.terms import INSTANCE, SINGLETON, BlockUse

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_OPTIONS = 8


class Place(Struct, gc=False):
    """The state of the walk. A definition or a block has its own, so leaving it restores the one before."""

    variables: dict[str, int]  # The number of the scope that holds each local variable.
    holder: int = 0  # The scope on which `def` defines a method.
    side: str = INSTANCE  # The side on which it does.
    class_side: str = SINGLETON  # The side on which `def self.x` does.
    is_body: bool = True  # It is in no method, so that macros such as `attr_reader` speak of the holder.
    has_module_functions: bool = False
    own: Expression = SELF
    method: Scope | None = None  # The method that `super` and `yield` speak of.
    function: Scope | None = None  # The method or lambda that `return` leaves.
    block_name: str = ""  # The method's `&block` parameter.
    includer: str = ""  # The parameter of `self.included`.
    described: Expression = None  # RSpec's `described_class`.
    loop_start: int = 0  # Of the outermost loop or block in the scope, whose code may run again.

    def block_use(self) -> BlockUse:
        """Return the record of what the method does with its block."""
        if self.method is None:
            return BlockUse()
        use: BlockUse = self.method.extra or BlockUse()
        self.method.extra = use
        return use


def either(options: list[Expression]) -> Expression:
    """Return any one of several values. `nil` is left out, since it has no methods of the repository's."""
    found: dict[Expression, None] = {}
    for option in options:
        if type(option) is Either:
            found |= dict.fromkeys(option.options)
        else:
            found[option] = None
    if len(found) > _MAX_OPTIONS:
        return None
    return next(iter(found)) if len(found) == 1 else Either(tuple(found)) if found else NOTHING


def field(node: Node, name: str) -> Node:
    """Return a part that the grammar promises."""
    child = node.child_by_field_name(name)
    if child is None:
        raise LookupError(name)
    return child


def literal_name(node: Node | None) -> str:
    """Return the text of a symbol or a plain string, and the empty string for anything else."""
    if node is None:
        return ""
    if node.type in ("string", "delimited_symbol", "bare_symbol", "bare_string"):
        parts = node.named_children
        if len(parts) != 1 or parts[0].type != "string_content":
            return ""
    elif node.type not in ("simple_symbol", "hash_key_symbol"):
        return ""
    return (node.text or b"").decode(errors="replace").removeprefix(":").strip("'\"")


def name_start(node: Node) -> int:
    """Return where the name in a symbol or a string starts."""
    if node.type == "simple_symbol":
        return node.start_byte + 1
    return node.named_children[0].start_byte if node.named_child_count else node.start_byte


def options_of(arguments: list[Node]) -> dict[str, Node]:
    """Return the keyword arguments of a call."""
    pairs = (each for each in arguments if each.type == "pair")
    values = ((literal_name(pair.child_by_field_name("key")), pair.child_by_field_name("value")) for pair in pairs)
    return {key: value for key, value in values if value is not None}


class Call(Struct, gc=False):
    """A call that is being read."""

    name: str
    name_node: Node
    receiver: Expression
    has_receiver: bool  # One other than `self` is written.
    arguments: list[Node]
    block: Node | None
    end: int  # Where its name ends. Calls without brackets may end together, so this stands for its result.
