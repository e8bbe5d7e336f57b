"""Defines the rules by which a grammar's tree becomes facts.

A language's `definitions.scm` uses these captures:

| capture | on |
|---|---|
| `@function`, `@class` or another kind | the definition. A function inside a type becomes a method |
| `@scope` | a block that only lends its name, such as Rust's `impl` |
| `@name` | its name. If several patterns match one name, the first wins |
| `@body` | where its signature ends |
| `@owner` | a receiver or qualifier |
| `@prototype` | any node of a declaration without a body |
| `@attribute`, alone | a decorator or annotation |
| `@nested`, alone | brackets whose content is parsed by itself, such as a macro's |
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from satori.extract.facts import Layout, Symbol
from satori.extract.uses import Insertion

if TYPE_CHECKING:
    from tree_sitter import Node, Range

    from satori.extract.reader import Reader
    from satori.extract.routes.reader import RouteReader


class DefinitionMatch(Struct, gc=False):
    """Holds one match of a language's query, before nesting gives it a qualified name."""

    kind: str  # One of KINDS, or "scope" for a block that only lends its name to what it holds.
    node: Node
    name_node: Node
    name: str
    owner: str = ""  # Dotted names between the enclosing definition and this one: a receiver, `A::B::`.
    body: Node | None = None  # The signature ends where this starts.
    doc: Node | None = None  # A doc string inside the definition; else the comment above it is taken.
    prototype: bool = False
    signature: str = ""  # For one that is not a stretch of the source.
    start_line: int = 0  # For one that statements above it describe, as Elixir's `@doc` does.
    end_line: int = 0  # For one whose node runs on past it.
    first: Node | None = None  # An earlier sibling of its node at which it starts.
    last: Node | None = None  # A later one at which it ends: a body, or its last clause.
    hoisted: bool = False  # It is a sibling of the definition around it, as a constructor's `private x` is.

    @property
    def end_byte(self) -> int:
        return (self.last or self.node).end_byte


class CommentMarks(Struct, frozen=True):
    opening: bytes  # Of a block comment.
    closing: tuple[bytes, ...]
    noise: re.Pattern[bytes]  # All that is not prose, in comments of either form.


class BlockRules(Struct, frozen=True):
    """Says how to find test blocks, which are calls that take a title and a body.

    The query captures `@test`, its title as `@name`, and perhaps `@body`. `@owner` is the function that is called.
    """

    query: str
    applies_to: Callable[[str, bytes], bool]  # Takes a file's path and text. Elsewhere, such a call is ordinary code.
    refine: Callable[[DefinitionMatch], DefinitionMatch | None] | None = None
    declared: re.Pattern[bytes] | None = None  # Finds the names of the file's own functions, which open no block.


class Rules(Struct, frozen=True):
    grammar: str  # Its name in the language pack.
    queries: tuple[str, ...]  # Paths from the languages folder, joined into one query.
    reader: type[Reader] | None = None  # Takes the `@use.` captures. With none, the language has no graph.
    root_query: str = ""  # Patterns that start at the root. Among the others, they would be tried at every node.
    line_comments: tuple[bytes, ...] = (b"//",)
    block_comments: bool = True  # `/* ... */`
    comment_marks: CommentMarks | None = None  # For comments that are spelled as neither C's nor the shell's.
    wrappers: frozenset[str] = frozenset()  # Parent nodes that belong to a definition, such as `export`.
    # Outlines a file that is too plain to need the grammar, from its text and lines. Its reader must need no tree.
    shortcut: Callable[[bytes, list[bytes], Rules], tuple[list[Symbol], Layout] | None] | None = None
    prepare: Callable[[bytes], bytes] | None = None  # Hides what confuses the grammar. Must keep every offset.
    # Takes the prepared text and its root, and spells newer syntax as the grammar knows it, at the same offsets. What
    # it changes is parsed again. Unlike `prepare`, it leaves the tokens of digests as they are.
    respell: Callable[[bytes, Node], bytes] | None = None
    gaps: re.Pattern[bytes] | None = None  # Finds long white space in the prepared text, for the parser to jump over.
    expand: Callable[[bytes], list[Insertion]] | None = None  # What the file stands for but does not spell out.
    aside: Callable[[bytes], bytes] | None = None  # Hidden definitions, at their offsets, to be parsed apart.
    misread: Callable[[Node], list[Range]] | None = None  # Finds in the root what is read right only by itself.
    # Takes a root, its text and where the names near the root start. Finds the nodes that hold all other definitions.
    deep: Callable[[Node, bytes, Container[int]], Iterable[Node]] | None = None
    refine: Callable[[DefinitionMatch], DefinitionMatch | None] | None = (
        None  # What a query cannot say; None drops the match.
    )
    combine: Callable[[list[DefinitionMatch]], list[DefinitionMatch]] | None = (
        None  # What one match cannot say. In source order.
    )
    adopt: Callable[[list[Symbol]], None] | None = None  # Gives symbols the parents that their names do not show.
    annotation_line: re.Pattern[bytes] | None = None  # May stand between a comment and its definition.
    closing_word: bytes = b""  # It ends a block as a bracket does.
    blocks: BlockRules | None = None
    routes: tuple[type[RouteReader], ...] = ()  # One for each web framework.
    namespace_owners: bool = False  # An owner may be a module of the file; what it owns is then no method.
