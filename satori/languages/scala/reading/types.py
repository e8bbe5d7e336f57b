"""Reads types as they are written, and the paths that lead to them."""

from tree_sitter import Node

from satori.extract.expressions import (
    FUNCTION_TYPE,
    SELF,
    SELF_TYPE,
    TUPLE,
    Apply,
    Builtin,
    Either,
    Expression,
    InstanceOf,
    Member,
    NamedArgument,
)
from satori.languages.scala.reading.walker import Walker, parts_of
from satori.languages.scala.terms import Branches, Qualified

_WRAPPERS = ("annotated_type", "lazy_parameter_type", "repeated_parameter_type", "applied_constructor_type")
_BOUNDED = ("_", "?")


def typed(walker: Walker, node: Node | None) -> Expression:
    """Return a value of a written type."""
    written = type_of(walker, node)
    return None if written is None else InstanceOf(written)


def type_of(walker: Walker, node: Node | None) -> Expression:
    if node is None:
        return None
    kind = node.type
    if kind in ("type_identifier", "identifier"):
        name = walker.text(node)
        return None if name in _BOUNDED else name
    parts = parts_of(node)
    match kind:
        case "generic_type":
            return Apply(type_of(walker, parts[0]), type_arguments(walker, parts[-1]))
        case "stable_type_identifier":
            return Member(path_of(walker, parts[0]), walker.text(parts[-1]))
        case "projected_type":
            return Member(typed(walker, parts[0]), walker.text(parts[-1]))
        case "singleton_type":
            path = path_of(walker, parts[0])
            return SELF_TYPE if path == SELF else Branches((path,))  # That reads the path as a value.
        case "compound_type":
            return Either(tuple(type_of(walker, part) for part in parts if part.type != "refinement"))
        case "tuple_type" if len(parts) == 1:
            return type_of(walker, parts[0])
        case "tuple_type":
            return Builtin(TUPLE, tuple(typed(walker, part) for part in parts))
        case "named_tuple_type":
            fields = [(walker.text(part.children[0]), typed(walker, part.children[-1])) for part in parts]
            return named_tuple([NamedArgument(*field) for field in fields])
        case "function_type":
            parameters = [typed(walker, part) for part in parts_of(parts[-2])]
            return Builtin(FUNCTION_TYPE, (typed(walker, parts[-1]), *parameters))
        case "infix_type":
            return _infix(walker, *parts)
    return type_of(walker, parts[0]) if kind in _WRAPPERS else None


def named_tuple(fields: list[NamedArgument]) -> Expression:
    """Return a tuple whose type's name lists its labels, as in `()name age`."""
    return Builtin(TUPLE + " ".join(field.label for field in fields), tuple(field.value for field in fields))


def type_arguments(walker: Walker, listed: Node | None) -> tuple[Expression, ...]:
    return tuple(type_of(walker, part) for part in parts_of(listed))


def _infix(walker: Walker, left: Node, operator: Node, right: Node) -> Expression:
    match walker.text(operator):
        case "<:":
            return type_of(walker, right)
        case ">:":
            return None
        case "forSome" | "*":
            return type_of(walker, left)
        case "&":
            return Either((type_of(walker, left), type_of(walker, right)))
        case "|":
            return Branches((typed(walker, left), typed(walker, right)))
    return Apply(walker.text(operator), (type_of(walker, left), type_of(walker, right)))


def path_of(walker: Walker, node: Node) -> Expression:
    """Return a stable path such as `a.b`, which calls nothing."""
    if node.type != "stable_identifier":
        name = walker.text(node)
        return SELF if name == "this" else walker.local(name, node.start_byte) or name
    owner, last = node.children[0], walker.text(node.children[-1])
    return Qualified(walker.text(owner), False) if last == "this" else Member(path_of(walker, owner), last)


def name_in(node: Node) -> Node:
    """Return the last name of a written type, without its arguments."""
    while node.type == "generic_type" or node.type in _WRAPPERS:
        node = node.named_children[0]
    return node.children[-1] if node.type in ("stable_type_identifier", "projected_type") else node


def add_generics(walker: Walker, listed: Node) -> None:
    """Give the open scope these type parameters. A context bound that has a name, as in `A: Ord as o`, binds that."""
    name = ""
    generics = walker.scope.generics
    parts = [each for part in listed.children for each in (part.children if "variant" in part.type else (part,))]
    for part in parts:
        if part.type in ("identifier", "wildcard"):
            name = walker.text(part)
            generics[name] = None
        elif part.type == "upper_bound":
            generics[name] = typed(walker, part.children[-1])
        elif part.type == "context_bound" and (evidence := part.child_by_field_name("name")):
            walker.variable(evidence, InstanceOf(Apply(type_of(walker, part.children[0]), (name,))))
