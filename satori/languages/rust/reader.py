"""Rust's reader, and its part that reads calls, struct literals and macro invocations."""

from collections.abc import Sequence
from itertools import takewhile
from operator import itemgetter

from tree_sitter import Node

from satori.extract.expressions import SELF_TYPE, Await, Expression, InstanceOf, Member, last_name
from satori.extract.reader import Anchor, Reader
from satori.extract.uses import FUNCTION, Use, Uses
from satori.languages.rust.expressions import Expressions
from satori.languages.rust.items import Items
from satori.languages.rust.macros import anchors_in_macros
from satori.languages.rust.modules import Modules
from satori.languages.rust.terms import Field, Macro, Receiver
from satori.languages.rust.types import Types, last_word, parts_of
from satori.languages.rust.variables import Variables

_DEFAULT = Member("Default", "default")
_MAX_ARGUMENTS = 4  # So many are recorded, to infer type parameters from.


class RustReader(Reader):
    def parts(self) -> Sequence[object]:
        types = Types(self)
        expressions = Expressions(self, types)
        variables = Variables(self, types, expressions)
        modules = Modules(self, types)
        items = Items(self, types, expressions, variables)
        return Invocations(self, types, expressions, variables, modules), items, variables, modules

    def read(self, anchors: list[Anchor], has_errors: bool) -> Uses:
        """Read the file together with the insides of its macros, which may not parse even if the file does."""
        anchors = sorted([*anchors, *anchors_in_macros(anchors, self.source)], key=itemgetter(0))
        return super().read(anchors, has_errors=True)

    def text(self, node: Node) -> str:
        return super().text(node).removeprefix("r#")

    def on_block(self, node: Node) -> None:
        if node.type != "block" or self.scope.kind == FUNCTION:  # The blocks of `cfg_if!` hide nothing.
            super().on_block(node)


class Invocations:
    def __init__(
        self, reader: Reader, types: Types, expressions: Expressions, variables: Variables, modules: Modules
    ) -> None:
        self.reader = reader
        self.types = types
        self.expressions = expressions
        self.variables = variables
        self.modules = modules
        self._patterns = range(0)  # The arguments of the last `matches!`, where `A(b)` constructs nothing.

    def on_call(self, node: Node) -> None:
        callee = node.children[0]
        word = last_word(callee)
        if node.start_byte in self._patterns and self.reader.text(word)[:1].isupper():
            return
        given = parts_of(node.children[-1])
        for position, argument in enumerate(given):
            if argument.type == "closure_expression":
                self.variables.callbacks[argument.start_byte] = node.end_byte, position
            elif not node.has_error:
                self.expressions.pass_on(argument)
        arguments = [self.expressions.read(argument) for argument in given[:_MAX_ARGUMENTS]]
        expression = self._callee(callee)
        if expression == _DEFAULT and (expected := self.expressions.expected.get(node.start_byte)):
            expression = Member(expected, "default")
        self.reader.refer(Use.CALL, word, expression, node.end_byte, arguments, self._key(expression))

    def on_assigned(self, node: Node) -> None:
        self.expressions.pass_on(node)

    def _callee(self, node: Node) -> Expression:
        if node.type == "generic_function":
            return self.types.applied(self._callee(node.children[0]), node.children[-1])
        if node.type == "field_expression":
            return Member(Receiver(self.expressions.read(node.children[0])), self.reader.text(node.children[-1]))
        return self.expressions.read(node)

    def _key(self, expression: Expression) -> str:
        """Return the name of the type if the callee is `Self`. Any other callee is found under its own name."""
        if expression is not SELF_TYPE:
            return ""
        scope = self.reader.scope
        while scope.subject is None and scope.parent >= 0:
            scope = self.reader.scopes[scope.parent]
        return last_name(scope.subject)

    def on_literal(self, node: Node) -> None:
        path, *_, fields = node.children
        if node.start_byte in self._patterns:
            return
        made = self.types.read(path)
        self.reader.refer(Use.NEW, last_word(path), made, node.end_byte, key=self._key(made))
        expected = self.expressions.expected
        for field in fields.named_children:
            if field.type == "base_field_initializer":
                expected[field.children[-1].start_byte] = made
            elif field.type == "field_initializer" and (name := field.child_by_field_name("field")):
                value = field.children[-1]
                expected[value.start_byte] = Field(InstanceOf(made), self.reader.text(name))
                self.expressions.pass_on(value)

    def on_macro(self, node: Node) -> None:
        path = node.children[0]
        tokens = node.children[-1]
        word = last_word(path)
        name = self.reader.text(word)
        if name.endswith("matches"):
            self._patterns = range(node.start_byte, node.end_byte)
        if self.reader.scope.kind != FUNCTION:
            self.modules.note_conditional(tokens, name)
        macro = Member(Macro(self.types.read(path)), name)
        self.reader.refer(Use.CALL, word, macro, node.end_byte, [self._first_argument(tokens)])

    def _first_argument(self, tokens: Node) -> Expression:
        """Read what `vec!` and `ready!` make their value of, if it is a name, a call or an awaited call."""
        words = list(takewhile(lambda token: token.type not in (",", ";"), tokens.children[1:-1]))
        if len(words) == 1 and words[0].type == "identifier":
            return self.reader.text(words[0])
        if len(words) > 2 and words[-1].type == "await" and words[-3].type == "token_tree":
            return Await(words[-3].end_byte)
        return words[-1].end_byte if words and words[-1].type == "token_tree" else None
