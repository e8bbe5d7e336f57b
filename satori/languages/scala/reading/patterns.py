"""Reads patterns, and the expressions that match values against them: `match`, `try` and `for`."""

from collections.abc import Iterator

from tree_sitter import Node

from satori.extract.expressions import Builtin, Element, Expression, Member, Nth
from satori.extract.uses import Use
from satori.languages.scala.reading.types import name_in, path_of, typed
from satori.languages.scala.reading.walker import UNIT, Walker, parts_of
from satori.languages.scala.terms import Applied, Branches, Extracted, Yielded

_MAX_BRANCHES = 24  # Only so many distinct results of a `match` decide its type.


def variables(walker: Walker, pattern: Node, value: Expression) -> Iterator[tuple[Node, Expression]]:
    """Record the extractors of a pattern, and yield each of its variables with its value."""
    parts = parts_of(pattern)
    match pattern.type:
        case "identifier":
            first = walker.source[pattern.start_byte : pattern.end_byte].decode(errors="replace")[:1]
            if first.islower() or first == "_":
                yield pattern, value
        case "typed_pattern":
            yield from variables(walker, parts[0], typed(walker, parts[-1]))
        case "tuple_pattern" | "named_tuple_pattern":
            for position, part in enumerate(parts):
                if part.type == "named_pattern":
                    yield from variables(walker, part.children[-1], Member(value, walker.text(part.children[0])))
                else:
                    yield from variables(walker, part, Nth(value, position) if len(parts) > 1 else value)
        case "capture_pattern":
            yield parts[0], _matched(walker, parts[-1], value)
            yield from variables(walker, parts[-1], value)
        case "case_class_pattern":
            yield from _extract(walker, parts[0], parts[1:], value)
        case "infix_pattern":
            yield from _infix(walker, pattern, value)
        case "repeat_pattern":
            yield from variables(walker, parts[0], Builtin("Seq", (value,)))
        case "alternative_pattern" | "interpolated_string_expression" | "interpolated_string" | "interpolation":
            for part in parts[pattern.type == "interpolated_string_expression" :]:
                yield from variables(walker, part, None)


def _matched(walker: Walker, pattern: Node, value: Expression) -> Expression:
    """Return what is known of a value once it has matched a pattern."""
    parts = parts_of(pattern)
    match pattern.type:
        case "case_class_pattern":
            return Extracted(parts[0].end_byte, -1, 0)
        case "typed_pattern":
            return typed(walker, parts[-1])
        case "tuple_pattern" if len(parts) == 1:
            return _matched(walker, parts[0], value)
        case "repeat_pattern":
            return Builtin("Seq", (value,))
    return value


def _infix(walker: Walker, pattern: Node, value: Expression) -> Iterator[tuple[Node, Expression]]:
    """Read `a op b`. The grammar nests `a :: b :: c` to the left, and so it is turned around."""
    left, operator, right = parts_of(pattern)
    if not walker.text(operator).endswith(":"):
        yield from _extract(walker, operator, [left, right], value)
        return
    links = [(left, operator)]
    while links[-1][0].type == "infix_pattern":
        before, earlier, own = parts_of(links[-1][0])
        links[-1:] = (own, links[-1][1]), (before, earlier)
    for head, operator in reversed(links):
        yield from _extract(walker, operator, [head, None], value)
        value = Extracted(operator.end_byte, 1, 2)
    yield from variables(walker, right, value)


def _extract(
    walker: Walker, written: Node, parts: list[Node] | list[Node | None], value: Expression
) -> Iterator[tuple[Node, Expression]]:
    name = name_in(written)
    key = walker.text(name)
    extractor = path_of(walker, name) if name == written else Member(path_of(walker, written.children[0]), key)
    is_local = not isinstance(extractor, str | Member)
    call = written.end_byte
    walker.refer(Use.CALL, name, Member(Applied(extractor), "unapply"), call, [value], "unapply" if is_local else key)
    for position, part in enumerate(parts):
        if part is not None and part.type == "named_pattern":
            field = Member(Extracted(call, -1, 0), walker.text(part.children[0]))
            yield from variables(walker, part.children[-1], field)
        elif part is not None:
            yield from variables(walker, part, Extracted(call, position, len(parts)))


def branches(options: list[Expression]) -> Expression:
    distinct = tuple(dict.fromkeys(options))
    return distinct[0] if len(distinct) == 1 else Branches(distinct) if len(distinct) <= _MAX_BRANCHES else None


def read_cases(walker: Walker, cases: Node | None, value: Expression, expected: Expression = None) -> Expression:
    """Read the clauses that a value is matched against, and return their result."""
    return branches([_read_case(walker, clause, value, expected) for clause in parts_of(cases)])


def _read_case(walker: Walker, clause: Node, value: Expression, expected: Expression) -> Expression:
    pattern = clause.child_by_field_name("pattern")
    if pattern is None:
        return walker.statements([clause])
    with walker.block(clause):
        for name, own in list(variables(walker, pattern, value)):
            walker.variable(name, own)
        rest = [part for part in parts_of(clause) if part != pattern]
        last = walker.statements(rest, expected)
    return UNIT if rest and rest[-1].type == "guard" else last


def read_match(walker: Walker, node: Node, expected: Expression) -> Expression:
    value = walker.operand(node.child_by_field_name("value"))
    return read_cases(walker, node.child_by_field_name("body"), value, expected)


def read_try(walker: Walker, node: Node, expected: Expression) -> Expression:
    body, *clauses = parts_of(node)
    results = [walker.value(body, expected)]
    thrown = Builtin("Throwable")
    for clause in clauses:
        inner = parts_of(clause)
        if clause.child_by_field_name("pattern") is not None:
            results.append(_read_case(walker, clause, thrown, expected))
        elif clause.type == "catch_clause" and inner and inner[0].type in ("case_block", "indented_cases"):
            results.append(read_cases(walker, inner[0], thrown, expected))
        else:
            walker.statements(inner)
    return branches(results)


def read_for(walker: Walker, node: Node, expected: Expression) -> Expression:
    drawn: list[Expression] = []
    listed = next(part for part in parts_of(node) if part.type == "enumerators")
    with walker.block(node):
        for enumerator in parts_of(listed):
            parts = parts_of(enumerator)
            if len(parts) < 2 or parts[0].type == "guard":
                walker.statements(parts)
                continue
            value = walker.value(parts[1])
            if any(token.type == "<-" for token in enumerator.children):
                drawn.append(value)
                value = Element(value)
            for name, own in list(variables(walker, parts[0], value)):
                walker.variable(name, own, parts[1].end_byte)
            walker.statements(parts[2:])
        body = walker.value(node.child_by_field_name("body"))
    is_yielded = drawn and any(token.type == "yield" for token in node.children)
    return Yielded(drawn[0], body) if is_yielded else UNIT
