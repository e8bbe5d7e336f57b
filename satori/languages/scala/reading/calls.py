"""Reads what may be a call: a name, a selection, a list of arguments, an operator or an assignment.

A site's `arguments` are None if no list follows its name. A later list is a site of its own, which calls `apply`.
"""

from tree_sitter import Node

from satori.extract.expressions import (
    FUNCTION_TYPE,
    SELF,
    SUPER,
    Apply,
    Builtin,
    Expression,
    Member,
    NamedArgument,
    last_name,
)
from satori.extract.uses import Use
from satori.languages.scala.reading.instances import read_mixed_instance
from satori.languages.scala.reading.lambdas import read_arguments
from satori.languages.scala.reading.types import type_arguments, typed
from satori.languages.scala.reading.walker import UNIT, Walker, parts_of
from satori.languages.scala.terms import SPREAD, Applied, Expected, Qualified

BOOLEAN = Builtin("Boolean")

_NAMES = ("identifier", "operator_identifier")
_UNIVERSAL = ("==", "!=", "eq", "ne")
_LEVELS = ("|", "^", "&", "=!", "<>", ":", "+-", "*/%")  # By an operator's first character, the loosest first.


def read_name(walker: Walker, node: Node, expected: Expression) -> Expression:
    name = walker.text(node)
    if name in ("this", "super"):
        return SELF if name == "this" else SUPER
    return walker.local(name, node.start_byte) or _refer(walker, node, name)


