# mypy: ignore-errors
"""Rust's calls and local variables."""

from itertools import takewhile
from operator import itemgetter

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.languages.rust.items import Items
from satori.languages.rust.macros import anchors_in_macros
from satori.languages.rust.terms import ARRAY, CLOSURE, FIELD, MACRO, RECEIVER
from satori.languages.rust.types import last_word, parts_of
from satori.legacy.reader import Anchor
from satori.legacy.uses import (
    AWAIT,
    CALLBACK_PARAMETER,
    ELEMENT,
    END,
    FIRST,
    FOREIGN,
    FUNCTION,
    INSTANCE,
    MEMBER,
    SELF_TYPE,
    Expression,
    Use,
    Uses,
    last_name,
)

_DEFAULT = (MEMBER, "Default", "default")
_MAX_ARGUMENTS = 4  # Those that are kept, to infer type parameters from.


class RustReader(Items):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._handed_to: dict[int, tuple[int, int]] = {}  # By a closure's start: its call's end, and its position.
        self._expected: dict[int, Expression] = {}  # By an expression's start: a value of the type that it must have.
        self._patterns = range(0)  # The arguments of `matches!`, where `A(b)` constructs nothing.

    def read(self, anchors: list[Anchor], has_errors: bool) -> Uses:
        return super().read(sorted([*anchors, *anchors_in_macros(anchors, self.source)], key=itemgetter(0)), True)

    def on_block(self, node: Node) -> None:
        if node.type != "block" or self.scope.kind == FUNCTION:  # The blocks of `cfg_if!` hide nothing.
            super().on_block(node)

    def on_call(self, node: Node) -> None:
        callee, given = node.children[0], parts_of(node.children[-1])
        word = last_word(callee)
        if node.start_byte in self._patterns and self.text(word)[:1].isupper():
            return
        for position, argument in enumerate(given):
            if argument.type == "closure_expression":
                self._handed_to[argument.start_byte] = node.end_byte, position
            elif not node.has_error:
                self.pass_on(argument)
        arguments = [self.value(argument) for argument in given[:_MAX_ARGUMENTS]]
        expression = self._callee(callee)
        if expression == _DEFAULT and (expected := self._expected.get(node.start_byte)):
            expression = MEMBER, expected, "default"
        self.refer(Use.CALL, word, expression, node.end_byte, arguments, self._key(expression))

    def _callee(self, node: Node) -> Expression:
        if node.type == "generic_function":
            return self.applied(self._callee(node.children[0]), node.children[-1])
        if node.type == "field_expression":
            return MEMBER, (RECEIVER, self.value(node.children[0])), self.text(node.children[-1])
        return self.value(node)

    def _key(self, expression: Expression) -> str:
        """`Self(..)` is found under the name of its type."""
        if expression != (SELF_TYPE,):
            return ""
        scope = self.scope
        while scope.subject is None and scope.parent >= 0:
            scope = self.scopes[scope.parent]
        return last_name(scope.subject)

    def on_literal(self, node: Node) -> None:
        path, *_, fields = node.children
        if node.start_byte in self._patterns:
            return
        word, expression = last_word(path), self.type(path)
        self.refer(Use.NEW, word, expression, node.end_byte, key=self._key(expression))
        for field in fields.named_children:
            if field.type == "base_field_initializer":
                self._expected[field.children[-1].start_byte] = expression
            elif field.type == "field_initializer" and (name := field.child_by_field_name("field")):
                self._expected[field.children[-1].start_byte] = FIELD, (INSTANCE, expression), self.text(name)
                self.pass_on(field.children[-1])

    def on_macro(self, node: Node) -> None:
        path = node.children[0]
        name = self.text(word := last_word(path))
        if name.endswith("matches"):
            self._patterns = range(node.start_byte, node.end_byte)
        if self.scope.kind != FUNCTION:
            self.note_condition(node.children[-1], name)
        first = self._first_argument(node.children[-1])
        self.refer(Use.CALL, word, (MEMBER, (MACRO, self.type(path)), name), node.end_byte, [first])

    def _first_argument(self, tokens: Node) -> Expression:
        """What `vec!` and `ready!` make their value of, if it is a name, a call or an awaited call."""
        words = list(takewhile(lambda token: token.type not in ",;", tokens.children[1:-1]))
        if len(words) == 1 and words[0].type == "identifier":
            return self.text(words[0])
        if len(words) > 2 and words[-1].type == "await" and words[-3].type == "token_tree":
            return AWAIT, words[-3].end_byte
        return words[-1].end_byte if words and words[-1].type == "token_tree" else None

    def on_closure(self, node: Node) -> None:
        parameters, body = node.child_by_field_name("parameters"), node.children[-1]
        scope = self.open(node, FUNCTION)
        scope.flags, scope.returns = CLOSURE, self.instance(node.child_by_field_name("return_type"))
        scope.results.append((body.start_byte, self.value(body)))
        call, start = self._handed_to.get(node.start_byte), body.start_byte
        written = (
            [part for part in parameters.children if part.type not in "|," and not part.is_extra] if parameters else []
        )
        for position, parameter in enumerate(written):
            value = self.instance(parameter.child_by_field_name("type")) if parameter.type == "parameter" else None
            pattern = parameter.child_by_field_name("pattern") if parameter.type == "parameter" else parameter
            self.bind_pattern(pattern, value or (call and (CALLBACK_PARAMETER, *call, position)), start - 1, start, END)

    def on_let(self, node: Node) -> None:
        declared, written = self.instance(node.child_by_field_name("type")), node.child_by_field_name("value")
        value = self.value(written)
        if written is not None and declared:
            self._expected[written.start_byte] = declared
            self.pass_on(written)
        if declared and value and _has_hole(declared):
            declared = FIRST, value, declared
        value = declared or value
        self.bind_pattern(node.child_by_field_name("pattern"), value, node.end_byte - 1, node.end_byte, self.block_end)

    def on_condition(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        if condition is not None and body is not None:
            self._bind_conditions(condition, body.end_byte)

    def _bind_conditions(self, condition: Node, end: int) -> None:
        for part in condition.named_children if condition.type == "let_chain" else (condition,):
            if part.type == "let_condition":
                value = self.value(part.child_by_field_name("value"))
                self.bind_pattern(part.child_by_field_name("pattern"), value, part.end_byte - 1, part.end_byte, end)

    def on_for(self, node: Node) -> None:
        if (source := node.child_by_field_name("value")) is not None:
            element, start = (ELEMENT, self.value(source)), source.end_byte
            self.bind_pattern(node.child_by_field_name("pattern"), element, start - 1, start, node.end_byte)

    def on_match(self, node: Node) -> None:
        value, arms = self.value(node.child_by_field_name("value")), node.children[-1]
        for arm in arms.named_children:
            if arm.type == "match_arm" and (pattern := arm.child_by_field_name("pattern")) and pattern.child_count:
                self.bind_pattern(pattern.children[0], value, arms.start_byte, pattern.start_byte, arm.end_byte)
                if (guard := pattern.child_by_field_name("condition")) is not None:
                    self._bind_conditions(guard, arm.end_byte)


def _has_hole(written: Expression) -> bool:
    """As `Vec<_>` has."""
    if not isinstance(written, tuple):
        return written is None
    is_array = written[:2] == (FOREIGN, ARRAY)  # Its length need not be known.
    return any(map(_has_hole, written[:3] if is_array else written))
