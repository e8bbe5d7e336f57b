"""Reads what a file declares outside functions: namespaces, classes, fields, functions and aliases."""

from __future__ import annotations

from bisect import bisect_left
from typing import TYPE_CHECKING

from satori.extract.expressions import Apply, Builtin, Defined, Expression, InstanceOf, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CALLEE, CLASS, FUNCTION, MODULE, TYPE, VALUE, VARIADIC, Binding, Scope, Use
from satori.languages.c.declarations import Body, Declarations, Head, is_macro
from satori.languages.c.statements import Cursor, Statements
from satori.languages.c.terms import CONST, CONSTRUCTOR, EXPLICIT, PROTOTYPE, STATIC, VIRTUAL, Specialization
from satori.languages.c.tokens import Tokens

if TYPE_CHECKING:
    from satori.languages.c.reader import CReader

_MAX_INITIALIZERS = 144
_ACCESS = frozenset(("public", "protected", "private", "virtual"))


class TopLevel:
    """Scans a whole file. It reads the declarations itself, and leaves the code in them to `Statements`."""

    def __init__(self, tokens: Tokens, reader: CReader) -> None:
        self._tokens = tokens
        self._reader = reader
        self._outlined = reader.layout.named
        self._cursor = Cursor(0, in_code=False)
        self._declarations = Declarations(tokens, self._outlined, reader.bodies)
        self._code = Statements(tokens, self._cursor, self._declarations, reader.rows)
        self._generics: dict[str, Expression] = {}  # The template parameters of the declaration that is being read.
        self._function_head: Head | None = None  # The latest, whose type is that function's result.
        self._unnamed_until = 0  # The token that closes a namespace with no name.

    def read(self) -> None:
        self._code.scan(self)

    @property
    def _scope(self) -> Scope:
        return self._reader.scopes[self._cursor.scope]

    def _bind(self, name: int, value: Expression, spaces: int) -> None:
        start = self._tokens.starts[name]
        binding = Binding(value, start, 0, symbol=self._outlined.get(start, NO_SYMBOL), spaces=spaces)
        self._reader.number = self._cursor.scope
        self._reader.bind(self._tokens.words[name], binding)

    # Aliases, variables and fields

    def statement(self, at: int) -> None:
        tokens = self._tokens
        self._generics = {}
        if tokens.is_cpp and tokens.words[at] == "template":
            at = self._template_parameters(at)
        word = tokens.words[at]
        if tokens.is_cpp and word in ("using", "namespace"):
            self._using(at)
        elif word == "typedef":
            self._typedef(self._declarations.head(at))
        elif self._cursor.in_code:
            self._code.statement(at)
        else:
            self._variables(self._declarations.head(at))

    def _template_parameters(self, at: int) -> int:
        """Note the parameters of each `template <...>` that starts here, and return the token after them."""
        tokens = self._tokens
        words = tokens.words
        while words[at] == "template" and (closing := tokens.closing_angle(at + 1)):
            for name in range(at + 3, closing):
                if words[name + 1] in ",>=" and words[name - 1] != "=" and tokens.is_name(name):
                    self._generics[words[name]] = None
            self._cursor.resume_at = at = closing + 1
        return at

    def _using(self, at: int) -> None:
        """Read `using a = b`, `namespace a = b`, `using namespace a` or `using a::b`."""
        tokens = self._tokens
        words = tokens.words
        if words[at + 2] == "=":
            self._bind(at + 1, tokens.type(at + 3)[0], ANY)
            self._cursor.resume_at = tokens.statement_end(at)
        elif words[at + 1] == "namespace":
            self._scope.wildcards.append(tokens.name(at + 2)[0])
        elif words[at] == "using":
            used, name, _ = tokens.name(at + 2 if words[at + 1] == "typename" else at + 1)
            self._bind(name, used, ANY)

    def _typedef(self, head: Head | None) -> None:
        while head and head.name:
            self._code.declared.add(head.name)
            if head.type != self._tokens.words[head.name]:
                self._bind(head.name, head.type, ANY if self._tokens.is_cpp else TYPE)
            head = self._declarations.next_declarator(head)

    def _variables(self, head: Head | None) -> None:
        """Bind the variables or fields of a declaration. Stop at a function, which is read at its parenthesis."""
        tokens, code = self._tokens, self._code
        words = tokens.words
        if head and not head.name and type(head.base) is Defined and not self._reader.scopes[head.base.scope].name:
            self._scope.bases.append(head.base)  # The members of a union with no name are those of its owner.
        while head and head.name and tokens.starts[head.name] in self._outlined:
            in_class = self._scope.kind == CLASS
            has_parenthesis = words[head.after] == "(" and words[head.after - 1] != ")"
            # A literal shows that `Part part(1);` is a variable.
            if has_parenthesis and (in_class or words[head.after + 1][0] not in "\"'0123456789"):
                self._function_head = head
                return
            code.declared.add(head.name)
            self._bind(head.name, code.variable(head, is_field=in_class), VALUE | CALLEE)
            code.holders[tokens.statement_end(head.after) - 1] = words[head.name]
            head = self._declarations.next_declarator(head)

    # Classes and namespaces

    def brace(self, at: int) -> bool:
        tokens = self._tokens
        if body := self._reader.bodies.get(tokens.starts[at]):
            self._open_body(at, body)
            return True
        if not self._cursor.in_code:
            before = tokens.words[at - 1]
            if before == "namespace":
                self._unnamed_until = max(self._unnamed_until, tokens.partner.get(at, 0))
            if before in ("namespace", '""'):  # Like `extern "C" {`, it opens no scope.
                return True
            if before == "=":
                self._code.enter_block(at)
        return self._code.brace(at)

    def _open_body(self, opening: int, body: Body) -> None:
        scope = self._reader.scopes[body.scope]
        scope.generics = self._generics
        is_named_class = scope.kind == CLASS and scope.name
        if is_named_class and self._scope.kind != MODULE:
            self._scope.names.setdefault(scope.name, []).append(Binding(Defined(body.scope), body.name_start, 0))
        self._reader.set_parent(body.scope, self._cursor.scope)
        self._cursor.enter(scope.end, body.scope, in_code=False)
        if is_named_class and self._tokens.is_cpp:
            self._class_head(scope, bisect_left(self._tokens.starts, body.name_start), opening)

    def _class_head(self, scope: Scope, at: int, opening: int) -> None:
        """Read `Owner::Name<Arguments> final : public Base`, from the name up to the brace."""
        tokens = self._tokens
        words = tokens.words
        written, _, at = tokens.name(at)
        if type(written) is Apply:
            scope.extra = Specialization(written.arguments)
            written = written.generic
        scope.subject = written.owner if type(written) is Member else None
        while True:
            if words[at] == "final":
                at += 1
            if at >= opening or words[at] not in ":,":
                return
            at += 1
            while words[at] in _ACCESS:
                at += 1
            base, name, at = tokens.name(at)
            scope.bases.append(base)
            self._code.declared.add(name)
            self._code.refer(Use.BASE, name, base, name)

    # Functions

    def parenthesis(self, at: int) -> None:
        tokens = self._tokens
        words = tokens.words
        name = at - 1
        if words[name] == ")" and words[name - 2] == "(":  # `int (name)(void)`
            name -= 1
        elif words[name] == ">" and tokens.is_cpp:
            name = max(1, tokens.opening_angle(name)) - 1
        start = tokens.starts[name - 1 if words[name - 1] == "~" else name]
        if (
            start in self._outlined
            and tokens.is_name(name)
            and name not in self._code.declared
            and at in tokens.partner
        ):
            self._function(name, at, self._outlined[start])
        elif is_macro(words[name]) or self._is_in_value(name):
            self._code.parenthesis(at)

    def _is_in_value(self, name: int) -> bool:
        """Tell a call from the declaration of a function that the outline lacks, whose name would follow a type."""
        tokens = self._tokens
        follows_type = tokens.words[name - 1] in ("*", "&") or tokens.is_name(name - 1)
        return not follows_type and tokens.starts[name + 2] not in self._outlined

    def _function(self, name: int, opening: int, symbol: int) -> None:
        tokens, cursor = self._tokens, self._cursor
        words = tokens.words
        closing = tokens.partner[opening]
        outer = self._scope
        written, first = self._code.expressions.ending_at(name)
        specifiers = tokens.specifiers(first)
        end = self._reader.ends.get(symbol, 0)
        scope = Scope(FUNCTION, cursor.scope, tokens.starts[opening], end, last_name(written), generics=self._generics)
        scope.subject = written.owner if type(written) is Member else None
        scope.flags = self._flags(specifiers, closing, end)
        if first < self._unnamed_until or ("static" in specifiers and outer.kind != CLASS):
            scope.flags |= STATIC
        scope.returns = self._result(name, closing)
        if words[first - 1] in ";{}" and written == words[name] and is_macro(words[name]) and outer.kind != CLASS:
            # In `TEST(Fixture, name) {`, the body is often that of a method of the first argument.
            self._code.refer(Use.CALL, name, written, name)
            scope.name = ""
            scope.subject = words[opening + 1] if words[opening + 2] == "," else None
        number = self._reader.add(scope, symbol)
        if outer.kind == CLASS and "friend" not in specifiers:
            key = CONSTRUCTOR if scope.name == outer.name else scope.name
            outer.names.setdefault(key, []).append(Binding(Defined(number), scope.start, 0))
        cursor.resume_at = closing + 1
        if tokens.is_cpp or not scope.flags & PROTOTYPE:
            cursor.enter(end, number, in_code=True)
            types = self._code.parameters(opening)
            if tokens.is_cpp:
                self._signature(scope, types, opening)
                self._member_initializers(closing + 1)

    def _flags(self, specifiers: list[str], closing: int, end: int) -> int:
        words = self._tokens.words
        after = words[closing + 1 : closing + 4]
        flags = 0
        if words[bisect_left(self._tokens.starts, end) - 1] != "}" and "default" not in after:
            flags |= PROTOTYPE
        if "explicit" in specifiers:
            flags |= EXPLICIT
        if "virtual" in specifiers or "override" in after:
            flags |= VIRTUAL
        if "." in words[closing - 2 : closing]:
            flags |= VARIADIC
        if after[0] == "const":
            flags |= CONST
        return flags

    def _result(self, name: int, closing: int) -> Expression:
        """Return a value of a function's result type. In C a built-in type leads nowhere, and is left out."""
        tokens, head = self._tokens, self._function_head
        declared = head.type if head and head.name == name else None
        if not tokens.is_cpp and (declared is None or type(declared) is Builtin):
            return None
        arrow = closing + 1
        for word in ("const", "noexcept"):
            if tokens.words[arrow] == word:
                arrow += 1
        if tokens.words[arrow] == "->":
            return InstanceOf(tokens.type(arrow + 1)[0])
        return InstanceOf(declared) if declared else None

    def _signature(self, scope: Scope, types: list[Expression], opening: int) -> None:
        """Record what tells overloads apart."""
        tokens = self._tokens
        words = tokens.words
        skipped = 1 if words[opening + 1] == "this" else 0  # No argument is passed for `this Part& self`.
        scope.parameters = [InstanceOf(each) for each in types[skipped:]]
        written = (words[first:last] for first, last in tokens.parts(opening)[skipped : len(types)])
        scope.required = sum("=" not in parameter and "." not in parameter for parameter in written)
        if "=" in words[opening : tokens.partner[opening]]:
            self._cursor.resume_at = words.index("=", opening)  # A default may be a call.

    def _member_initializers(self, at: int) -> None:
        """Note the brackets of `: Base(1), field(2)`, if that follows a function's parameters."""
        tokens = self._tokens
        words = tokens.words
        while words[at] == "noexcept" or is_macro(words[at]):
            at = tokens.partner.get(at + 1, at) + 1 if words[at + 1] == "(" else at + 1
        for _ in range(_MAX_INITIALIZERS):
            if words[at] not in ":," or not tokens.is_name(at + 1):
                break
            _, _, opening = tokens.name(at + 1)
            self._code.initializers.add(opening)
            at = tokens.partner.get(opening, opening) + 1