def read_selection(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read `a.b` or `a.b[T]` where no arguments follow."""
    name, callee = _callee(walker, node)
    return callee if name is None else _refer(walker, name, callee)


def _refer(
    walker: Walker, name: Node, callee: Expression, end: int = 0, arguments: list[Expression] | None = None
) -> int:
    end = end or name.end_byte
    walker.refer(Use.CALL, name, callee, end, arguments, _key_of_apply(walker, name))
    return end


def _key_of_apply(walker: Walker, name: Node) -> str:
    """Return `A` for `A.apply`, which may construct a case class. Return nothing for any other name."""
    selection = name.parent if walker.text(name) == "apply" else None
    if selection is None or selection.type != "field_expression":
        return ""
    owner = selection.children[0]
    last = walker.text(owner.children[-1] if owner.type == "field_expression" else owner)
    return last if last.isidentifier() and last[0].isupper() and not walker.local(last, owner.start_byte) else ""


def _callee(walker: Walker, node: Node) -> tuple[Node | None, Expression]:
    """Return the name of what is called, with its expression. If it is a value that no member names, return that."""
    kind = node.type
    if kind in _NAMES:
        name = walker.text(node)
        if name in ("this", "super") or walker.local(name, node.start_byte):
            return None, read_name(walker, node, None)
        return node, name
    if kind == "field_expression":
        owner, field = node.children[0], node.children[-1]
        name = walker.text(field)
        if name in ("this", "super"):
            return None, Qualified(walker.text(owner), name == "super")
        return field, Member(walker.operand(owner), name)
    if kind == "generic_function":
        listed = node.children[-1]
        named, callee = _callee(walker, node.children[0])
        if callee == SUPER or isinstance(callee, Qualified):
            return None, Qualified(getattr(callee, "outer", ""), True, walker.text(listed).strip("[ ]"))
        if last_name(callee) == "asInstanceOf":
            return None, typed(walker, parts_of(listed)[0])
        return named, callee if named is None else Apply(callee, type_arguments(walker, listed))
    return None, walker.operand(node)


def read_call(walker: Walker, node: Node, expected: Expression) -> Expression:
    function, listed = node.children[0], node.children[-1]
    if function.type == "call_expression" and (made := read_mixed_instance(walker, node)):
        return made
    if listed.child_count > 1 and listed.children[1].type == "using":
        found = walker.operand(function)
        read_arguments(walker, listed, 0)
        return found
    name, callee = _callee(walker, function)
    # What follows a colon has no closing bracket, so a call within it may end at the same place.
    end = listed.start_byte + 1 if listed.type == "colon_argument" else node.end_byte
    arguments = read_arguments(walker, listed, end)
    if callee == SELF and (holder := _constructed(walker)):
        walker.refer(Use.NEW, function, holder, end, arguments)
    elif name is None:
        at = function if function.type in _NAMES else listed
        walker.refer(Use.CALL, at, Member(Applied(callee), "apply"), end, arguments)
    else:
        _refer(walker, name, callee, end, arguments)
    return end


def _constructed(walker: Walker) -> str:
    """Return the class's name, if the open scope is one of its constructors."""
    return walker.scopes[walker.scope.parent].name if walker.scope.name == "this" else ""


def _is_cut_off(walker: Walker, first: Node, whole: Node) -> bool:
    """Note as unread a line that starts with an operator, and that could not be joined to the line above."""
    if first.type != "operator_identifier" or walker.text(first) == "???":
        return False
    line_start = walker.source.rfind(b"\n", 0, first.start_byte) + 1
    if walker.source[line_start : first.start_byte].strip():
        return False
    walker.unread.append((whole.start_byte, whole.end_byte))
    return True


def read_postfix(walker: Walker, node: Node, expected: Expression) -> Expression:
    owner, name = node.children[0], node.children[-1]
    if _is_cut_off(walker, owner, node):
        return None
    operator = walker.text(name)
    if operator == "*":
        walker.operand(owner)
        return Builtin(SPREAD)
    if operator != "_":
        return _refer(walker, name, Member(walker.operand(owner), operator))
    named, callee = _callee(walker, owner)
    if named is not None:
        walker.refer(Use.PASS, named, callee, key=_key_of_apply(walker, named))
    return Builtin(FUNCTION_TYPE)


def read_prefix(walker: Walker, node: Node, expected: Expression) -> Expression:
    operator = node.children[0]
    callee = Member(walker.operand(node.children[-1]), f"unary_{walker.text(operator)}")
    return _refer(walker, operator, callee)


def read_assignment(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read `a.b = c`, which may call the setter `b_=`, and `a(b) = c`, which calls `update`."""
    target, given = node.children[0], node.children[-1]
    if target.type == "call_expression":
        listed = target.children[-1]
        owner = walker.operand(target.children[0])
        arguments = [*read_arguments(walker, listed, listed.end_byte), walker.value(given)]
        walker.refer(Use.CALL, listed, Member(Applied(owner), "update"), listed.end_byte, arguments)
        return UNIT
    name, variable = _callee(walker, target)
    value = walker.value(given, variable)
    if name is not None:
        setter = f"{walker.text(name)}_="
        _refer(walker, name, Member(variable.owner, setter) if isinstance(variable, Member) else setter, 0, [value])
    return UNIT


def read_infix(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read a chain of operators by their precedence. The grammar knows none, and nests them all to the left."""
    links: list[tuple[Node, Node]] = []
    first = node
    made: Expression = None
    while first.type == "infix_expression":
        parts = parts_of(first)
        if walker.text(parts[1]) == "with" and (made := read_mixed_instance(walker, first)):
            break
        links.append((first.child_by_field_name("operator") or parts[1], parts[-1]))
        first = parts[0]
    if _is_cut_off(walker, first, node):
        return None
    links.reverse()
    names = [walker.text(operator) for operator, _ in links]
    operands: list[list[Expression]] = [[made or walker.operand(first)]]
    waiting: list[Node] = []
    for position, (operator, right) in enumerate(links):
        name = names[position]
        while waiting and not _binds_tighter(name, walker.text(waiting[-1])):
            _reduce(walker, waiting.pop(), operands)
        waiting.append(operator)
        is_argument = not any(_binds_tighter(later, name) for later in names[position + 1 : position + 2])
        if is_argument and right.type in ("tuple_expression", "unit", "colon_argument") and not name.endswith(":"):
            operands.append(read_arguments(walker, right, operator.end_byte))
        else:
            operands.append([walker.operand(right, Expected(operator.end_byte, 0) if is_argument else None)])
    while waiting:
        _reduce(walker, waiting.pop(), operands)
    return operands[0][0]


def _reduce(walker: Walker, operator: Node, operands: list[list[Expression]]) -> None:
    right, left = operands.pop(), operands.pop()
    name = walker.text(operator)
    if name in _UNIVERSAL:
        operands.append([BOOLEAN])
        return
    if name.endswith(":"):
        left, right = right, left
    receiver = left[0] if len(left) == 1 and not isinstance(left[0], NamedArgument) else None
    operands.append([_refer(walker, operator, Member(receiver, name), 0, right)])


def _binds_tighter(later: str, earlier: str) -> bool:
    own, other = _precedence(later), _precedence(earlier)
    return own > other or (own == other and later.endswith(":"))


def _precedence(operator: str) -> int:
    first = operator[:1]
    if first.isalpha() or first in "_$":
        return 0
    if operator.endswith("=") and first != "=" and operator not in ("<=", ">=", "!="):
        return -1
    return next((level for level, firsts in enumerate(_LEVELS, 1) if first in firsts), len(_LEVELS) + 1)
