# mypy: ignore-errors
"""Finds calls, callbacks and local variables in tokens, whether they are a function's body or a macro's."""

from itertools import compress, count

from satori.languages.c.declarations import Declarations, Head, is_macro
from satori.languages.c.expressions import CASTS
from satori.languages.c.tokens import PADDING, POINTER, PRIMITIVES, QUALIFIERS, TAGS
from satori.legacy.reader import Row
from satori.legacy.uses import APPLY, ELEMENT, END, FOREIGN, INSTANCE, ITEM, MEMBER, NTH, Expression, Use, last_name

# A callback once more, under the name of the field that it is stored in. C has no other use for this kind of row.
STORE = Use.EXTENDED

MAX_BLOCKS = 200  # Deeper ones share their locals.

_STOPS = frozenset((*"(){};,:", "new"))
_BEFORE_VALUE = frozenset((*"(,={&?:)", "return", "throw"))
_NO_DECLARATION = frozenset(("=", "->", ".", "[", ";", "++", "--", "+=", "-=", "|", ")", ","))
_CONDITIONS = frozenset(("for", "if", "while", "switch", "catch"))
_LABELS = frozenset(("public", "protected", "private", "default", "slots", "signals"))
_MAKERS = frozenset(("make_unique", "make_shared"))
_GONE = object()


