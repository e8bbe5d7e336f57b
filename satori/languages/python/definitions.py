"""Reads Python's functions and classes: their scopes, parameters, decorators and results."""

import re

from tree_sitter import Node

from satori.extract.expressions import (
    SELF,
    SELF_TYPE,
    Apply,
    Builtin,
    Element,
    Expression,
    First,
    Guess,
    InstanceOf,
    Passed,
    last_name,
)
from satori.extract.reader import Reader
from satori.extract.uses import CLASS, END, FUNCTION, GETTER, OWN_FLAGS, Binding, Scope, Use
from satori.languages.python.expressions import NAMED, Expressions
from satori.languages.python.terms import CONTEXT_MANAGER, FIXTURE, ON_CLASS, OWN_BASE, STATIC, TASK, TASK_KEY, Fixture
from satori.languages.python.variables import Variables

_ACCESSOR = OWN_FLAGS << 4
_PATCHED = OWN_FLAGS << 5  # Its parameters may come from a decorator, not from fixtures.
_WRAPPED = OWN_FLAGS << 6  # A decorator may call it, or change its arguments.

_DECORATORS = {
    "staticmethod": STATIC,
    "classmethod": ON_CLASS,
    **dict.fromkeys(("contextmanager", "asynccontextmanager"), CONTEXT_MANAGER),
    **dict.fromkeys(("setter", "deleter"), _ACCESSOR),
    **dict.fromkeys(("patch", "object"), _PATCHED),
    "reify": GETTER,
    "fixture": FIXTURE,
    **dict.fromkeys(("abstractmethod", "override", "final", "cache", "lru_cache", "atomic", "total_ordering"), 0),
}
_CALLED_UNSEEN = GETTER | FIXTURE | _ACCESSOR | _PATCHED | _WRAPPED
_TASK_NAME = re.compile(r"""[(,]\s*+name\s*+=\s*+["']([^"'\n]++)["']\s*+[,)]""")
_TASK_BASE = re.compile(r"[(,]\s*+base\s*+=")
_NAME_PREFIX = re.compile(rb"""["'](\w++)(?<=[^_]_)(?:%s|\{|["']\s*+\+)""")  # As in `"on_" + event`.
_IMPLICITLY_ON_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")


