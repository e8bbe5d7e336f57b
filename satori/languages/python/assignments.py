"""Reads the statements and expressions that bind Python's variables and attributes."""

from tree_sitter import Node

from satori.extract.expressions import Either, Element, Expression, First, InstanceOf, Member, Nth
from satori.extract.reader import Reader
from satori.extract.uses import CLASS, FUNCTION, Binding
from satori.languages.python.django.fields import read_relation
from satori.languages.python.expressions import NAMED, Expressions
from satori.languages.python.terms import ATTRIBUTE, Entered
from satori.languages.python.variables import Variables

_PATTERNS = frozenset(("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "as_pattern_target"))
_MAX_CLAUSES = 8  # Their variables are all in sight at once, so each look-up pays for each of them.


class Assignments:
    def __init__(self, reader: Reader, expressions: Expressions, variables: Variables) -> None:
        self.reader = reader
        self.expressions = expressions
        self.variables = variables

    def on_comprehension(self, node: Node) -> None:
        clauses = [clause for clause in node.named_children if clause.type == "for_in_clause"]
        for clause in clauses[:_MAX_CLAUSES]:
            if (right := clause.child_by_field_name("right")) is not None:
                # What a later clause iterates over may name the variables of an earlier one.
                at = node.start_byte - 1 if clause is clauses[0] else right.start_byte
                element = Element(self.expressions.value(right))
                for name, value in _targets(clause.child_by_field_name("left"), element):
                    self.reader.bind(self.reader.text(name), Binding(value, at, node.start_byte, node.end_byte))

    def on_assignment(self, node: Node) -> None:
        parts = node.children
        left, right = parts[0], parts[-1]
        if right.type == "lambda":
            self.reader.definition(right, left)
        value = self.expressions.value(right) if parts[-2].type == "=" else None
        if self.reader.scope.kind == CLASS and type(value) is int and right.type == "call":
            value = read_relation(self.reader, self.expressions, right)
        if parts[1].type == ":" and (annotation := node.child_by_field_name("type")) is not None:
            declared = self.expressions.instance(annotation)
            if b"TypeAlias" in self.reader.source[annotation.start_byte : annotation.end_byte]:
                value = self.expressions.annotation(right)
            else:
                self.variables.declared[self.reader.number, self.reader.text(left)] = declared
                value = First((declared, value)) if value and self.reader.scope.kind != FUNCTION else value
        if left.type == "identifier":
            self.variables.assign(left, value, node.end_byte)
        else:
            self._assign_all(left, value, node.end_byte)
            if len(parts) > 2 and parts[2].type in NAMED:
                self.expressions.on_pass(parts[2])  # As in `button.on_click = handler`.

    def on_type_alias(self, node: Node) -> None:
        name, *_, aliased = node.named_children
        while name.named_child_count:
            name = name.named_children[0]
        self.reader.declare(name, self.expressions.annotation(aliased))

    def on_walrus(self, node: Node) -> None:
        self._assign_all(node.children[0], self.expressions.value(node.children[-1]), node.end_byte)

    def on_for(self, node: Node) -> None:
        if (right := node.child_by_field_name("right")) is not None:
            self._assign_all(node.child_by_field_name("left"), Element(self.expressions.value(right)), right.end_byte)

    def on_as(self, node: Node) -> None:
        source, *_, target = node.children
        outer = node.parent
        if source.type == "case_pattern":
            value = self._matched(source)
        elif outer is not None and outer.type == "except_clause":
            value = self.expressions.any_instance(source)
        else:
            value = Entered(self.expressions.value(source))
        while target.type == "as_pattern_target" and target.named_child_count == 1:
            target = target.named_children[0]
        self._assign_all(target, value, node.end_byte)

    def on_case(self, node: Node) -> None:
        """Narrow the subject by a class pattern, and bind each bare name in a pattern as a new variable."""
        patterns = [part for part in node.named_children if part.type == "case_pattern"]
        statement = node.parent and node.parent.parent
        subjects = statement.children_by_field_name("subject") if statement else []
        for subject, pattern in zip(subjects, patterns, strict=True) if len(subjects) == len(patterns) else ():
            if subject.type == "identifier" and (value := self._matched(pattern)):
                self.reader.bind(
                    self.reader.text(subject), Binding(value, pattern.start_byte, pattern.end_byte, node.end_byte)
                )
        for pattern in patterns:
            parts = pattern.named_children
            if pattern.type in ("dotted_name", "splat_pattern") and len(parts) == 1:
                self.variables.assign(parts[0], None, pattern.end_byte)
            else:
                patterns += parts[1:] if pattern.type == "class_pattern" else parts

    def _matched(self, pattern: Node) -> Expression:
        """Return a value that a pattern matches, if it is made of class patterns."""
        while pattern.type in ("case_pattern", "as_pattern", "keyword_pattern") and pattern.named_child_count:
            pattern = pattern.named_children[-1 if pattern.type == "keyword_pattern" else 0]
        options = pattern.named_children if pattern.type == "union_pattern" else [pattern]
        if not options or any(option.type != "class_pattern" for option in options):
            return None
        return InstanceOf(Either(tuple(self.expressions.annotation(option.children[0]) for option in options)))

    def _assign_all(self, target: Node | None, value: Expression, start: int) -> None:
        for name, part in _targets(target, value):
            if name.type == "identifier":
                self.variables.assign(name, part, start)
            elif name.type == "attribute" and type(member := self.expressions.value(name)) is Member:
                own_name, holder = self.variables.receivers.get(self.reader.number, ("", 0))
                if member.owner == own_name:
                    declared = self.variables.declared.get((self.reader.number, self.reader.text(name)))
                    held = Binding(First((declared, part)) if declared else part, start - 1, 0)
                    self._bind_attribute(member.name, held, holder)
                self.expressions.write(member, part, name.end_byte, is_bound=member.owner == own_name)

    def _bind_attribute(self, name: str, binding: Binding, holder: int) -> None:
        binding.scope = self.reader.number
        self.reader.scopes[holder].names.setdefault(ATTRIBUTE + name, []).append(binding)
        self.reader.note_aliases(name, binding, holder)


def _targets(target: Node | None, value: Expression) -> list[tuple[Node, Expression]]:
    """Pair each name or attribute in a pattern with its part of the value."""
    if target is None or target.type not in _PATTERNS:
        return [(target, value)] if target else []
    parts = enumerate(target.named_children)
    return [found for at, part in parts for found in _targets(part, Nth(value, at))]
