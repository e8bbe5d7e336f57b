"""Defines the record of what a language's formatters may change. The host imports it, so it loads no grammar."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from satori.extract.digests.lexers import PatternLexer
from satori.extract.digests.tokens import Lexer

if TYPE_CHECKING:
    from satori.extract.digests.walk import Rewrite


class DigestRules(Struct, frozen=True, kw_only=True):
    lexer: Lexer = PatternLexer()  # Reads a file that has no tree, and the text between the nodes of one that has.
    walks_tree: bool = True  # False where the lexer reads the language better than the grammar does.
    rewrites: Callable[[], Mapping[str, Rewrite]] | None = None  # By type of node.
    either_quote: tuple[str, ...] = ()  # The types of string whose two quotes differ only in what they expand.
    optional_semicolons: bool = True
    tuples: tuple[str, ...] = ()  # In nodes of these types, a trailing comma counts if it is the only one.
    declaring: tuple[bytes, ...] = ()  # Keywords that belong to the definition after them, outside its node.