class Definitions:
    def __init__(self, reader: Reader, expressions: Expressions, variables: Variables) -> None:
        self.reader = reader
        self.expressions = expressions
        self.variables = variables
        self.type_variables: dict[str, Expression] = {}  # The file's own, each with a value of its bound.
        self._flags = 0  # From the decorators of the next definition.
        self._task_name = ""
        # The names of methods that `getattr` may find, here or in the standard library's visitors, start with these.
        prefixes = _NAME_PREFIX.findall(reader.source) if b"getattr(" in reader.source else ()
        self._dispatched = ("visit_", *{prefix.decode() for prefix in prefixes})

    def on_decorator(self, node: Node) -> None:
        if (named := node.named_child(0) if node.named_child_count else None) is None:
            return
        if named.type in NAMED:
            expression = self.expressions.value(named)
            self.reader.refer(Use.CALL, named.children[-1] if named.child_count else named, expression)
        else:
            expression = self.expressions.value(named.child_by_field_name("function"))
        name = last_name(expression)
        self._flags |= GETTER if name.endswith("property") else _DECORATORS.get(name, _WRAPPED)
        if name == "task" or name.endswith("_task"):
            text = self.reader.text(named)
            self._flags |= TASK | OWN_BASE if _TASK_BASE.search(text) or name not in ("task", "shared_task") else TASK
            self._task_name = next(iter(_TASK_NAME.findall(text)), "")

    def on_function(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        flags = self._flags
        self._flags = 0
        if name is None or body is None:
            return
        if not flags & _ACCESSOR:
            self.variables.assign(name, self.reader.definition(node, name), node.end_byte)
        holder = self.reader.number if self.reader.scope.kind == CLASS else None
        scope = self._open_function(node, name, body)
        scope.flags = flags
        if flags & TASK and self._task_name:
            scope.extra = self._task_name
            self.reader.refer(Use.WRITE, name, None, key=TASK_KEY + self._task_name)
        if self.reader.source.startswith(b"[", name.end_byte) and (written := name.next_sibling):
            scope.generics = self.expressions.type_parameters(written)
        scope.returns = self.expressions.instance(node.child_by_field_name("return_type"))
        receiver: Expression = None
        if holder is not None and not flags & STATIC:
            receiver = SELF_TYPE if flags & ON_CLASS or scope.name in _IMPLICITLY_ON_CLASS else SELF
        if first := self._parameters(node.child_by_field_name("parameters"), receiver):
            self.variables.receivers[self.reader.number] = first, holder or 0

    def on_lambda(self, node: Node) -> None:
        if (body := node.child_by_field_name("body")) is not None:
            scope = self._open_function(node, None, body)
            value = self.expressions.value(body)
            scope.results.append((body.end_byte, value))
            self._parameters(node.child_by_field_name("parameters"), None)
            self.expressions.keep(value, body.end_byte)

    def _open_function(self, node: Node, name: Node | None, body: Node) -> Scope:
        around = self.variables.receivers.get(self.reader.number)
        scope = self.variables.open_body(node, FUNCTION, name, body)
        if around:
            self.variables.receivers[self.reader.number] = around
        return scope

    def _parameters(self, parameters: Node | None, receiver: Expression) -> str:
        """Bind the parameters of the open function, the first to `receiver` if there is one. Return its name then."""
        reader = self.reader
        scope = reader.scope
        receiver_name = ""
        takes_fixtures = scope.flags & FIXTURE or (scope.name.startswith("test") and not scope.flags & _PATCHED)
        is_inferred = self._has_visible_callers(scope)
        position = 0  # Of the next one among the arguments, or -1 if it must be named.
        for name in parameters.named_children if parameters else ():
            declared: Expression = None
            default = None
            kind = name.type
            if kind != "identifier":
                if kind == "keyword_separator":
                    position = -1
                if not name.named_child_count:
                    continue
                declared = self.expressions.instance(name.child_by_field_name("type"))
                default = self.expressions.value(name.child_by_field_name("value"))
                name = name.named_children[0]
                if "splat" in kind or "splat" in name.type:
                    is_keywords = "dictionary" in kind + name.type
                    declared = Builtin("dict", (None, declared)) if is_keywords else Builtin("list", (declared,))
                    name = name.named_children[0] if name.named_child_count else name
                    receiver = None
                    position = -1
            text = reader.text(name)
            passed = Passed(position, text, kind == "default_parameter", default)
            if position >= 0 and not receiver:
                position += 1
            if receiver:
                if declared and _names_own_type(declared, scope.returns):
                    scope.returns = InstanceOf("Self")
                receiver_name = text
                declared = receiver
                receiver = None
            elif declared:
                self.variables.declared[reader.number, text] = declared
            elif takes_fixtures and kind == "identifier":
                declared = Fixture(text)
            binding = Binding(declared or (passed if is_inferred else None), scope.start - 1, scope.start, END, True)
            scope.names[text] = [binding]
            if default and not declared and last_name(default):
                binding.value = First((passed, Guess(default))) if is_inferred else Guess(default)
                reader.note_aliases(text, binding, reader.number)
        return receiver_name

    def _has_visible_callers(self, function: Scope) -> bool:
        """Tell whether whatever calls a function has to name it."""
        if function.flags & _CALLED_UNSEEN or not function.name or function.name.startswith(self._dispatched):
            return False
        if function.name == "__init__":
            return not self.reader.scopes[function.parent].flags & _WRAPPED
        return not (function.name.startswith("__") and function.name.endswith("__"))

    def on_class(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        flags = self._flags
        self._flags = 0
        if name is None or body is None:
            return
        self.variables.assign(name, self.reader.definition(node, name), node.end_byte)
        scope = self.variables.open_body(node, CLASS, name, body)
        scope.flags = flags & _WRAPPED
        bases = node.child_by_field_name("superclasses")
        for base in bases.named_children if bases else ():
            if base.type in NAMED or base.type == "subscript":
                self.reader.inherit(base, self.expressions.annotation(base))
            elif base.type == "call":
                scope.bases.append(base.end_byte)
        if (written := node.child_by_field_name("type_parameters")) is not None:
            scope.generics = self.expressions.type_parameters(written)
        elif applied := [base for base in scope.bases if isinstance(base, Apply)]:
            scope.generics = self._type_parameters(applied)

    def _type_parameters(self, bases: list[Apply]) -> dict[str, Expression]:
        """Return the names that `Generic[…]` lists, or else the type variables among the bases' arguments."""
        listing = [base for base in bases if last_name(base) in ("Generic", "Protocol")]
        names = [name for base in listing or bases for name in base.arguments if isinstance(name, str)]
        return {name: self.type_variables.get(name) for name in names if listing or name in self.type_variables}

    def on_return(self, node: Node) -> None:
        if not node.named_child_count:
            return
        value = self.expressions.value(node.named_child(0))
        self.expressions.keep(value, node.end_byte)
        if self.reader.scope.returns is None:
            self.reader.scope.results.append((node.end_byte, value))

    def on_yield(self, node: Node) -> None:
        if not node.named_child_count:
            return
        value = self.expressions.value(node.named_child(0))
        self.expressions.keep(value, node.end_byte)
        if self.reader.scope.returns is None:
            yielded = Element(value) if node.children[1].type == "from" else value
            self.reader.scope.results.append((node.end_byte, Builtin("Iterator", (yielded,))))


def _names_own_type(receiver: Expression, result: Expression) -> bool:
    """Tell whether a method is declared with `self: T` or `cls: type[T]`, and returns a `T`."""
    if not (isinstance(receiver, InstanceOf) and isinstance(result, InstanceOf) and isinstance(result.type, str)):
        return False
    return receiver == result or (isinstance(receiver.type, Apply) and receiver.type.arguments == (result.type,))
