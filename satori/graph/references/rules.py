"""What finding references must know of each language. Parse workers import this too, so it loads no resolver."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct, field

from satori.extract.expressions import SELF, SELF_TYPE, SUPER, Expression, Member
from satori.graph.references.delimiters import Delimiters

if TYPE_CHECKING:
    from satori.extract.facts import Symbol
    from satori.extract.uses import Scope
    from satori.graph.references.passage import Passage
    from satori.graph.references.records import Reading

    ReadWord = Callable[[Passage, int, int], Reading | None]  # It takes the word's start and end.


def _usual_receivers() -> dict[str, Expression]:
    return {"this": SELF, "self": SELF, "Self": SELF_TYPE, "super": SUPER}


def _plain_member(owner: Expression, _separator: bytes, name: str) -> Expression:
    return Member(owner, name)


def _never(_scope: Scope) -> bool:
    return False


class MentionRules(Struct, frozen=True, kw_only=True):
    """How to read a name where it stands in the text, without a parser."""

    # The text
    delimiters: Delimiters = Delimiters()
    letters: bytes = b""  # What a name may hold besides letters, digits and underscores.
    variable_sign: bytes = b""  # It stands before each variable, and before a field only after `::`.
    separators: tuple[bytes, ...] = (b".", b"::")  # They stand between an owner and its member.
    # It takes an owner, a separator other than `::`, and a name, and writes the member as the reader would.
    member_of: Callable[[Expression, bytes, str], Expression] = _plain_member
    receivers: Mapping[str, Expression] = field(default_factory=_usual_receivers)  # Keywords that start a chain.
    path_roots: Mapping[str, Expression] = {}  # Keywords that mean something else before `::`.
    definitions_are_statements: bool = False  # So no bracket or string is open where one ends.
    writes_type_first: bool = False  # As in `int a`.

    # Hooks. Each returns None to leave the answer to the shared code.
    read_code: ReadWord | None = None
    read_string: ReadWord | None = None
    read_operand: Callable[[Passage, int], Expression] | None = None  # It takes the end of what is no name or call.
    read_root: Callable[[Passage, int, str], Expression] | None = None  # It takes the word that starts a chain.
    reads_all_labels: bool = False  # `read_code` finds every key, keyword and parameter.
    is_declarator: Callable[[bytes, bytes, int], bool] | None = None  # Takes the text before, the file and the end.
    code_in_markup: Callable[[bytes], Iterable[tuple[int, int]]] | None = None  # Finds a template's expressions.

    # Names and members
    is_builtin: Callable[[str], bool] | None = None  # Whether a name is bound in every file.
    needs_receiver: bool = False  # A bare name never means a member.
    # The prefixes under which a type's scope binds its members. With these, a type has one member of each name, which
    # is found without evaluating what it holds.
    member_prefixes: tuple[str, ...] = ()
    catch_all_member: str = ""  # A type that has this answers to any name.
    whole_module: str = ""  # The export for which a module itself may stand.
    imports_by_path: bool = False  # A dotted path in a string can be imported at run time.
    has_overloads: bool = False
    fields_are_apart: bool = False  # A field and a method of one name have nothing to do with each other.
    reads_are_sites: bool = False  # A call needs no brackets, so the reader records each read of a member as one.
    checks_overrides: bool = False  # So all the members that override one member must keep one name.
    universal_members: frozenset[str] = frozenset()  # Every type inherits these from the language's library.
    standard_modules: frozenset[str] = frozenset()  # Their objects hold nothing of the repository's.
    library_globals: frozenset[str] = frozenset()  # If there are any, no other unbound name is surely a library's.
    containers: frozenset[str] = frozenset()  # Generic library types that do not take their arguments' members.
    is_literal: Callable[[Scope], bool] = _never  # Whether a scope is an object's, and not a declared type's.
    is_structural: Callable[[Scope], bool] = _never  # Whether a value may have a type without naming it.
    # Where an object fits any type whose members it has: a pattern whose group is a member that it may lack.
    optional_member: bytes = b""
    is_linked: Callable[[Symbol, Symbol], bool] | None = None  # Whether namesakes in two files declare one thing.
