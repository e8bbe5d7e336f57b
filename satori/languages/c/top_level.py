# mypy: ignore-errors
"""What a file declares outside functions: namespaces, classes, fields, functions and aliases."""

from __future__ import annotations

from bisect import bisect_left
from typing import TYPE_CHECKING

from satori.extract.facts import NO_SYMBOL
from satori.languages.c.declarations import Head, is_macro
from satori.languages.c.statements import Statements
from satori.languages.c.tokens import MAX_PARTS
from satori.legacy import uses
from satori.legacy.uses import CALLEE, CLASS, INSTANCE, MEMBER, TYPE, VALUE, Binding, Expression, Scope, Use, last_name

if TYPE_CHECKING:
    from satori.languages.c.reader import CReader

STATIC, PROTOTYPE, VIRTUAL, CONST, EXPLICIT, MACRO, TAKES_ARGUMENTS = (uses.OWN_FLAGS << bit for bit in range(7))
CONSTRUCTOR = "()"  # The name under which a class binds its constructors.

_MAX_SPECIFIERS = 24
_ACCESS = frozenset(("public", "protected", "private", "virtual"))


class TopLevel(Statements):
    def __init__(self, text: str, reader: CReader) -> None:
        super().__init__(text, 0, reader.is_cpp, reader.rows, 0)
        self.reader, self.named, self.in_code = reader, reader.layout.named, False
        self._generics: dict[str, Expression] = {}  # Of the declaration that is being read.
        self._returned: tuple[int, Expression] = 0, None  # A function's name, and its result type.
        self._unnamed_until = 0  # The end of a namespace that has no name.

    @property
    def scope(self) -> Scope:
        return self.reader.scopes[self.number]

    def body_type(self, opening: int) -> Expression:
        body = self.reader.bodies.get(self.starts[opening])
        return body and (uses.DEFINITION, body[0])

    def bind(self, at: int, value: Expression, spaces: int) -> None:
        start = self.starts[at]
        binding = Binding(value, start, 0, symbol=self.reader.layout.named.get(start, NO_SYMBOL), spaces=spaces)
        self.reader.number = self.number
        self.reader.bind(self.words[at], binding)

    def statement(self, at: int) -> None:
        words, self._generics = self.words, {}
        while self.is_cpp and words[at] == "template" and (closing := self.closing_angle(at + 1)):
            names = (name for name in range(at + 3, closing) if words[name + 1] in ",>=" and words[name - 1] != "=")
            self._generics |= {words[name]: None for name in names if self.is_name(name)}
            self.skip = at = closing + 1
        if self.is_cpp and words[at] in ("using", "namespace"):
            self._using(at)
        elif words[at] == "typedef":
            self._typedef(self.head(at))
        elif self.in_code:
            super().statement(at)
        else:
            self._values(self.head(at))

    def _using(self, at: int) -> None:
        words = self.words
        if words[at + 2] == "=":
            self.bind(at + 1, self.type(at + 3)[0], uses.ANY)
            self.skip = self.statement_end(at)
        elif words[at + 1] == "namespace":
            self.scope.wildcards.append(self.name(at + 2)[0])
        elif words[at] == "using":
            used, name, _ = self.name(at + 1 + (words[at + 1] == "typename"))
            self.bind(name, used, uses.ANY)

    def _typedef(self, head: Head | None) -> None:
        while head and head.name:
            self.declared.add(head.name)
            if head.type != self.words[head.name]:
                self.bind(head.name, head.type, uses.ANY if self.is_cpp else TYPE)
            head = self.next_declarator(head)

    def _values(self, head: Head | None) -> None:
        words = self.words
        if head and not head.name and head.base[0] == uses.DEFINITION and not self.reader.scopes[head.base[1]].name:
            self.scope.bases.append(head.base)  # The members of a union with no name are those of its owner.
        while head and head.name and self.starts[head.name] in self.named:
            is_called = words[head.after] == "(" and words[head.after - 1] != ")"
            if is_called and not (words[head.after + 1][0] in "\"'0123456789" and self.scope.kind != CLASS):
                self._returned = head.name, head.type
                return
            self.declared.add(head.name)
            self.bind(head.name, self.variable(head), VALUE | CALLEE)
            self.holders[self.statement_end(head.after) - 1] = words[head.name]
            head = self.next_declarator(head)

    def constructs(self, head: Head) -> bool:
        is_declaration = self.words[head.after] in ";," and not self.in_code and self.scope.kind == CLASS
        return super().constructs(head) and not is_declaration and "extern" not in self._specifiers(head.name)

    def brace(self, at: int) -> None:
        if (body := self.reader.bodies.get(self.starts[at])) is not None:
            self._open_body(at, *body)
        elif self.in_code or self.words[at - 1] not in ('""', "namespace"):
            if not self.in_code and self.words[at - 1] == "=" and at in self.partner:
                self.enter(self.starts[self.partner[at]] + 1, self.number, True)
            super().brace(at)
        else:
            if self.words[at - 1] == "namespace":
                self._unnamed_until = max(self._unnamed_until, self.partner.get(at, 0))
            self.statement(at + 1)

    def _open_body(self, opening: int, number: int, start: int) -> None:
        scope, words, at = self.reader.scopes[number], self.words, bisect_left(self.starts, start)
        scope.generics = self._generics
        if scope.name and scope.kind == CLASS and self.scope.kind != uses.MODULE:
            self.scope.names.setdefault(scope.name, []).append(Binding((uses.DEFINITION, number), start, 0))
        self.reader.adopt(number, self.number)
        self.enter(scope.end, number, False)
        if scope.name and scope.kind == CLASS and self.is_cpp:
            written, _, at = self.name(at)
            scope.extra = written[2:] if written[0] == uses.APPLY else None  # What it is a specialization for.
            owned = written[1] if written[0] == uses.APPLY else written
            scope.subject = owned[1] if owned[0] == MEMBER else None
            while (at := at + (words[at] == "final")) < opening and words[at] in ":,":
                at += 1
                while words[at] in _ACCESS:
                    at += 1
                base, name, at = self.name(at)
                scope.bases.append(base)
                self.declared.add(name)
                self.refer(Use.BASE, name, base, name)
        self.statement(opening + 1)

    def _pass(self, at: int) -> None:
        if self.in_code or self.words[at - 1] == "=":
            super()._pass(at)

    def parenthesis(self, at: int) -> None:
        words, name = self.words, at - 1
        if self.in_code:
            super().parenthesis(at)
            return
        if words[name] == ")" and words[name - 2] == "(":  # `int (name)(void)`
            name -= 1
        elif words[name] == ">" and self.is_cpp:
            name = max(1, self.opening_angle(name)) - 1
        start = self.starts[name - (words[name - 1] == "~")]
        if start in self.named and self.is_name(name) and name not in self.declared and at in self.partner:
            self._function(name, at, self.reader.layout.named[start])
        elif is_macro(words[name]) or self._is_in_value(name):
            super().parenthesis(at)

    def _is_in_value(self, name: int) -> bool:
        """It does not follow a type, as the name of a function that the outline lacks would."""
        is_typed = self.words[name - 1] in ("*", "&") or self.is_name(name - 1)
        return not is_typed and self.starts[name + 2] not in self.named

    def _function(self, name: int, opening: int, symbol: int) -> None:
        words, closing, outer = self.words, self.partner[opening], self.scope
        written, first = self.ending_at(name)
        end = self.reader.ends.get(symbol, 0)
        scope = Scope(
            uses.FUNCTION, self.number, self.starts[opening], end, last_name(written), generics=self._generics
        )
        scope.subject = written[1] if written[0] == MEMBER else None
        scope.flags = self._flags(first, closing, end)
        if self.is_cpp or (self._returned[0] == name and self._returned[1][0] != uses.FOREIGN):
            scope.returns = self._result(name, closing)
        if words[first - 1] in ";{}" and written == words[name] and is_macro(written) and outer.kind != CLASS:
            # `TEST(Fixture, name) {`: the body is often that of a method of the first argument.
            self.refer(Use.CALL, name, written, name)
            scope.name, scope.subject = "", words[opening + 1] if words[opening + 2] == "," else None
        number = self.reader.add(scope, symbol)
        if outer.kind == CLASS and "friend" not in self._specifiers(first):
            key = CONSTRUCTOR if scope.name == outer.name else scope.name
            outer.names.setdefault(key, []).append(Binding((uses.DEFINITION, number), scope.start, 0))
        self.skip = closing + 1
        if self.is_cpp or not scope.flags & PROTOTYPE:
            self.enter(end, number, True)
            self._signature(scope, opening, closing)

    def _specifiers(self, first: int) -> list[str]:
        found = []
        for at in range(first - 1, max(0, first - _MAX_SPECIFIERS), -1):
            if (word := self.words[at]) in ";{}":
                break
            found.append(word)
        return found

    def _flags(self, first: int, closing: int, end: int) -> int:
        before, after = self._specifiers(first), self.words[closing + 1 : closing + 4]
        is_private = "static" in before and self.scope.kind != CLASS
        flags = STATIC if is_private or first < self._unnamed_until else 0
        flags |= PROTOTYPE if self.words[bisect_left(self.starts, end) - 1] != "}" and "default" not in after else 0
        flags |= EXPLICIT if "explicit" in before else 0
        flags |= VIRTUAL if "virtual" in before or "override" in after else 0
        flags |= uses.VARIADIC if self.words[closing - 1] == "." or self.words[closing - 2] == "." else 0
        return flags | (CONST if after[0] == "const" else 0)

    def _result(self, name: int, closing: int) -> Expression:
        arrow = closing + 1 + (self.words[closing + 1] == "const")
        arrow += self.words[arrow] == "noexcept"
        if self.words[arrow] == "->":
            return INSTANCE, self.type(arrow + 1)[0]
        return (INSTANCE, self._returned[1]) if self._returned[0] == name else None

    def _signature(self, scope: Scope, opening: int, closing: int) -> None:
        words, types = self.words, self.parameters(opening)
        if not self.is_cpp:
            return
        scope.parameters = [(INSTANCE, each) for each in types]
        parts = self.parts(opening)[: len(types)]
        scope.required = sum("=" not in words[first:last] and "." not in words[first:last] for first, last in parts)
        if "=" in words[opening:closing]:
            self.skip = words.index("=", opening)  # A default may be a call.
        at = closing + 1
        while words[at] == "noexcept" or is_macro(words[at]):
            at = self.partner.get(at + 1, at) + 1 if words[at + 1] == "(" else at + 1
        for _ in range(MAX_PARTS**2):
            if words[at] not in ":," or not self.is_name(at + 1):
                break
            self.initializers.add(at := self.name(at + 1)[2])
            at = self.partner.get(at, at) + 1
