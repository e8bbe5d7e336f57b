"""Keeps the place among the tokens, and the scope that is open there."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from satori.extract.expressions import Expression, last_name
from satori.extract.facts import NO_SYMBOL, Layout
from satori.extract.reader import Reader
from satori.extract.uses import END, Binding, Scope, Use
from satori.languages.kotlin.reading.tokens import END_OF_FILE, NOT_NAMES, Tokens


class Unexpected(Exception):
    """The tokens are not Kotlin as it is known here."""


class Name(NamedTuple):
    text: str
    at: int


class Cast(NamedTuple):
    """Says that a value is of a type."""

    subject: Expression
    also: Expression  # A value of the type.
    at: int  # Where the test is.


class Condition(NamedTuple):
    value: Expression  # Keeping it keeps its id unique.
    if_true: Sequence[Cast] = ()
    if_false: Sequence[Cast] = ()


class Cursor(Reader):
    relies_on_grammar = False

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.tokens = tokens = Tokens(source)
        self.words, self.starts, self.breaks, self.closers = tokens.words, tokens.starts, tokens.breaks, tokens.closers
        self.position = 0
        self.word = self.words[0]
        self.conditions: dict[int, Condition] = {}  # By the id of a test's value.
        self.casts: list[tuple[Expression, Expression, Binding]] = []  # Each subject, type and range that may be open.
        self.targets: dict[int, tuple[Expression, list[Expression]]] = {}  # Each `::f` and its arguments, by its id.
        self.ranged: list[Binding] = []  # Local variables and casts, which a branch or a loop may yet cut short.
        self.respellings: list[tuple[int, int, bytes]] = []  # What the grammar misreads, and what to start it with.
        self.never_return: set[Expression] = set()  # The results of calls such as `error(...)`.
        self.brace_ends_call = False  # As it does after `class A : B by b`.
        self.initializers: dict[int, int] = {}  # From a class's scope to that of its primary constructor.
        self.superclasses: dict[int, Expression] = {}  # What `super(...)` constructs, by a class's scope.

    # Tokens

    @property
    def at(self) -> int:
        return self.starts[self.position]

    @property
    def end(self) -> int:
        """Return where the token before this one ends. A literal counts only as long as its word."""
        return self.starts[self.position - 1] + len(self.words[self.position - 1])

    @property
    def is_new_line(self) -> bool:
        return self.breaks[self.position]

    def peek(self, ahead: int = 1) -> str:
        return self.word_at(self.position + ahead)

    def word_at(self, position: int) -> str:
        return self.words[position] if position < len(self.words) else END_OF_FILE

    def go(self, position: int) -> None:
        self.position = min(position, len(self.words) - 2)
        self.word = self.words[self.position]

    def advance(self) -> None:
        if self.word:
            self.position += 1
            self.word = self.words[self.position]

    def skip(self) -> None:
        """Pass one token, or all that a bracket holds."""
        self.go(self.closers.get(self.position, self.position) + 1)

    def take(self, word: str) -> bool:
        if self.word != word:
            return False
        self.position += 1
        self.word = self.words[self.position]
        return True

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise Unexpected

    def name(self) -> Name:
        word = self.word
        if word in NOT_NAMES:
            raise Unexpected
        self.advance()
        return Name(spelled(word), self.starts[self.position - 1])

    def hide(self, start: int) -> None:
        """Keep from the grammar what has been read since an offset."""
        self.respellings.append((start, self.end, b""))

    def show_semicolon(self) -> None:
        """Give the grammar a semicolon before this token, if there is room. It infers too few of them."""
        if self.source[self.at - 1] in b" \t" and self.words[self.position - 1] not in ("{", ";"):
            self.respellings.append((self.at - 1, self.at, b";"))

    def listed(self, opening: str, closing: str) -> Iterator[int]:
        """Yield the position of each item between two brackets, for the caller to read it."""
        self.expect(opening)
        count = 0
        while not self.take(closing):
            yield count
            count += 1
            if not self.take(",") and self.word != closing:
                raise Unexpected

    def each_until(self, closer: int, read: Callable[["Cursor"], Expression]) -> Expression:
        """Read statements or members up to a token, and return the last one's value. One that fails costs its line."""
        value: Expression = None
        state = self.number, self.scope, self.block_start, self.block_end
        while self.position < closer and self.word:
            if self.take(";"):
                continue
            first = self.position
            try:
                value = read(self)
            except (Unexpected, RecursionError):
                self.number, self.scope, self.block_start, self.block_end = state
                self._give_up(first, closer)
                value = None
        return value

    def _give_up(self, first: int, closer: int) -> None:
        failed = self.position
        self.go(first)
        self.skip()
        while self.word and self.position < closer and (self.position < failed or not self.is_new_line):
            self.skip()
        self.go(min(self.position, closer))
        self.brace_ends_call = False
        self.unread.append((self.starts[first], self.at))

    # Facts

    def new_scope(self, kind: int, start: int, flags: int = 0) -> int:
        self.scopes.append(Scope(kind, self.number, start, min(self.block_end, END - 2), flags=flags))
        self._symbols.append(NO_SYMBOL)
        return len(self.scopes) - 1

    def name_scope(self, number: int, name: Name) -> None:
        self.scopes[number].name = name.text
        self._symbols[number] = self.symbol_at(name)

    def symbol_at(self, name: Name) -> int:
        return self.layout.named.get(name.at, NO_SYMBOL)

    @contextmanager
    def inside(self, number: int) -> Iterator[Scope]:
        """Open a scope. It ends after the last token that is read in it."""
        outer = self.number, self.scope
        self.number, self.scope = number, self.scopes[number]
        yield self.scope
        self.scope.end = self.end
        self.number, self.scope = outer

    def add_binding(self, name: str, binding: Binding) -> Binding:
        self.scope.names.setdefault(name, []).append(binding)
        return binding

    def add_reference(
        self,
        kind: Use,
        at: int,
        expression: Expression,
        end: int = 0,
        arguments: list[Expression] | None = None,
        key: str = "",
    ) -> None:
        self.rows.append((key or last_name(expression), kind, end or at + 1, (self.number, at, expression, arguments)))


def spelled(word: str) -> str:
    """Return the name that a word spells."""
    return (word if word.isascii() else word.encode("latin-1").decode(errors="replace")).strip("`")
