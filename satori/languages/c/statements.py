"""Finds calls, callbacks and local variables in tokens, whether they are a function's body or a macro's."""

from collections.abc import Iterable
from itertools import compress, count
from typing import Protocol

from satori.extract.expressions import Apply, Builtin, Element, Expression, InstanceOf, Member, Nth, last_name
from satori.extract.reader import Row
from satori.extract.uses import END, Use
from satori.languages.c.declarations import Declarations, Head, is_macro
from satori.languages.c.expressions import CASTS, Expressions
from satori.languages.c.terms import STORE, Pointer
from satori.languages.c.tokens import AUTO, KEYWORDS, PADDING, PRIMITIVES, QUALIFIERS, TAGS, Tokens

MAX_BLOCKS = 200  # Deeper ones share their locals.

_CALL = Use.CALL.value  # Reading an enum's member is slow.
_STOPS = frozenset((*"(){};,:", "new"))
_BEFORE_VALUE = frozenset((*"(,={&?:)", "return", "throw"))
_BEFORE_CALLBACK = _BEFORE_VALUE | {"::"}
_NO_DECLARATION = frozenset(("=", "->", ".", "[", ";", "++", "--", "+=", "-=", "|", ")", ","))
_NO_CALLBACK = frozenset((*PRIMITIVES, *QUALIFIERS, ")", '""', "0", "1", "true", "false"))
_NO_CALLEE = frozenset((*PRIMITIVES, *QUALIFIERS, *CASTS))
_NO_TYPE = KEYWORDS | {"}"}
_AFTER_VALUE = frozenset(("=", "->", "."))
_QUALIFYING = frozenset((".", "->", "::"))
_CONDITIONS = frozenset(("for", "if", "while", "switch", "catch"))
_LABELS = frozenset(("public", "protected", "private", "default", "slots", "signals"))
_BEFORE_LABEL = frozenset(("case", *";{}"))
_MAKERS = frozenset(("make_unique", "make_shared"))


class Cursor:
    """Where a scan is: its scope, the blocks that are open, and the local variables that are in sight."""

    def __init__(self, scope: int, in_code: bool) -> None:
        self.scope = scope
        self.in_code = in_code  # It is among statements, and not among the declarations of a file or a class.
        self.block_end = END
        self.resume_at = PADDING - 1  # The tokens before this one have been dealt with.
        self.locals: dict[str, Expression] = {}
        self._outer: list[tuple[int, bool, int, int]] = []
        self._declared: list[tuple[str, bool, Expression]] = []  # Each local, whether it hides one, and that one.

    def enter(self, end: int, scope: int, in_code: bool) -> None:
        """Open a block that ends at an offset."""
        if len(self._outer) < MAX_BLOCKS:
            self._outer.append((self.scope, self.in_code, self.block_end, len(self._declared)))
            self.scope = scope
            self.in_code = in_code
            if end < self.block_end:
                self.block_end = end

    def leave(self) -> None:
        self.scope, self.in_code, self.block_end, kept = self._outer.pop()
        while len(self._declared) > kept:
            name, hides, hidden = self._declared.pop()
            if hides:
                self.locals[name] = hidden
            else:
                del self.locals[name]

    def declare(self, name: str, value: Expression) -> None:
        self._declared.append((name, name in self.locals, self.locals.get(name)))
        self.locals[name] = value


class Level(Protocol):
    """What a scan hands its tokens to: `Statements` in a macro's body, and `TopLevel` in a whole file."""

    def statement(self, at: int) -> None:
        """Read what the statement that starts at this token declares."""

    def parenthesis(self, at: int) -> None:
        """Read what a `(` among declarations belongs to."""

    def brace(self, at: int) -> bool:
        """Read what a `{` belongs to, and tell whether a statement follows it."""


