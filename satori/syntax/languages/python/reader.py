"""Python's scopes, bindings and calls."""

from tree_sitter import Node

from satori.syntax.facts import Layout
from satori.syntax.languages.python.expressions import ENTERED
from satori.syntax.languages.python.imports import Imports
from satori.syntax.uses import (
    CLASS,
    ELEMENT,
    END,
    FIRST,
    FOREIGN,
    FUNCTION,
    GETTER,
    GUESS,
    MEMBER,
    NTH,
    OWN_FLAGS,
    SELF,
    SELF_TYPE,
    SUPER,
    Binding,
    Expression,
    Scope,
    Use,
)

CONTEXT_MANAGER = OWN_FLAGS
STUB = OWN_FLAGS << 1  # An `@overload`.
_STATIC, _ON_CLASS, _ACCESSOR = OWN_FLAGS << 2, OWN_FLAGS << 3, OWN_FLAGS << 4

_DECORATORS = {
    "staticmethod": _STATIC,
    "classmethod": _ON_CLASS,
    "overload": STUB,
    **dict.fromkeys(("contextmanager", "asynccontextmanager"), CONTEXT_MANAGER),
    **dict.fromkeys(("setter", "deleter"), _ACCESSOR),
    "reify": GETTER,
}
_IMPLICITLY_ON_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")
_PATTERNS = frozenset(("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "as_pattern_target"))
_NAMED = frozenset(("identifier", "attribute"))
_TYPED_ARGUMENTS = frozenset(("cast", "next", "iter", "list", "sorted", "reversed", "tuple", "set", "enumerate", "zip",
                              "copy", "deepcopy", "type", "TypeVar"))  # fmt: skip


class PythonReader(Imports):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._flags = 0  # From the decorators of the next definition.
        self._receivers: dict[int, tuple[str, int]] = {}  # By scope: the name of `self`, and its class's scope.

    def on_call(self, node: Node) -> None:
        """This runs for every call of a repository, so it does as little as it can."""
        callee, *_, arguments = node.children
        expression, end = self.value(callee), callee.end_byte
        if expression.__class__ is str:
            name = key = expression
            if name == "super":
                self.rows.append(("", Use.CALL, node.end_byte, (self.number, end, (SUPER,))))
                return
            if name == "isinstance":
                self._narrow(node, arguments)
            elif name == "cls" and self.number in self._receivers:
                key = self.scopes[self._receivers[self.number][1]].name
        elif expression.__class__ is tuple and expression[0] == MEMBER:
            name = key = expression[2]
        else:
            name = key = ""
        given = arguments.named_children
        values = self._arguments(name, given) if name in _TYPED_ARGUMENTS else None
        self.rows.append((key, Use.CALL, node.end_byte, (self.number, end - 1, expression, values)))
        for argument in given:
            if (kind := argument.type) == "keyword_argument":
                argument = argument.children[-1]
                kind = argument.type
            if kind in _NAMED:
                self._pass(argument)

    def _arguments(self, name: str, given: list[Node]) -> list[Expression]:
        values = [self.value(argument) for argument in given[:4]]
        if name == "cast" and given:
            values[0] = self.instance(given[0])
        return values

    def _pass(self, node: Node) -> None:
        expression, end = self.value(node), node.end_byte
        if expression.__class__ is not str:
            self.rows.append((expression[2], Use.PASS, end, (self.number, end - 1, expression)))
        elif not (bindings := self.scope.names.get(expression)) or _may_be_function(bindings[-1].value):
            self.rows.append((expression, Use.PASS, end, (self.number, end - 1, expression)))

    def _narrow(self, call: Node, arguments: Node) -> None:
        """After `assert isinstance(x, A)`, and under `if isinstance(x, A)`, `x` is an `A`."""
        parts = arguments.named_children
        if len(parts) != 2 or parts[0].type != "identifier" or parts[1].type not in _NAMED:
            return
        outer = call.parent
        while outer is not None and outer.type == "boolean_operator" and outer.children[1].type == "and":
            outer = outer.parent
        if outer is None or outer.type not in ("if_statement", "elif_clause", "assert_statement"):
            return
        block = outer.parent if outer.type == "assert_statement" else outer.child_by_field_name("consequence")
        if block is not None:
            narrowed = Binding(self.instance(parts[1]), call.start_byte, call.end_byte, block.end_byte)
            self.bind(self.text(parts[0]), narrowed)

    def on_decorator(self, node: Node) -> None:
        if (named := node.named_child(0) if node.named_child_count else None) is None or named.type not in _NAMED:
            return
        expression = self.value(named)
        self.refer(Use.CALL, named.children[-1] if named.child_count else named, expression)
        name = expression if isinstance(expression, str) else expression[2]
        self._flags |= GETTER if name.endswith("property") else _DECORATORS.get(name, 0)

    def on_function(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        flags, self._flags = self._flags, 0
        if name is None or body is None:
            return
        if not flags & _ACCESSOR:
            self.assign(name, self.definition(node, name), node.end_byte)
        holder = self.number if self.scope.kind == CLASS else None
        scope = self._open_function(node, name, body)
        scope.flags, scope.returns = flags, self.instance(node.child_by_field_name("return_type"))
        receiver = None
        if holder is not None and not flags & _STATIC:
            receiver = (SELF_TYPE,) if flags & _ON_CLASS or scope.name in _IMPLICITLY_ON_CLASS else (SELF,)
        if first := self._parameters(node.child_by_field_name("parameters"), receiver):
            self._receivers[self.number] = first, holder or 0

    def on_lambda(self, node: Node) -> None:
        if (body := node.child_by_field_name("body")) is not None:
            self._open_function(node, None, body).results.append((body.end_byte, self.value(body)))
            self._parameters(node.child_by_field_name("parameters"), None)

    def _open_function(self, node: Node, name: Node | None, body: Node) -> Scope:
        around = self._receivers.get(self.number)
        scope = self.open(node, FUNCTION, name, body.start_byte)
        if around:
            self._receivers[self.number] = around
        return scope

    def _parameters(self, parameters: Node | None, receiver: Expression) -> str:
        """Returns the name of the receiver."""
        first, start = "", self.scope.start
        for name in parameters.named_children if parameters else ():
            declared = default = None
            if (kind := name.type) != "identifier":
                if not name.named_child_count:
                    continue
                declared = self.instance(name.child_by_field_name("type"))
                default = self.value(name.child_by_field_name("value"))
                name = name.named_children[0]
                if "splat" in kind or "splat" in name.type:
                    keywords = "dictionary" in kind + name.type
                    declared = (FOREIGN, "dict", None, declared) if keywords else (FOREIGN, "list", declared)
                    name, receiver = name.named_children[0] if name.named_child_count else name, None
            text = self.text(name)
            if receiver:
                first, declared, receiver = text, receiver, None
            elif declared:
                self.declared[self.number, text] = declared
            value = declared or ((GUESS, default) if default.__class__ is str else None)
            self.bind(text, Binding(value, start - 1, start, END, True))
        return first

    def on_class(self, node: Node) -> None:
        name, body, self._flags = node.child_by_field_name("name"), node.child_by_field_name("body"), 0
        if name is None or body is None:
            return
        self.assign(name, self.definition(node, name), node.end_byte)
        self.open(node, CLASS, name, body.start_byte)
        for base in bases.named_children if (bases := node.child_by_field_name("superclasses")) else ():
            if base.type in _NAMED or base.type == "subscript":
                self.inherit(base, self.type(base))
            elif base.type == "call":
                self.scope.bases.append(base.end_byte)

    def on_comprehension(self, node: Node) -> None:
        for clause in node.named_children:
            if clause.type == "for_in_clause" and (right := clause.child_by_field_name("right")) is not None:
                for name, value in self._targets(clause.child_by_field_name("left"), (ELEMENT, self.value(right))):
                    self.bind(self.text(name), Binding(value, node.start_byte - 1, node.start_byte, node.end_byte))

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
        caught = outer is not None and outer.type == "except_clause"
        value = self.instance(source) if caught and source.type in _NAMED else (ENTERED, self.value(source))
        while target.type == "as_pattern_target" and target.named_child_count == 1:
            target = target.named_children[0]
        self._assign_all(target, None if caught and source.type not in _NAMED else value, node.end_byte)

    def on_return(self, node: Node) -> None:
        if node.named_child_count and self.scope.returns is None:
            self.scope.results.append((node.end_byte, self.value(node.named_child(0))))

    def on_yield(self, node: Node) -> None:
        if node.named_child_count and self.scope.returns is None:
            value = self.value(node.named_child(0))
            yielded = (ELEMENT, value) if node.children[1].type == "from" else value
            self.scope.results.append((node.end_byte, (FOREIGN, "Iterator", yielded)))

    def _assign_all(self, target: Node | None, value: Expression, start: int) -> None:
        for name, part in self._targets(target, value):
            if name.type == "identifier":
                self.assign(name, part, start)
            elif name.type == "attribute" and (receiver := self._receivers.get(self.number)):
                owner, *_, field = name.children
                if self.text(owner) == receiver[0]:
                    declared = self.declared.get((self.number, self.text(name)))
                    held = Binding((FIRST, declared, part) if declared else part, start - 1, 0)
                    self.bind_attribute(self.text(field), held, receiver[1])

    def bind_attribute(self, name: str, binding: Binding, holder: int) -> None:
        """Under a name that no identifier has, since the class's body does not see it."""
        binding.scope = self.number
        self.scopes[holder].names.setdefault(f".{name}", []).append(binding)
        self.note_aliases(name, binding, holder)

    def _targets(self, target: Node | None, value: Expression) -> list[tuple[Node, Expression]]:
        if target is None or target.type not in _PATTERNS:
            return [(target, value)] if target else []
        parts = enumerate(target.named_children)
        return [found for at, part in parts for found in self._targets(part, (NTH, value, at))]


def _may_be_function(value: Expression) -> bool:
    return value is not None and value.__class__ is not int and value[0] not in (FOREIGN, SELF, ELEMENT, NTH)
