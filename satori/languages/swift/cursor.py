"""The state of reading one file's tokens, which the functions for each part of the syntax take first."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from satori.extract.expressions import Expression, last_name
from satori.extract.facts import NO_SYMBOL, Layout
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, END, FUNCTION, VALUE, Binding, Scope, Use
from satori.languages.swift.terms import ON_TYPE, RESULT
from satori.languages.swift.tokens import FINISH, ON_NEW_LINE, TOUCHING, Tokens, is_name


class Unreadable(Exception):
    """The tokens at the cursor are not the Swift that was expected. The statement around them is given up."""


class Cursor(Reader):
    """Steps through the tokens, and records scopes, bindings and references by the positions of tokens."""

    relies_on_grammar = False

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.words = [FINISH]
        self.starts = [0]
        self.gaps = [ON_NEW_LINE]
        self.partners: dict[int, int] = {}
        self.at = 0  # The position of the next token.
        self.access = 0  # What a member of the open type or extension has, if it does not say.
        self._branch_starts = [0]
        self._group_ends = [END]  # For each of those, the `#endif` that is next to come.

    def load(self, tokens: Tokens) -> None:
        self.words, self.starts, self.gaps, self.partners = tokens.words, tokens.starts, tokens.gaps, tokens.partners
        self._branch_starts += [start for start, _ in tokens.conditions]
        ends = [END]
        backwards = []
        for start, directive in reversed(tokens.conditions):
            backwards.append(ends[-1])
            if directive == "#en":
                ends.append(start)
            elif directive == "#if" and len(ends) > 1:
                ends.pop()
        self._group_ends += reversed(backwards)

    def statements(self, stop: int, expected: Expression = None) -> Expression:
        """Read up to a token, or to the next `case` of a `switch`. Return the value of a lone expression."""
        raise NotImplementedError

    def branching(self, expected: Expression) -> Expression:
        """Read an `if` or a `switch`, and return its value."""
        raise NotImplementedError

    # Tokens

    def take(self, word: str) -> bool:
        """Step over a token, if it is the next."""
        if self.words[self.at] != word:
            return False
        self.at += 1
        return True

    def need(self, word: str) -> None:
        if not self.take(word):
            raise Unreadable

    def name(self) -> str:
        """Step over a name, and return it."""
        word = self.words[self.at]
        if not is_name(word):
            raise Unreadable
        self.at += 1
        return word.removeprefix("`")

    def label(self) -> str:
        """Step over `name:`, if that is next, and return the name. `_` is no label."""
        word = self.words[self.at]
        if self.words[self.at + 1] != ":" or not is_name(word):
            return ""
        self.at += 2
        return "" if word == "_" else word.removeprefix("`")

    def touches(self, word: str) -> bool:
        """Tell whether a token is next, with no space before it."""
        return self.words[self.at] == word and self.gaps[self.at] == TOUCHING

    def closing(self) -> int:
        """Return the position of the bracket that closes the next token."""
        if self.at not in self.partners:
            raise Unreadable
        return self.partners[self.at]

    def skip_brackets(self) -> None:
        self.at = self.closing() + 1

    def lists_several(self) -> bool:
        """Tell whether the brackets that are next hold a comma of their own."""
        closing = self.closing()
        at = self.at + 1
        while at < closing and self.words[at] != ",":
            at = self.partners.get(at, at) + 1
        return at < closing

    def listed(self) -> Iterator[int]:
        """Step through a list in brackets. The caller reads each element, and is given its position."""
        closing = self.closing()
        self.at += 1
        position = 0
        while self.at < closing:
            yield position
            position += 1
            if self.at != closing:
                self.need(",")
        self.at = closing + 1

    def block(self, expected: Expression = None) -> Expression:
        """Read statements in braces. Return the value of a lone expression."""
        closing = self.closing_brace()
        self.at += 1
        value = self.statements(closing, expected)
        self.at = min(closing + 1, self.last)
        return value

    def closing_brace(self) -> int:
        """Return the end of the block that is next. One that is never closed runs to the end of the file."""
        if self.words[self.at] != "{":
            raise Unreadable
        return self.partners.get(self.at, self.last)

    @property
    def last(self) -> int:
        """Return the position past the last token."""
        return bisect_right(self.starts, len(self.source) - 1)

    # Scopes, bindings and references

    def symbol_at(self, token: int) -> int:
        return self.layout.named.get(self.starts[token], NO_SYMBOL)

    @contextmanager
    def opened(self, kind: int, name: str = "", symbol: int = NO_SYMBOL) -> Iterator[Scope]:
        """Open a scope at the next token, until the caller has read it."""
        outer = self.number, self.scope, self.block_start, self.block_end, self.access
        scope = Scope(kind, self.number, self.starts[self.at], END, name)
        self.number, self.scope, self.block_start, self.block_end = len(self.scopes), scope, 0, END
        self.scopes.append(scope)
        self._symbols.append(symbol)
        try:
            yield scope
        finally:
            scope.end = max(scope.start, self.starts[self.at - 1]) + len(self.words[self.at - 1])
            self.number, self.scope, self.block_start, self.block_end, self.access = outer

    def bind_local(self, token: int, value: Expression, end: int = 0, marks: int = 0) -> list[Binding]:
        """Bind a variable from the next token on. Past an `#endif`, it is any of those that the branches declare."""
        name = self.words[token].removeprefix("`")
        if name in ("_", "self"):
            return []
        start = self.starts[self.at - 1] + 1
        end = end or self.block_end
        endif = self._group_ends[bisect_right(self._branch_starts, start) - 1]
        spans = [(start, endif), (endif, end)] if endif < end else [(start, end)]
        symbol = self.symbol_at(token)
        spaces = VALUE | CALLEE | marks
        return [self.bind(name, Binding(value, start - 1, *span, False, symbol, spaces)) for span in spans]

    def use(
        self,
        kind: Use,
        token: int,
        expression: Expression,
        end: int = 0,
        arguments: Sequence[Expression] | None = None,
        key: str = "",
    ) -> None:
        """Record a reference whose name is a token, as `refer` does for a node."""
        start = self.starts[token]
        fields = (self.number, start, expression, arguments)
        self.rows.append((key or last_name(expression), kind, end or start + 1, fields))

    def expect_result(self, value: Expression, expected: Expression) -> None:
        """Record what a call must give, if that is declared. Overloads may differ in nothing else."""
        if type(value) is int and expected is not None:
            self.rows.append((RESULT, Use.KEPT, value, (self.number, value, expected, None)))

    def around(self) -> Iterator[Scope]:
        """Yield the open scopes, the innermost first."""
        number = self.number
        while number >= 0:
            yield self.scopes[number]
            number = self.scopes[number].parent

    def is_in_static_member(self) -> bool:
        functions = takewhile(lambda scope: scope.kind == FUNCTION, self.around())
        return any(scope.flags & ON_TYPE for scope in functions)

    def is_variable(self, name: str) -> bool:
        """Tell whether a name is so far only that of a function's variables and parameters."""
        for scope in self.around():
            if scope.kind == FUNCTION and name in scope.names:
                return all(binding.symbol == NO_SYMBOL for binding in scope.names[name])
        return False
