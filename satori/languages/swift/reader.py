"""Swift's reader, and its part that reads statements.

It reads tokens, since the grammar misreads much that it reports no error for: `a + b.f()` as a call on `a + b`, and
`Box<Int>.make()` as two comparisons. A statement that cannot be read is recorded as unread, and costs no other.
"""

from collections.abc import Callable

from satori.extract.expressions import Builtin, Element, Expression, First, InstanceOf
from satori.extract.uses import CALLEE, FUNCTION, MODULE, VALUE, Binding
from satori.languages.swift import declarations, patterns, types
from satori.languages.swift.cursor import Cursor, Unreadable
from satori.languages.swift.expressions import read_expression, read_handed_on
from satori.languages.swift.terms import CLOSURE, UNWRAPPED, Mutable
from satori.languages.swift.tokens import ON_NEW_LINE, Tokens, is_name

_LABELLED = frozenset(("for", "while", "repeat", "switch", "do", "if"))
_NEXT_CASE = frozenset(("case", "default"))


class SwiftReader(Cursor):
    def finish(self) -> None:
        self.load(Tokens(self.source))
        self.statements(self.last)

    def statements(self, stop: int, expected: Expression = None) -> Expression:
        outer = self.block_start, self.block_end
        if self.at and self.starts[self.at - 1] > self.scope.start and self.scope.kind in (FUNCTION, MODULE):
            self.block_start, self.block_end = self.starts[self.at - 1], self.starts[stop]
        values = []
        while self.at < stop:
            start = self.at
            try:
                values.append(self._statement(expected))
            except (Unreadable, RecursionError):
                self._give_up(start, stop)
        self.block_start, self.block_end = outer
        if len(values) != 1:
            return None
        if type(expected) in (InstanceOf, Builtin) and expected != Builtin("()"):
            self.expect_result(values[0], expected)
        return values[0]

    def _give_up(self, start: int, stop: int) -> None:
        """Leave the rest of a statement unread: up to the first line that starts outside its brackets."""
        failed = self.at
        at = self.partners.get(start, start) + 1
        while at < stop and (at <= failed or self.gaps[at] != ON_NEW_LINE):
            at = self.partners.get(at, at) + 1
        self.at = min(at, stop)
        self.unread.append((self.starts[start], self.starts[self.at]))

    def _statement(self, expected: Expression) -> Expression:
        words = self.words
        if words[self.at + 1] == ":" and words[self.at + 2] in _LABELLED:
            self.at += 2
        word = words[self.at]
        if word in ("if", "switch"):
            return self.branching(expected)
        if word in _STATEMENTS:
            self.at += 1
            _STATEMENTS[word](self)
        elif word in ("yield", "discard") and self.gaps[self.at + 1] != ON_NEW_LINE and words[self.at + 1] not in "(.=":
            self.at += 1
        elif not declarations.read_declaration(self):
            return read_expression(self, expected)
        return None

    def branching(self, expected: Expression) -> Expression:
        if self.take("switch"):
            return self._switch(expected)
        values = []
        while self.take("if"):
            values.append(self._guarded_block(expected))
            if not self.take("else"):
                break
        else:
            values.append(self.block(expected))
        return _first(values)

    def _guarded_block(self, expected: Expression = None) -> Expression:
        """Read conditions, and the block that alone sees their variables."""
        bindings = self._conditions()
        _end(bindings, self.starts[self.closing_brace()])
        return self.block(expected)

    def _conditions(self) -> list[Binding]:
        bindings = self._condition()
        while self.take(",") and self.words[self.at] not in ("{", "else"):
            bindings += self._condition()
        return bindings

    def _condition(self) -> list[Binding]:
        word = self.words[self.at]
        if word not in ("let", "var", "case"):
            read_expression(self, in_condition=True)
            return []
        self.at += 1
        if word != "case" and self.words[self.at + 1] in (",", "{", "else"):
            start = self.starts[self.at]
            return [self.bind(UNWRAPPED + self.name(), Binding(None, start, start, self.block_end))]
        pattern = patterns.skip_pattern(self, "=", ":")
        declared = types.read_type(self) if self.take(":") else None
        value = read_expression(self, declared, in_condition=True) if self.take("=") else None
        self.expect_result(value, declared)
        subject = declared or (Mutable(value) if word == "var" else value)
        return self._bind(patterns.reread_pattern(self, pattern, subject, word != "case"))

    def _bind(self, variables: patterns.Variables) -> list[Binding]:
        return [binding for token, value in variables for binding in self.bind_local(token, value)]

    def _switch(self, expected: Expression) -> Expression:
        subject = read_expression(self, in_condition=True)
        closing = self.closing_brace()
        self.at += 1
        values = []
        while self.at < closing:
            bindings = self._case_label(subject)
            stop = self._next_case(closing)
            _end(bindings, self.starts[stop])
            values.append(self.statements(stop, expected))
        self.at = min(closing + 1, self.last)
        return _first(values)

    def _case_label(self, subject: Expression) -> list[Binding]:
        if self.take("@"):
            self.need("unknown")
        if self.words[self.at] in ("#warning", "#error"):
            return []
        bindings = []
        if not self.take("default"):
            self.need("case")
            bindings = self._patterns(subject)
        self.need(":")
        return bindings

    def _patterns(self, subject: Expression) -> list[Binding]:
        """Read the patterns of a `case` or a `catch`, each with any `where`."""
        bindings = []
        while True:
            if self.words[self.at] != "where":
                bindings += self._bind(patterns.read_pattern(self, subject, False))
            if self.take("where"):
                read_expression(self, in_condition=True)
            if not self.take(","):
                return bindings

    def _next_case(self, closing: int) -> int:
        words = self.words
        at = self.at
        while at < closing:
            if words[at] in _NEXT_CASE and words[at - 1] not in (".", ",", "if", "guard", "while", "for", "await"):
                return at - 2 if words[at - 1] == "unknown" and words[at - 2] == "@" else at
            at = self.partners.get(at, at) + 1
        return closing

    def _for(self) -> None:
        while self.words[self.at] in ("try", "await", "unsafe") and self.words[self.at + 1] != "in":
            self.at += 1
        declares = not self.take("case")
        pattern = patterns.skip_pattern(self, "in", ":")
        declared = types.read_type(self) if self.take(":") else None
        self.need("in")
        element = Element(read_expression(self, in_condition=True))
        bindings = self._bind(patterns.reread_pattern(self, pattern, declared or element, declares))
        if self.take("where"):
            read_expression(self, in_condition=True)
        _end(bindings, self.starts[self.closing_brace()])
        self.block()

    def _guard(self) -> None:
        start = self.at
        self._conditions()
        self.need("else")
        before, opening, closing = self.starts[start], self.starts[self.at], self.starts[self.closing_brace()]
        for name in dict.fromkeys(self.words[start : self.at]):
            bindings = self.scope.names.get(name)
            if bindings and bindings[-1].start > before:  # In the `else`, it means what it meant before.
                bindings.append(Binding(name, before, opening, closing, spaces=VALUE | CALLEE))
        self.block()

    def _repeat(self) -> None:
        if self.words[self.at] == "{":
            self.block()
            self.need("while")
        read_expression(self)

    def _do(self) -> None:
        types.read_effects(self)
        self.block()
        while self.take("catch"):
            if self.words[self.at] == "{":
                start = self.starts[self.at]
                bindings = [self.bind("error", Binding(Builtin("Error"), start, start))]
            else:
                bindings = self._patterns(Builtin("Error"))
            _end(bindings, self.starts[self.closing_brace()])
            self.block()

    def _return(self) -> None:
        word = self.words[self.at]
        if word in ("}", ";", *_NEXT_CASE) or (self.gaps[self.at] == ON_NEW_LINE and word in _AFTER_BARE_RETURN):
            return
        scope = self.scope
        value = read_handed_on(self, scope.returns or scope.subject)
        self.expect_result(value, scope.returns)
        if scope.flags & CLOSURE and value != Builtin("nil"):
            scope.results.append((self.starts[self.at], value))

    def _jump(self) -> None:
        if self.gaps[self.at] != ON_NEW_LINE and is_name(self.words[self.at]) and self.words[self.at] not in _NEXT_CASE:
            self.at += 1

    def _nothing(self) -> None:
        """Read what follows a keyword that stands alone."""


_STATEMENTS: dict[str, Callable[[SwiftReader], object]] = {
    "for": SwiftReader._for,
    "while": SwiftReader._guarded_block,
    "guard": SwiftReader._guard,
    "repeat": SwiftReader._repeat,
    "do": SwiftReader._do,
    "defer": SwiftReader.block,
    "return": SwiftReader._return,
    "throw": read_expression,
    "break": SwiftReader._jump,
    "continue": SwiftReader._jump,
    "fallthrough": SwiftReader._nothing,
    ";": SwiftReader._nothing,
}
_AFTER_BARE_RETURN = frozenset((*_STATEMENTS, "let", "var", "func", "@", "if", "switch"))


def _end(bindings: list[Binding], end: int) -> None:
    for binding in bindings:
        binding.end = min(binding.end, end)


def _first(values: list[Expression]) -> Expression:
    """Return the value of an `if` or a `switch`, all of whose branches have one type."""
    known = tuple(value for value in values if value is not None and value != Builtin("nil"))
    return First(known[:2]) if known else None
