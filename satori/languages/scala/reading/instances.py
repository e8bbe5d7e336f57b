"""Reads what constructs or inherits: `new`, `extends` and annotations."""

from typing import NamedTuple

from tree_sitter import Node

from satori.extract.expressions import SELF, Apply, Expression, InstanceOf, Member
from satori.extract.uses import CLASS, Use
from satori.languages.scala.reading.lambdas import read_arguments
from satori.languages.scala.reading.types import name_in, path_of, type_arguments, type_of
from satori.languages.scala.reading.walker import Walker, parts_of


class Base(NamedTuple):
    name: Node
    written: Expression
    lists: list[Node]  # Of arguments.


def bases_in(walker: Walker, parts: list[Node]) -> list[Base]:
    """Return the types among the parts of `new` or `extends`, each with the arguments that follow it."""
    found: list[Base] = []
    for part in parts:
        if part.type == "arguments":
            found[-1].lists.append(part)
        elif part.type == "compound_type":
            found += bases_in(walker, parts_of(part))
        elif part.type in ("structural_type", "refinement"):  # Early definitions.
            walker.statements(parts_of(part))
        elif part.type != "template_body":
            found.append(Base(name_in(part), type_of(walker, part), []))
    return found


def construct(walker: Walker, base: Base) -> int:
    """Record the call of a constructor, and return its result."""
    end = (base.lists[0] if base.lists else base.name).end_byte
    arguments = [read_arguments(walker, listed, end if listed is base.lists[0] else 0) for listed in base.lists]
    walker.refer(Use.NEW, base.name, base.written, end, arguments[0] if arguments else [])
    return end


def read_annotation(walker: Walker, node: Node, expected: Expression) -> Expression:
    for base in bases_in(walker, parts_of(node)):
        construct(walker, base)
    return None


def read_instance(walker: Walker, node: Node, expected: Expression) -> Expression:
    parts = parts_of(node)
    body = parts[-1] if parts[-1].type == "template_body" else None
    bases = bases_in(walker, parts)
    if not bases and isinstance(expected, InstanceOf):  # In Scala 3, `new:` extends the type that is expected.
        bases = [Base(node.children[0], expected.type, [])]
    return _instance(walker, node, bases, body)


def _instance(walker: Walker, node: Node, bases: list[Base], body: Node | None) -> Expression:
    made = [construct(walker, base) for base in bases if base.lists or base is bases[0]]
    if body is None and len(bases) == 1:
        return made[0]
    with walker.within(node, CLASS, start=node.end_byte - 1 if body is None else body.start_byte):
        for base in bases:
            walker.inherit(base.name, base.written)
        read_members(walker, body)
    return InstanceOf(walker.definition(node))


def read_members(walker: Walker, body: Node | None) -> None:
    """Read a class's body. The grammar may take `self =>` for a lambda, whose own body then holds the members."""
    parts = parts_of(body)
    if parts and parts[0].type == "lambda_expression" and parts[0].children[0].type == "identifier":
        name, *rest = parts_of(parts[0])
        walker.variable(name, SELF).end = walker.scope.end
        parts[:1] = [each for part in rest for each in (parts_of(part) if part.type == "indented_block" else [part])]
    walker.statements(parts)


def read_mixed_instance(walker: Walker, node: Node) -> Expression:
    """Read `new A(x) with B { ... }` and `new A(x)(y) { ... }`, which the grammar takes for operators and calls.

    Return None if the node is neither.
    """
    operands = []
    first = node
    while first.type == "infix_expression":
        operands.append(first.children[-1])
        first = first.children[0]
    operands.append(first)
    while first.type == "call_expression":
        first = first.children[0]
    last = operands[0]
    body = last.children[-1] if last.type == "call_expression" and last.children[-1].type == "block" else None
    if first.type != "instance_expression" or (body is None and len(operands) == 1):
        return None
    if body is not None:
        operands[0] = last.children[0]
    return _instance(walker, node, [base for each in reversed(operands) for base in _misread(walker, each)], body)


def _misread(walker: Walker, node: Node) -> list[Base]:
    """Return the bases that an expression spells."""
    first, last = (node.children[0], node.children[-1]) if node.children else (node, node)
    match node.type:
        case "instance_expression":
            return bases_in(walker, parts_of(node))
        case "call_expression":
            found = _misread(walker, first)
            for base in found[-1:]:
                base.lists.append(last)
            return found
        case "generic_function":
            arguments = type_arguments(walker, last)
            return [base._replace(written=Apply(base.written, arguments)) for base in _misread(walker, first)]
        case "field_expression" if all(part.isidentifier() for part in walker.text(node).split(".")):
            owners = [base.written for base in _misread(walker, first)] if first.children else [path_of(walker, first)]
            return [Base(last, Member(owner, walker.text(last)), []) for owner in owners]
        case "identifier":
            return [Base(node, walker.text(node), [])]
    walker.operand(node)
    return []
