"""Reads classes, objects, methods, values, types and givens."""

from tree_sitter import Node

from satori.extract.expressions import FUNCTION_TYPE, SELF, Builtin, Expression, InstanceOf, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CALLEE, CLASS, FINAL, FUNCTION, TYPE, VARIADIC, Binding, Use
from satori.languages.java.terms import ABSTRACT, CONSTRUCTOR, INTERFACE, LEAVES_PACKAGE, PRIVATE
from satori.languages.scala import terms
from satori.languages.scala.reading.imports import enter_package, package_within, publish
from satori.languages.scala.reading.instances import bases_in, construct, read_members
from satori.languages.scala.reading.patterns import variables
from satori.languages.scala.reading.types import add_generics, name_in, type_of, typed
from satori.languages.scala.reading.walker import UNIT, Walker, parts_of
from satori.languages.scala.terms import APPLIED, CASE, CONVERSIONS, ENUM, OBJECT, TERM

_FLAGS = {
    "object_definition": OBJECT,
    "package_object": OBJECT,
    "trait_definition": INTERFACE,
    "enum_definition": ENUM,
    "full_enum_case": CASE,
}
# A member of one of these types has no `apply` that the repository could define.
_PLAIN = frozenset(
    [
        "String",
        "Int",
        "Long",
        "Double",
        "Boolean",
        "Unit",
        "Char",
        "Option",
        "List",
        "Seq",
        "Vector",
        "Set",
        "Map",
        "Array",
        "Future",
    ]
)


def _modifiers(walker: Walker, node: Node) -> set[str]:
    """Read a definition's annotations, and return its keywords and modifiers."""
    found: set[str] = set()
    for part in node.children:
        if part.type == "annotation":
            walker.operand(part)
        elif part.type == "modifiers":
            found.update(walker.text(word) for word in part.children)
        elif not part.is_named:
            found.add(part.type)
    return found


def _declare(walker: Walker, name: Node, value: Expression, spaces: int) -> None:
    walker.declare(name, value, spaces=spaces)
    publish(walker, name)


def _note_applied(walker: Walker, name: Node, value: Expression) -> None:
    """Let the callers of `apply` be found among the uses of a name whose value may have one."""
    declared = last_name(value.type) if isinstance(value, InstanceOf) else ""
    if declared not in _PLAIN and not isinstance(value, Builtin):
        walker.alias(APPLIED, walker.text(name), name.start_byte, walker.number)


def read_class(walker: Walker, node: Node, expected: Expression) -> Expression:
    field = node.child_by_field_name
    name, body = field("name"), field("body") or walker.take_block_after(node)
    if name is None:
        return None
    words = _modifiers(walker, node)
    flags = _FLAGS.get(node.type, CASE if "case" in words else 0)
    package = package_within(walker, walker.text(name)) if node.type == "package_object" else ""
    own = walker.definition(node, name)
    if not package:
        has_companion = flags & (CASE | ENUM) or "implicit" in words
        _declare(walker, name, own, TERM if flags & OBJECT else ANY if has_companion else TYPE)
    if flags & OBJECT and field("extend"):
        _note_applied(walker, name, own)
    enum = walker.scope.name if node.type == "full_enum_case" else ""
    with walker.within(node, CLASS, name, body.start_byte if body else node.end_byte - 1) as scope:
        scope.flags = flags | LEAVES_PACKAGE
        if not flags & OBJECT:  # A class is its own primary constructor.
            walker.bind(CONSTRUCTOR, Binding(own, name.start_byte, 0, spaces=CALLEE))
        scope.end = walker.block_end = max(scope.end, body.end_byte if body else 0)
        if package:
            enter_package(walker, name, package)
            walker.refer(Use.EXTENDED, name, own, key=terms.package_object_key(package))
        if "implicit" in words and not flags & OBJECT:
            walker.refer(Use.EXTENDED, name, own, key=CONVERSIONS)
        _read_signature(walker, node, has_fields=bool(flags & CASE))
        _read_bases(walker, field("extend"))
        if enum and not scope.bases:
            walker.inherit(name, enum)
        read_members(walker, body)
    return UNIT


