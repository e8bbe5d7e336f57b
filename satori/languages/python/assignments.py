"""The statements and expressions that bind Python's variables and attributes."""

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.extract.uses import EITHER, ELEMENT, FIRST, FUNCTION, INSTANCE, NTH, Binding, Expression
from satori.languages.python.expressions import ENTERED
from satori.languages.python.imports import Imports

_PATTERNS = frozenset(("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "as_pattern_target"))
_MAX_CLAUSES = 8  # Their variables are all in sight at once, so each look-up pays for each of them.


class Assignments(Imports):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.receivers: dict[int, tuple[str, int]] = {}  # By scope: the name of `self`, and its class's scope.

    def on_comprehension(self, node: Node) -> None:
        clauses = [clause for clause in node.named_children if clause.type == "for_in_clause"]
        for clause in clauses[:_MAX_CLAUSES]:
            if (right := clause.child_by_field_name("right")) is not None:
                # What a later clause iterates over may name the variables of an earlier one.
                at = node.start_byte - 1 if clause is clauses[0] else right.start_byte
                for name, value in self._targets(clause.child_by_field_name("left"), (ELEMENT, self.value(right))):
                    self.bind(self.text(name), Binding(value, at, node.start_byte, node.end_byte))

    def on_assignment(self, node: Node) -> None:
        parts = node.children
        left, right = parts[0], parts[-1]
        if right.type == "lambda":
            self.definition(right, left)
        value = self.value(right) if parts[-2].type == "=" else None
        if parts[1].type == ":" and (annotation := node.child_by_field_name("type")) is not None:
            declared = self.instance(annotation)
            if b"TypeAlias" in self.source[annotation.start_byte : annotation.end_byte]:
                value = self.type(right)
            else:
                self.declared[self.number, self.text(left)] = declared
                value = (FIRST, declared, value) if value and self.scope.kind != FUNCTION else value
        if left.type == "identifier":
            self.assign(left, value, node.end_byte)
        else:
            self._assign_all(left, value, node.end_byte)

    def on_type_alias(self, node: Node) -> None:
        name, *_, aliased = node.named_children
        while name.named_child_count:
            name = name.named_children[0]
        self.declare(name, self.type(aliased))

    def on_walrus(self, node: Node) -> None:
        self._assign_all(node.children[0], self.value(node.children[-1]), node.end_byte)

    def on_for(self, node: Node) -> None:
        if (right := node.child_by_field_name("right")) is not None:
            self._assign_all(node.child_by_field_name("left"), (ELEMENT, self.value(right)), right.end_byte)

    def on_as(self, node: Node) -> None:
        source, target, outer = node.children[0], node.children[-1], node.parent
        if source.type == "case_pattern":
            value = self._matched(source)
        elif outer is not None and outer.type == "except_clause":
            value = self.any_instance(source)
        else:
            value = ENTERED, self.value(source)
        while target.type == "as_pattern_target" and target.named_child_count == 1:
            target = target.named_children[0]
        self._assign_all(target, value, node.end_byte)

    def on_case(self, node: Node) -> None:
        """A class pattern narrows the subject, and a bare name in a pattern is a new variable."""
        patterns = [part for part in node.named_children if part.type == "case_pattern"]
        statement = node.parent and node.parent.parent
        subjects = statement.children_by_field_name("subject") if statement else []
        for subject, pattern in zip(subjects, patterns, strict=True) if len(subjects) == len(patterns) else ():
            if subject.type == "identifier" and (value := self._matched(pattern)):
                self.bind(self.text(subject), Binding(value, pattern.start_byte, pattern.end_byte, node.end_byte))
        for pattern in patterns:
            parts = pattern.named_children
            if pattern.type in ("dotted_name", "splat_pattern") and len(parts) == 1:
                self.assign(parts[0], None, pattern.end_byte)
            else:
                patterns += parts[1:] if pattern.type == "class_pattern" else parts

    def _matched(self, pattern: Node) -> Expression:
        """A value that it matches, if it is made of class patterns."""
        while pattern.type in ("case_pattern", "as_pattern", "keyword_pattern") and pattern.named_child_count:
            pattern = pattern.named_children[-1 if pattern.type == "keyword_pattern" else 0]
        options = pattern.named_children if pattern.type == "union_pattern" else [pattern]
        if not options or any(option.type != "class_pattern" for option in options):
            return None
        return INSTANCE, (EITHER, *(self.type(option.children[0]) for option in options))

    def _assign_all(self, target: Node | None, value: Expression, start: int) -> None:
        for name, part in self._targets(target, value):
            if name.type == "identifier":
                self.assign(name, part, start)
            elif name.type == "attribute" and (receiver := self.receivers.get(self.number)):
                owner, *_, field = name.children
                if self.text(owner) == receiver[0]:
                    declared = self.declared.get((self.number, self.text(name)))
                    held = Binding((FIRST, declared, part) if declared else part, start - 1, 0)
                    self._bind_attribute(self.text(field), held, receiver[1])

    def _bind_attribute(self, name: str, binding: Binding, holder: int) -> None:
        """Under a name that no identifier has, since the class's body does not see it."""
        binding.scope = self.number
        self.scopes[holder].names.setdefault(f".{name}", []).append(binding)
        self.note_aliases(name, binding, holder)

    def _targets(self, target: Node | None, value: Expression) -> list[tuple[Node, Expression]]:
        if target is None or target.type not in _PATTERNS:
            return [(target, value)] if target else []
        parts = enumerate(target.named_children)
        return [found for at, part in parts for found in self._targets(part, (NTH, value, at))]