class Statements(Declarations):
    def __init__(self, text: str, offset: int, is_cpp: bool, rows: list[Row], number: int) -> None:
        super().__init__(text, offset, is_cpp)
        self.rows, self.number = rows, number
        self.in_code, self.until = True, END
        self.skip = 0  # Tokens before this one have been dealt with.
        self.declared: set[int] = set()  # Names that are not uses.
        self.initializers: set[int] = set()  # The brackets of `: Base(1), field(2)`.
        self._frames: list[tuple[int, bool, int, int]] = []
        self._hidden: list[tuple[str, object]] = []
        self._lists: dict[int, tuple[Expression, int]] = {}  # By `{`: what it initializes, and its dimensions.
        self.holders: dict[int, Expression] = {}  # By the last token of an element of such a list.

    def scan(self) -> None:
        words, starts, self.skip = self.words, self.starts, PADDING - 1
        for at in compress(count(), map(_STOPS.__contains__, words[: 1 - PADDING])):
            while starts[at] >= self.until:
                self._leave()
            if at < self.skip:
                continue
            if (word := words[at]) == "(":
                self.parenthesis(at)
            elif word == "{":
                self.brace(at)
            elif word == "new":
                self._new(at)
            else:
                if words[at - 2] in _BEFORE_VALUE or words[at - 2] == "::":
                    self._pass(at - 1)
                if word in ";}" or (word == ":" and (words[at - 1] in _LABELS or words[at - 2] in ("case", *";{}"))):
                    while starts[at + 1] >= self.until:
                        self._leave()
                    self.statement(at + 1)

    def enter(self, end: int, number: int, in_code: bool) -> None:
        if len(self._frames) < MAX_BLOCKS:
            self._frames.append((self.number, self.in_code, self.until, len(self._hidden)))
            self.number, self.in_code, self.until = number, in_code, min(end, self.until)

    def _leave(self) -> None:
        self.number, self.in_code, self.until, kept = self._frames.pop()
        while len(self._hidden) > kept:
            name, earlier = self._hidden.pop()
            if earlier is _GONE:
                del self.locals[name]
            else:
                self.locals[name] = earlier

    def local(self, at: int, value: Expression) -> None:
        self.declared.add(at)
        self._hidden.append((name := self.words[at], self.locals.get(name, _GONE)))
        self.locals[name] = value

    def refer(self, kind: Use, name: int, expression: Expression, last: int, arguments: object = None) -> None:
        fields = (self.number, self.starts[name], expression, arguments)
        self.rows.append((last_name(expression), kind, self.starts[last] + 1, fields))

    def statement(self, at: int) -> None:
        self._unpack(at)
        following = self.words[at + 1]
        if following in _NO_DECLARATION or (following == "(" and not self.pointer_to_function(at + 1)):
            return
        head = self.head(at)
        if head and head.name and self.words[head.after] == "(" and self.words[head.after - 1] != ")":
            is_call = not self.is_cpp or is_macro(self.words[head.type_at])  # After a macro that has no `;`.
            if is_call and head.base[0] != FOREIGN:
                return
        while head and head.name and self.words[head.after] in "=,;[({":
            self.local(head.name, self.variable(head))
            head = self.next_declarator(head)

    def _unpack(self, at: int) -> None:
        """Declares the names of `auto& [key, value]`, if that starts here."""
        head = self.head(at) if self.is_cpp and "auto" in self.words[at : at + 3] else None
        if head is None or head.name or head.base != (FOREIGN, "auto"):
            return
        if self.words[head.after] == "[" and head.after in self.partner:
            whole = self.variable(Head(head.base, head.type, head.type_at, 0, self.partner[head.after] + 1))
            for position, (name, _) in enumerate(self.parts(head.after)):
                self.local(name, (NTH, whole, position))

    def variable(self, head: Head) -> Expression:
        """Notes what it is made from, and returns its value."""
        words, at, dimensions = self.words, head.after, 0
        value: Expression = INSTANCE, head.type
        if self.is_cpp and head.base == (FOREIGN, "auto"):
            given = self.value(at + 1, self.statement_end(at) - 1)
            return (ELEMENT, given) if words[at] == ":" else given
        while words[at] == "[" and at in self.partner:
            at, dimensions = self.partner[at] + 1, dimensions + 1
        if words[opening := at + (words[at] == "=")] == "{":
            self._lists[opening] = (INSTANCE, head.base), dimensions
        if self.is_cpp and words[at] in "({;," and head.type[0] not in (POINTER, FOREIGN) and self.constructs(head):
            self.refer(Use.NEW, head.type_at, head.type, self.partner.get(at, head.name), self._given(at))
        return value

    def constructs(self, head: Head) -> bool:
        return self.words[head.name - 1] != "&"

    def _given(self, opening: int) -> list[Expression] | None:
        return self.arguments(opening) if self.words[opening] in "({" else []

    def parenthesis(self, at: int) -> None:
        words, name = self.words, at - 1
        if (before := words[name]) in _CONDITIONS:
            self._unpack(at + 1)
            head = self.head(at + 1) if words[at + 2] not in _NO_DECLARATION else None
            if head and head.name and (words[head.after] in "=:" or before == "catch"):
                self.local(head.name, self.variable(head))
            return
        if before == "]" and self.is_cpp and words[self.partner.get(at, at) + 1] in ("{", "->", "mutable"):
            self.parameters(at)
            return
        if before == ">" and self.is_cpp:
            name = self.opening_angle(name) - 1
        elif before == ")" and words[self.partner.get(name, name) + 1] == "*":  # `(*hook)(`
            name -= 1
        if name > 0 and self.is_name(name) and name not in self.declared and not self.pointer_to_function(at):
            self._call(name, at)

    def _call(self, name: int, opening: int) -> None:
        word = self.words[name]
        if word in PRIMITIVES or word in QUALIFIERS or word in CASTS or self.words[name - 1] == "##":
            return
        callee, first = self.ending_at(name if self.words[opening - 1] == ")" else opening - 1)
        if first == name and word in self.locals and opening not in self.initializers:
            return
        last, given = self.partner.get(opening, name), self.arguments(opening)
        is_made = opening in self.initializers or self.words[opening] == "{"
        self.refer(Use.NEW if is_made else Use.CALL, name, word if is_made and first == name else callee, last, given)
        if word in _MAKERS and callee[0] == APPLY and len(callee) > 2 and last_name(callee[2]):
            self.refer(Use.NEW, name, callee[2], opening, given)

    def parameters(self, opening: int) -> list[Expression]:
        found = []
        for first, last in self.parts(opening):
            head = self.head(first)
            if head and head.name:
                self.local(head.name, (INSTANCE, head.type))
            if first != last or self.words[first] != "void":
                found.append(head and head.type)
        return found

    def _new(self, at: int) -> None:
        if self.is_cpp:
            at = self.partner.get(at + 1, at) if self.words[at + 1] == "(" else at  # Placement.
            if self.is_name(at + 1) and self.words[at + 1] not in PRIMITIVES:
                made, name, after = self.name(at + 1)
                self.declared.add(name)
                if self.words[after] != "*":
                    self.refer(Use.NEW, name, made, self.partner.get(after, name), self._given(after))

    def brace(self, at: int) -> None:
        words = self.words
        if at in self._lists:
            self._initializer(at, *self._lists.pop(at))
        elif self.is_cpp and self._is_constructed(at):
            self._call(at - 1, at)
        elif words[at - 1] not in ("=", ",", "(", "return"):
            if at in self.partner:
                self.enter(self.starts[self.partner[at]] + 1, self.number, True)
            self.statement(at + 1)

    def _is_constructed(self, opening: int) -> bool:
        """`Point{1, 2}`"""
        if not self.is_name(opening - 1) or self.words[opening - 1] in TAGS:
            return False
        before = self.words[self.ending_at(opening - 1)[1] - 1]
        return opening in self.initializers or (before in _BEFORE_VALUE and before not in ")&")

    def _initializer(self, opening: int, whole: Expression, dimensions: int) -> None:
        words = self.words
        for position, (first, last) in enumerate(self.parts(opening)):
            is_list = words[last] == "}" and last in self.partner
            if is_list or self.is_name(last):
                is_named = words[first] == "." and words[first + 2] == "="
                holder = (
                    whole if dimensions else (MEMBER, whole, words[first + 1]) if is_named else (NTH, whole, position)
                )
                if is_list:
                    self._lists[self.partner[last]] = (
                        holder if whole[0] == INSTANCE else (ITEM,),
                        max(0, dimensions - 1),
                    )
                elif not dimensions and whole != (ITEM,):
                    self.holders[last] = holder

    def _pass(self, at: int) -> None:
        """A name that is a whole argument, element or assigned value. Constants are too many to keep."""
        word, words = self.words[at], self.words
        if word in self.locals or word.isupper() or not self.is_name(at) or word in PRIMITIVES or word in QUALIFIERS:
            return
        if at in self.declared or self.starts[at] in self.named or (words[at + 1] == ":" and words[at - 1] != "?"):
            return
        if words[at - 1] == "(" and words[at + 1] == ")" and not (self.is_name(at - 2) or words[at - 2] in ")>"):
            return  # A cast, or `sizeof`.
        passed, first = self.ending_at(at)
        if words[first - 1] not in _BEFORE_VALUE or not last_name(passed):
            return
        first -= words[first - 1] == "&"
        if words[first - 1] == ")":  # A cast.
            first = self.partner.get(first - 1, first)
        holder = self.holders.pop(at, None)
        if holder is None and words[first - 1] == "=" and self.is_name(first - 2):
            holder = self.ending_at(first - 2)[0]
        match holder:
            case (operator, (inner, made), _) if (operator, inner) == (NTH, INSTANCE):
                key = last_name(made)
            case _:
                key = last_name(holder)
        self.refer(Use.PASS, at, passed, at, [holder] if key else None)
        if key:
            self.rows.append((key, STORE, *self.rows[-1][2:]))