def _read_bases(walker: Walker, clause: Node | None) -> None:
    for base in bases_in(walker, parts_of(clause)):
        walker.inherit(base.name, base.written)
        if base.lists:
            construct(walker, base)


def read_enum_constant(walker: Walker, node: Node, expected: Expression) -> Expression:
    _declare(walker, node.children[0], SELF, TERM)
    for base in bases_in(walker, parts_of(node.child_by_field_name("extend"))):
        if base.lists:
            construct(walker, base)
    return UNIT


def read_self_type(walker: Walker, node: Node, expected: Expression) -> Expression:
    name, *declared = parts_of(node)
    if declared:
        walker.scope.subject = type_of(walker, declared[0])
    if name.type == "identifier" and walker.text(name) != "this":
        walker.variable(name, SELF).end = walker.scope.end
    return UNIT


def _read_signature(walker: Walker, node: Node, has_fields: bool = False) -> list[tuple[str, list[Expression]]]:
    """Bind a definition's parameters, and give the open scope the first explicit list. Return the later lists."""
    later: list[tuple[str, list[Expression]]] = []
    is_first = True
    for listed in node.named_children:
        if listed.type == "type_parameters":
            add_generics(walker, listed)
        elif listed.type in ("parameters", "class_parameters", "given_conditional"):
            keyword = "using" if listed.type == "given_conditional" else listed.children[1].type
            is_explicit = keyword not in ("using", "implicit")
            parameters = [part for part in listed.named_children if part.type.endswith("parameter")]
            values = [_read_parameter(walker, each, is_first and is_explicit, has_fields) for each in parameters]
            if keyword == "implicit":
                later.append((terms.IMPLICIT_LIST, values))
            elif is_explicit and not is_first:
                later.append((FUNCTION_TYPE, values))
            is_first = is_first and not is_explicit
    if is_first and walker.scope.kind == FUNCTION:
        walker.scope.flags |= terms.PARAMETERLESS
    return later


def _read_parameter(walker: Walker, node: Node, is_listed: bool, has_fields: bool) -> Expression:
    scope = walker.scope
    field = node.child_by_field_name
    name, written, default = field("name"), field("type"), field("default_value")
    value = typed(walker, written)
    is_repeated = written is not None and walker.text(written).endswith("*")
    if is_listed:
        if default is None and not is_repeated and scope.required == len(scope.parameters):
            scope.required += 1
        scope.parameters.append(value)
        scope.labels.append(walker.text(name) if name else "")
        scope.flags |= VARIADIC if is_repeated else 0
    walker.value(default, value)
    words = _modifiers(walker, node) if node.child_count > 3 else set()
    if name is not None:
        binding = walker.variable(name, Builtin("Seq", (value,)) if is_repeated else value)
        if scope.kind == CLASS and (has_fields or "val" in words or "var" in words):
            _note_applied(walker, name, value)
        elif scope.kind == CLASS:  # It is no member.
            binding.end = scope.end
    return value


def read_method(walker: Walker, node: Node, expected: Expression, extension: Node | None = None) -> Expression:
    field = node.child_by_field_name
    name, body = field("name"), field("body")
    if name is None:
        return None
    words = _modifiers(walker, node)
    own = walker.definition(node, name)
    if walker.text(name) == "this":
        walker.bind(CONSTRUCTOR, Binding(own, name.start_byte, 0, spaces=CALLEE))
    else:
        _declare(walker, name, own, TERM)
    with walker.within(node, FUNCTION, name, name.end_byte) as scope:
        if extension is not None:
            _read_signature(walker, extension)
        later = _read_signature(walker, node)
        declared = typed(walker, field("return_type"))
        inferred = walker.value(body, declared)
        is_procedure = "=" not in words and field("return_type") is None
        result = UNIT if is_procedure else declared if field("return_type") else inferred
        for kind, parameters in reversed(later):
            result = Builtin(kind, (result, *parameters))
        scope.returns = result
        scope.flags |= (ABSTRACT if body is None else 0) | (terms.EXTENDS if extension else 0)
        scope.flags |= PRIVATE | FINAL if {"private", "private[this]"} & words else LEAVES_PACKAGE
        scope.flags |= FINAL if "final" in words else 0
        if "implicit" in words and len(scope.parameters) == 1:
            walker.refer(Use.EXTENDED, name, own, key=CONVERSIONS)
    if scope.flags & terms.PARAMETERLESS:
        _note_applied(walker, name, declared or inferred)
    return UNIT


