"""PHP's reader, and its part that reads calls."""

from collections.abc import Sequence

from tree_sitter import Node

from satori.extract.expressions import SPREAD, Expression, Member, NamedArgument, last_name
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CLASS, Binding, Use
from satori.languages.php.blade import Template
from satori.languages.php.callbacks import TAKES_CALLBACK, Callbacks
from satori.languages.php.classes import Classes
from satori.languages.php.comments import Comments
from satori.languages.php.expressions import CALLS, CLOSURES, NAMES, STRINGS, Expressions, is_first_class, last_part
from satori.languages.php.functions import Functions
from satori.languages.php.namespaces import Namespaces
from satori.languages.php.phpdoc import A_SCALAR
from satori.languages.php.terms import INVOKE, OWN_TYPES, SERVICE, SPELLED, SPELLING, TRAIT, ClassOf
from satori.languages.php.variables import Narrowing, Variables

_BINDS_SERVICE = frozenset(("singleton", "bind", "scoped", "instance", "singletonIf", "bindIf"))
_TAKES_SERVICE = frozenset(("app", "make", "resolve"))


class PhpReader(Reader):
    def parts(self) -> Sequence[object]:
        expressions, comments = Expressions(self), Comments(self)
        functions = Functions(self, expressions, comments)
        narrowing = Narrowing(self, expressions)
        return (
            Calls(self, expressions, functions, narrowing),
            Variables(self, expressions, comments, functions),
            Classes(self, expressions, comments),
            Namespaces(self, expressions),
            functions,
            narrowing,
            comments,
            Template(self),
        )

    def note_aliases(self, name: str, binding: Binding, number: int) -> None:
        """Record nothing. Only `as` gives a class or a function another name, and its readers say so."""

    def finish(self) -> None:
        """Record how the file spells each name, since PHP ignores the case by which references are found."""
        for name in dict.fromkeys(name for name, kind, _, _ in self.rows if kind in SPELLED):
            if name != name.lower():
                self.rows.append((SPELLING + name.lower(), Use.EXTENDED, 0, (0, 0, name)))


class Calls:
    def __init__(self, reader: Reader, expressions: Expressions, functions: Functions, narrowing: Narrowing) -> None:
        self.reader = reader
        self.expressions = expressions
        self.functions = functions
        self.narrowing = narrowing
        self.callbacks = Callbacks(reader, expressions)
        self._piped: dict[int, Expression] = {}  # What `|>` hands to a function, by the id of that.

    def on_call(self, node: Node) -> None:
        callee = self.expressions.callee(node)
        if callee is None:
            if node.type == "function_call_expression":
                self._call_value(node.children[0], node.end_byte, self._arguments(node, ""))
        elif node.id in self._piped:
            self.reader.refer(Use.CALL, *callee, node.end_byte, [self._piped.pop(node.id)])
        elif is_first_class(node):
            self.reader.refer(Use.PASS, *callee)
        else:
            self.reader.refer(Use.CALL, *callee, node.end_byte, self._arguments(node, last_name(callee[1])))

    def _call_value(self, function: Node, end: int, arguments: list[Expression]) -> None:
        """Record a call of a variable under its name if that may be a closure's, and else as one of `__invoke`."""
        reader = self.reader
        value = self.expressions.value(function)
        if type(value) is str and value in self.expressions.closures:
            reader.refer(Use.CALL, function.children[-1], value, end, arguments, value[1:])
        else:
            reader.refer(Use.CALL, function, Member(value, INVOKE), end, arguments)

    def on_pipe(self, node: Node) -> None:
        function, handed = node.children[-1], self.expressions.value(node.children[0])
        if function.type in CALLS and is_first_class(function):
            self._piped[function.id] = handed
        elif function.type not in CALLS:  # A call would end where the pipe does, and its result is not the pipe's.
            self._call_value(function, node.end_byte, [handed])

    def _arguments(self, call: Node, name: str) -> list[Expression]:
        given: list[Node] = []
        values: list[Expression] = []
        listed = call.children[-1]
        for argument in listed.named_children if listed.type == "arguments" else ():
            if argument.type == "argument":
                parts = argument.children
                if parts[-1].type in CLOSURES:
                    self.functions.passed[parts[-1].id] = call.end_byte, len(given)
                value = SPREAD if parts[-1].type == "variadic_unpacking" else self.expressions.value(parts[-1])
                values.append(NamedArgument(self.reader.text(parts[0]), value) if len(parts) > 2 else value)
                given.append(parts[-1])
        if not given:
            return values
        if name in TAKES_CALLBACK:
            self.callbacks.read(name, given)
        elif name == "assertInstanceOf" and len(given) > 1:
            self.narrowing.narrow(given[1], ClassOf(values[0]), call.end_byte, self.reader.block_end)
        elif name in _TAKES_SERVICE and given[0].type in STRINGS:
            values[0] = self.expressions.service(given[0])
        elif name in _BINDS_SERVICE and len(given) > 1 and (key := self.expressions.string(given[0])):
            self.reader.refer(Use.EXTENDED, given[0], values[1], key=SERVICE + key)
        return [] if all(value is A_SCALAR for value in values) else values

    def on_pair(self, array: Node) -> None:
        if method := self.expressions.method_in(array):
            self.reader.refer(Use.PASS, *method, array.end_byte)

    def on_new(self, node: Node) -> None:
        name = parts_of(node)[0]
        if name.type not in NAMES:
            return
        made = self.expressions.type(name)
        key = self._class_called(self.reader.text(name).lower())
        self.reader.refer(Use.NEW, last_part(name), made, node.end_byte, self._arguments(node, ""), key)

    def _class_called(self, word: str) -> str:
        """Return the name of the class that `self`, `static` or `parent` stands for, and nothing for any other."""
        if word not in OWN_TYPES:
            return ""
        scope = self.reader.scope
        while scope.kind != CLASS and scope.parent >= 0:
            scope = self.reader.scopes[scope.parent]
        if scope.kind != CLASS or scope.flags & TRAIT:
            return ""
        return last_name(scope.extra.parent) if word == "parent" else scope.name

    def on_attribute(self, node: Node) -> None:
        name = node.children[0]
        self.reader.refer(Use.NEW, last_part(name), self.expressions.type(name))