class Statements:
    def __init__(
        self, tokens: Tokens, cursor: Cursor, declarations: Declarations, rows: list[Row], in_macro: bool = False
    ) -> None:
        self._tokens = tokens
        self._cursor = cursor
        self._declarations = declarations
        self._rows = rows
        self._in_macro = in_macro
        self.expressions = Expressions(tokens, cursor.locals)
        self.declared: set[int] = set()  # The names that are not uses.
        self.initializers: set[int] = set()  # The brackets of `: Base(1), field(2)`.
        self.holders: dict[int, Expression] = {}  # The field or variable that a value initializes, by its last token.
        self._lists: dict[int, tuple[Expression, int]] = {}  # What each `{` initializes, and its dimensions.

    def scan(self, level: Level) -> None:
        """Go through the tokens once, stopping only at punctuation and at `new`."""
        cursor = self._cursor
        local_names = cursor.locals
        is_c = not self._tokens.is_cpp
        words, starts = self._tokens.words, self._tokens.starts
        for at in compress(count(), map(_STOPS.__contains__, words[: 1 - PADDING])):
            while starts[at] >= cursor.block_end:
                cursor.leave()
            if at < cursor.resume_at:
                continue
            word = words[at]
            if word == "(":
                if cursor.in_code:
                    self.parenthesis(at)
                else:
                    level.parenthesis(at)
            elif word == "{":
                if level.brace(at):
                    level.statement(at + 1)
            elif word == "new":
                self._new(at)
            else:
                before = words[at - 2]
                if before in _BEFORE_CALLBACK and (cursor.in_code or before == "="):
                    value = words[at - 1]
                    # Constants are too many to keep.
                    if not (value in local_names or value in _NO_CALLBACK or value.isupper()):
                        self._callback(at - 1)
                if word in ";}" or (word == ":" and (words[at - 1] in _LABELS or before in _BEFORE_LABEL)):
                    while starts[at + 1] >= cursor.block_end:
                        cursor.leave()
                    # Most statements in a function show at once that they declare nothing.
                    if not (is_c and cursor.in_code and (words[at + 1] in _NO_TYPE or words[at + 2] in _AFTER_VALUE)):
                        level.statement(at + 1)

    def refer(
        self, kind: Use, name: int, expression: Expression, last: int, arguments: list[Expression] | None = None
    ) -> None:
        """Record a reference, given the tokens of its name and of its end."""
        starts = self._tokens.starts
        fields = (self._cursor.scope, starts[name], expression, arguments)
        self._rows.append((last_name(expression), kind, starts[last] + 1, fields))

    # Variables

    def statement(self, at: int) -> None:
        tokens, declarations = self._tokens, self._declarations
        words = tokens.words
        if words[at] in tokens.keywords or words[at] == "}":
            return
        if tokens.is_cpp:
            self._structured_binding(at)
        following = words[at + 1]
        if following in _NO_DECLARATION or (following == "(" and not declarations.pointer_to_function(at + 1)):
            return
        head = declarations.head(at)
        if head and head.name and words[head.after] == "(" and words[head.after - 1] != ")":
            is_call = not tokens.is_cpp or is_macro(words[head.type_at])  # It follows a macro that has no `;`.
            if is_call and type(head.base) is not Builtin:
                return
        while head and head.name and words[head.after] in "=,;[({":
            self._local(head.name, self.variable(head))
            head = declarations.next_declarator(head)

    def _structured_binding(self, at: int) -> None:
        """Declare the names of `auto& [key, value]`, if that starts here."""
        tokens = self._tokens
        head = self._declarations.head(at) if "auto" in tokens.words[at : at + 3] else None
        if head is None or head.name or head.base is not AUTO:
            return
        if tokens.words[head.after] == "[" and head.after in tokens.partner:
            whole = self._deduced(tokens.partner[head.after] + 1)
            for position, (name, _) in enumerate(tokens.parts(head.after)):
                self._local(name, Nth(whole, position))

    def parameters(self, opening: int) -> list[Expression]:
        """Declare the parameters in a bracket, and return their types."""
        found = []
        for first, last in self._tokens.parts(opening):
            head = self._declarations.head(first)
            if head and head.name:
                self._local(head.name, InstanceOf(head.type))
            if first != last or self._tokens.words[first] != "void":
                found.append(head.type if head else None)
        return found

    def _local(self, name: int, value: Expression) -> None:
        self.declared.add(name)
        self._cursor.declare(self._tokens.words[name], value)

    def variable(self, head: Head, is_field: bool = False) -> Expression:
        """Record how a variable is initialized, and return its value."""
        tokens = self._tokens
        words = tokens.words
        at = head.after
        if tokens.is_cpp and head.base is AUTO:
            return self._deduced(at)
        dimensions = 0
        while words[at] == "[" and at in tokens.partner:
            at = tokens.partner[at] + 1
            dimensions += 1
        opening = at + 1 if words[at] == "=" else at
        if words[opening] == "{":
            self._lists[opening] = InstanceOf(head.base), dimensions
        if tokens.is_cpp and words[at] in "({;," and self._is_constructed(head, is_field):
            self.refer(Use.NEW, head.type_at, head.type, tokens.partner.get(at, head.name), self._given(at))
        return InstanceOf(head.type)

    def _deduced(self, at: int) -> Expression:
        """Return the value of an `auto` variable from the `= value` or `: range` that starts here."""
        given = self.expressions.value(at + 1, self._tokens.statement_end(at) - 1)
        return Element(given) if self._tokens.words[at] == ":" else given

    def _is_constructed(self, head: Head, is_field: bool) -> bool:
        """Tell whether declaring a variable runs a constructor."""
        words = self._tokens.words
        if type(head.type) in (Pointer, Builtin) or words[head.name - 1] == "&":
            return False
        if is_field and words[head.after] in ";,":
            return False
        return self._in_macro or "extern" not in self._tokens.specifiers(head.name)

    # Calls

    def parenthesis(self, at: int) -> None:
        tokens = self._tokens
        words = tokens.words
        name = at - 1
        before = words[name]
        if before in _CONDITIONS:
            self._condition(at)
            return
        if before == "]" and tokens.is_cpp and words[tokens.partner.get(at, at) + 1] in ("{", "->", "mutable"):
            self.parameters(at)  # They are a lambda's.
            return
        if before == ">" and tokens.is_cpp:
            name = tokens.opening_angle(name) - 1
        elif before == ")" and words[tokens.partner.get(name, name) + 1] == "*":  # `(*hook)(`
            name -= 1
        is_use = name > 0 and tokens.is_name(name) and name not in self.declared
        if is_use and not self._declarations.pointer_to_function(at):
            self._call(name, at)

    def _condition(self, opening: int) -> None:
        """Declare the variable that the parentheses of a `for`, an `if` or a `catch` may start with."""
        words = self._tokens.words
        if self._tokens.is_cpp:
            self._structured_binding(opening + 1)
        head = None if words[opening + 2] in _NO_DECLARATION else self._declarations.head(opening + 1)
        if head and head.name and (words[head.after] in "=:" or words[opening - 1] == "catch"):
            self._local(head.name, self.variable(head))

    def _call(self, name: int, opening: int) -> None:
        words = self._tokens.words
        word = words[name]
        if word in _NO_CALLEE or words[name - 1] == "##":
            return
        if not self._tokens.is_cpp and words[name - 1] not in _QUALIFYING:  # Nearly every call in C is of a bare name.
            if word not in self._cursor.locals:
                starts = self._tokens.starts
                end = starts[self._tokens.partner.get(opening, name)] + 1
                self._rows.append((word, _CALL, end, (self._cursor.scope, starts[name], word, None)))
            return
        callee, first = self.expressions.ending_at(name if words[opening - 1] == ")" else opening - 1)
        is_initializer = opening in self.initializers
        if first == name and word in self._cursor.locals and not is_initializer:
            return
        last = self._tokens.partner.get(opening, name)
        given = self.expressions.arguments(opening)
        if is_initializer or words[opening] == "{":
            self.refer(Use.NEW, name, word if first == name else callee, last, given)
        else:
            self.refer(Use.CALL, name, callee, last, given)
        if word in _MAKERS and type(callee) is Apply and callee.arguments and last_name(callee.arguments[0]):
            self.refer(Use.NEW, name, callee.arguments[0], opening, given)

    def _new(self, at: int) -> None:
        tokens = self._tokens
        if not tokens.is_cpp:
            return
        if tokens.words[at + 1] == "(":  # `new (place) Type`
            at = tokens.partner.get(at + 1, at)
        if tokens.is_name(at + 1) and tokens.words[at + 1] not in PRIMITIVES:
            made, name, after = tokens.name(at + 1)
            self.declared.add(name)
            if tokens.words[after] != "*":
                self.refer(Use.NEW, name, made, tokens.partner.get(after, name), self._given(after))

    def _given(self, opening: int) -> list[Expression] | None:
        """Read the arguments of a constructor, which may have no brackets at all."""
        return self.expressions.arguments(opening) if self._tokens.words[opening] in "({" else []

    # Blocks and initializer lists

    def brace(self, at: int) -> bool:
        tokens = self._tokens
        if at in self._lists:
            self._initializer_list(at, *self._lists.pop(at))
        elif tokens.is_cpp and self._follows_type(at):
            self._call(at - 1, at)
        elif tokens.words[at - 1] not in ("=", ",", "(", "return"):
            self.enter_block(at)
            return True
        return False

    def enter_block(self, opening: int) -> None:
        if closing := self._tokens.partner.get(opening):
            self._cursor.enter(self._tokens.starts[closing] + 1, self._cursor.scope, in_code=True)

    def _follows_type(self, opening: int) -> bool:
        """Tell whether a brace is that of `Point{1, 2}`."""
        words = self._tokens.words
        if not self._tokens.is_name(opening - 1) or words[opening - 1] in TAGS:
            return False
        _, first = self.expressions.ending_at(opening - 1)
        return opening in self.initializers or (words[first - 1] in _BEFORE_VALUE and words[first - 1] not in ")&")

    def _initializer_list(self, opening: int, whole: Expression, dimensions: int) -> None:
        """Note which field each name or inner list goes to. Lists are followed one struct deep."""
        tokens = self._tokens
        words = tokens.words
        for position, (first, last) in enumerate(tokens.parts(opening)):
            is_list = words[last] == "}" and last in tokens.partner
            if not is_list and not tokens.is_name(last):
                continue
            if dimensions:
                holder = whole
            elif words[first] == "." and words[first + 2] == "=":
                holder = Member(whole, words[first + 1])
            else:
                holder = Nth(whole, position)
            if is_list:
                self._lists[tokens.partner[last]] = (
                    holder if type(whole) is InstanceOf else None,
                    max(0, dimensions - 1),
                )
            elif whole and not dimensions:
                self.holders[last] = holder

    # Callbacks

    def _callback(self, at: int) -> None:
        """Record a name that is a whole argument, element or assigned value."""
        tokens = self._tokens
        words = tokens.words
        if not tokens.is_name(at) or at in self.declared or tokens.starts[at] in self._declarations.outlined:
            return
        before, after = words[at - 1], words[at + 1]
        if after == ":" and before != "?":
            return
        if before == "(" and after == ")" and not (tokens.is_name(at - 2) or words[at - 2] in ")>"):
            return  # It is in a cast, or in `sizeof`.
        passed, first = self.expressions.ending_at(at)
        if words[first - 1] not in _BEFORE_VALUE or not last_name(passed):
            return
        holder = self.holders.pop(at, None) or self._assigned_to(first)
        key = last_name(holder)
        if type(holder) is Nth and type(holder.of) is InstanceOf:
            key = last_name(holder.of.type)  # The field's name is not known here, so that of its struct must do.
        self.refer(Use.PASS, at, passed, at, [holder] if key else None)
        if key:
            self._rows.append((key, STORE, *self._rows[-1][2:]))

    def _assigned_to(self, first: int) -> Expression:
        """Return the left side of the assignment whose value starts here, or after a cast or a `&` before here."""
        tokens = self._tokens
        words = tokens.words
        if words[first - 1] == "&":
            first -= 1
        if words[first - 1] == ")":
            first = tokens.partner.get(first - 1, first)
        if words[first - 1] == "=" and tokens.is_name(first - 2):
            return self.expressions.ending_at(first - 2)[0]
        return None


def read_macro_body(tokens: Tokens, parameters: Iterable[str], scope: int, rows: list[Row]) -> None:
    """Add the references in a macro's body to `rows`. Nothing is known of its parameters."""
    cursor = Cursor(scope, in_code=True)
    cursor.locals.update(dict.fromkeys(parameters))
    statements = Statements(tokens, cursor, Declarations(tokens, (), {}), rows, in_macro=True)
    statements.scan(statements)
