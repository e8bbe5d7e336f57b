"""Python's functions and classes: their scopes, parameters, decorators and results."""

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.extract.uses import (
    APPLY,
    CLASS,
    ELEMENT,
    END,
    FOREIGN,
    FUNCTION,
    GETTER,
    GUESS,
    INSTANCE,
    OWN_FLAGS,
    SELF,
    SELF_TYPE,
    Binding,
    Expression,
    Scope,
    Use,
    last_name,
)
from satori.languages.python.assignments import Assignments
from satori.languages.python.expressions import FIXTURE_NAMED, NAMED

CONTEXT_MANAGER = OWN_FLAGS
STUB = OWN_FLAGS << 1  # An `@overload`.
FIXTURE = OWN_FLAGS << 5  # pytest hands its result to each test that has a parameter of its name.
_STATIC, _ON_CLASS, _ACCESSOR = OWN_FLAGS << 2, OWN_FLAGS << 3, OWN_FLAGS << 4
_PATCHED = OWN_FLAGS << 6  # Its parameters may come from a decorator, not from fixtures.

_DECORATORS = {
    "staticmethod": _STATIC,
    "classmethod": _ON_CLASS,
    "overload": STUB,
    **dict.fromkeys(("contextmanager", "asynccontextmanager"), CONTEXT_MANAGER),
    **dict.fromkeys(("setter", "deleter"), _ACCESSOR),
    **dict.fromkeys(("patch", "object"), _PATCHED),
    "reify": GETTER,
    "fixture": FIXTURE,
}
_IMPLICITLY_ON_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")


class Definitions(Assignments):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.type_variables: dict[str, Expression] = {}  # The file's own, each with a value of its bound.
        self._flags = 0  # From the decorators of the next definition.

    def on_decorator(self, node: Node) -> None:
        if (named := node.named_child(0) if node.named_child_count else None) is None:
            return
        if named.type in NAMED:
            self.refer(Use.CALL, named.children[-1] if named.child_count else named, expression := self.value(named))
        else:
            expression = self.value(named.child_by_field_name("function"))
        name = last_name(expression)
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
            self.receivers[self.number] = first, holder or 0

    def on_lambda(self, node: Node) -> None:
        if (body := node.child_by_field_name("body")) is not None:
            self._open_function(node, None, body).results.append((body.end_byte, self.value(body)))
            self._parameters(node.child_by_field_name("parameters"), None)

    def _open_function(self, node: Node, name: Node | None, body: Node) -> Scope:
        around = self.receivers.get(self.number)
        scope = self.open_body(node, FUNCTION, name, body)
        if around:
            self.receivers[self.number] = around
        return scope

    def _parameters(self, parameters: Node | None, receiver: Expression) -> str:
        """Returns the name of the receiver."""
        first, scope = "", self.scope
        takes_fixtures = scope.flags & FIXTURE or (scope.name.startswith("test") and not scope.flags & _PATCHED)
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
                if declared and scope.returns and _names_own_type(declared[1], scope.returns[1]):
                    scope.returns = INSTANCE, "Self"
                first, declared, receiver = text, receiver, None
            elif declared:
                self.declared[self.number, text] = declared
            elif takes_fixtures and kind == "identifier":
                declared = FIXTURE_NAMED, text
            scope.names[text] = [binding := Binding(declared, scope.start - 1, scope.start, END, True)]
            if default and not declared and last_name(default):
                binding.value = GUESS, default
                self.note_aliases(text, binding, self.number)
        return first

    def on_class(self, node: Node) -> None:
        name, body, self._flags = node.child_by_field_name("name"), node.child_by_field_name("body"), 0
        if name is None or body is None:
            return
        self.assign(name, self.definition(node, name), node.end_byte)
        scope = self.open_body(node, CLASS, name, body)
        for base in bases.named_children if (bases := node.child_by_field_name("superclasses")) else ():
            if base.type in NAMED or base.type == "subscript":
                self.inherit(base, self.type(base))
            elif base.type == "call":
                scope.bases.append(base.end_byte)
        if (written := node.child_by_field_name("type_parameters")) is not None:
            words = (self.text(parameter).partition(":") for parameter in written.named_children)
            scope.generics = {name.strip(): (INSTANCE, bound.strip()) if bound else None for name, _, bound in words}
        elif applied := [base for base in scope.bases if base.__class__ is tuple and base[0] == APPLY]:
            scope.generics = self._type_parameters(applied)

    def _type_parameters(self, bases: list[Expression]) -> dict[str, Expression]:
        """Those that `Generic[…]` lists, or else the type variables among the bases' arguments."""
        listing = [base for base in bases if last_name(base) in ("Generic", "Protocol")]
        names = [name for base in listing or bases for name in base[2:] if isinstance(name, str)]
        return {name: self.type_variables.get(name) for name in names if listing or name in self.type_variables}

    def on_return(self, node: Node) -> None:
        if node.named_child_count and self.scope.returns is None:
            self.scope.results.append((node.end_byte, self.value(node.named_child(0))))

    def on_yield(self, node: Node) -> None:
        if node.named_child_count and self.scope.returns is None:
            value = self.value(node.named_child(0))
            yielded = (ELEMENT, value) if node.children[1].type == "from" else value
            self.scope.results.append((node.end_byte, (FOREIGN, "Iterator", yielded)))


def _names_own_type(receiver: Expression, result: Expression) -> bool:
    """As `self: T` or `cls: type[T]` does, in a method that returns a `T`."""
    return isinstance(result, str) and (
        receiver == result or (isinstance(receiver, tuple) and receiver[2:] == (result,))
    )