def read_extension(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read each method as one of the scope around the extension, whose first parameter is the receiver."""
    for part in node.children_by_field_name("body"):
        if part.type in ("function_definition", "function_declaration"):
            read_method(walker, part, None, node)
        elif part.is_named:
            walker.statements([part])
    return UNIT


def read_value(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read a `val` or a `var`. What a `var` is given later has the same type."""
    field = node.child_by_field_name
    _modifiers(walker, node)
    given = field("value")
    declared = typed(walker, field("type"))
    inferred = None if given is None or given.type == "wildcard" else walker.value(given, declared)
    value = declared if field("type") else inferred
    pattern = field("pattern")
    if pattern is None or pattern.type in ("identifier", "operator_identifier", "identifiers"):
        names = node.children_by_field_name("name") if pattern is None else parts_of(pattern) or [pattern]
        bound = [(name, value) for name in names if name.is_named]
    else:
        bound = list(variables(walker, pattern, value))
    for name, own in bound:
        binding = walker.variable(name, own)
        publish(walker, name)
        if binding.symbol != NO_SYMBOL or walker.scope.kind != FUNCTION:
            _note_applied(walker, name, own)
        if given is not None and given.type in ("identifier", "field_expression"):
            known = walker.text(given.children[-1] if given.children else given)
            if known[:1].isupper() and known != walker.text(name):  # As in `val Make = Item`, for a case class.
                walker.alias(known, walker.text(name), binding.at, walker.number)
    return UNIT


def read_type(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read an alias. An abstract or an opaque type is like a type parameter of itself, which has its bound."""
    name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
    if name is None:
        return None
    _declare(walker, name, walker.definition(node, name), TYPE)
    parts = {part.type: part for part in node.named_children}
    with walker.within(node, FUNCTION, name, name.end_byte) as scope:
        scope.flags = terms.ALIAS
        if "type_parameters" in parts:
            add_generics(walker, parts["type_parameters"])
        scope.returns = typed(walker, written)
        if written is None or "opaque_modifier" in parts:
            scope.flags |= ABSTRACT
            bound = parts.get("upper_bound")
            scope.subject = typed(walker, bound.children[-1]) if bound else None
    if written is not None and (known := walker.text(name_in(written))) != walker.text(name):
        walker.alias(known, walker.text(name), name.start_byte, walker.number)
    return UNIT


def _note_conversion(walker: Walker, given: Node, written: Node) -> None:
    """Record a given `Conversion[A, B]` as a nameless method from `A` to `B`."""
    if written.type != "generic_type" or walker.text(name_in(written)) != "Conversion":
        return
    types = parts_of(written.children[-1])
    if len(types) != 2:
        return
    with walker.within(written, FUNCTION) as scope:
        for listed in (part for part in given.named_children if part.type == "type_parameters"):
            add_generics(walker, listed)
        scope.parameters, scope.returns = [typed(walker, types[0])], typed(walker, types[1])
        walker.refer(Use.EXTENDED, written, walker.definition(written), key=CONVERSIONS)


def read_given(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read a given as an object if it has members, and else as a value."""
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    written = [part for part in node.children_by_field_name("return_type") if part.is_named]
    _modifiers(walker, node)
    _note_conversion(walker, node, written[0])
    if body is not None and body.type in ("with_template_body", "template_body"):
        own = walker.definition(node, name or written[0])
        with walker.within(node, CLASS, start=body.start_byte) as scope:
            scope.flags = OBJECT
            _read_signature(walker, node)
            for base in bases_in(walker, written):
                walker.inherit(base.name, base.written)
            walker.statements(parts_of(body))
        if name is not None:
            _declare(walker, name, own, TERM)
            _note_applied(walker, name, own)
        return UNIT
    with walker.within(node, FUNCTION):
        _read_signature(walker, node)
        declared = typed(walker, written[0])
        walker.value(body, declared)
    if name is not None:
        _declare(walker, name, declared, TERM)
        _note_applied(walker, name, declared)
    return UNIT
