"""Python's reader, and its part that reads calls and what `isinstance` says of a variable."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from satori.extract.expressions import SUPER, Either, Expression, Member, last_name
from satori.extract.reader import Reader, plain_names
from satori.extract.uses import Binding, Use
from satori.languages.python.assignments import Assignments
from satori.languages.python.definitions import Definitions
from satori.languages.python.expressions import DOTTED, Expressions
from satori.languages.python.terms import Subscript, TaskNamed, Without
from satori.languages.python.variables import Variables

# The library's functions whose result has the type of an argument, whatever kind of expression that is.
_TYPED_ARGUMENTS = frozenset(("cast", "next", "iter", "list", "sorted", "reversed", "tuple", "set", "enumerate", "zip",
                              "copy", "deepcopy", "type", "TypeVar", "partial", "ref", "proxy", "closing", "wait_for",
                              "enter_context", "enter_async_context", "run_until_complete", "create_task",
                              "ensure_future"))  # fmt: skip
_SPECIAL_CALLS = _TYPED_ARGUMENTS | {"super", "isinstance", "cls", "setattr", "send_task", "signature"}
# The commonest calls of the standard library. A namesake in the repository learns nothing from its callers.
_UNREAD_ARGUMENTS = frozenset(("len", "print", "str", "int", "dict", "range", "isinstance", "getattr", "hasattr",
                               "assertEqual", "assertNotEqual", "assertTrue", "assertFalse", "assertIs", "assertIsNone",
                               "assertIn", "assertNotIn", "assertIsInstance", "assertRaises", "assertCountEqual",
                               "assertSequenceEqual", "subTest"))  # fmt: skip
_QUOTED_FIRST = re.compile(rb"""\(\s*+(?:name\s*+=\s*+)?["']([^"'\s\\]++)["']\s*+[,)]""")
_QUOTED_NAME = re.compile(r"""["'](\w++)["']""")
_CALL = Use.CALL.value  # Reading an enum's member is slow.
_LEAVING = frozenset(("return_statement", "raise_statement", "continue_statement", "break_statement"))


class PythonReader(Reader):
    def parts(self) -> Sequence[object]:
        expressions = Expressions(self)
        variables = Variables(self)
        definitions = Definitions(self, expressions, variables)
        calls = Calls(self, expressions, variables, definitions)
        return calls, Assignments(self, expressions, variables), definitions, variables, expressions


class Calls:
    def __init__(
        self, reader: Reader, expressions: Expressions, variables: Variables, definitions: Definitions
    ) -> None:
        self.reader = reader
        self.expressions = expressions
        self.variables = variables
        self.definitions = definitions

    def on_call(self, node: Node) -> None:
        """Record a call. This runs for every call of a repository, so it does as little as it can."""
        callee, arguments = node.child(0), node.child_by_field_name("arguments")
        if callee is None or arguments is None:
            return
        reader = self.reader
        end = callee.end_byte
        values = None
        expression = DOTTED[reader.source[node.start_byte : end]] or self.expressions.callee(callee)
        key = expression.name if type(expression) is Member else _key(expression)
        if key in _SPECIAL_CALLS:
            if expression == "super":
                key = ""
                expression = SUPER
            elif expression == "isinstance":
                self._narrow(node, arguments)
            elif key == "setattr":
                self._set_attribute(arguments.named_children)
            elif key in ("send_task", "signature"):
                self._queue_by_name(arguments)
            elif key in _TYPED_ARGUMENTS:
                values = self._arguments(key, arguments.named_children)
            elif (receiver := self.variables.receivers.get(reader.number)) and receiver[0] == expression:
                key = reader.scopes[receiver[1]].name
        if values is None and key not in _UNREAD_ARGUMENTS:
            values = self.expressions.arguments(arguments)
        else:
            self.expressions.pass_on(arguments)
        reader.rows.append((key, _CALL, node.end_byte, (reader.number, end - 1, expression, values)))
        if not key and type(expression) is Either:  # `(f or g)(x)` must be found under each name.
            fields = reader.number, end - 1, expression, values
            reader.rows += [(name, _CALL, end, fields) for name in plain_names(expression)]

    def _set_attribute(self, given: list[Node]) -> None:
        if len(given) == 3 and (name := _QUOTED_NAME.fullmatch(self.reader.text(given[1]))):
            member = Member(self.expressions.value(given[0]), name[1])
            self.expressions.write(member, self.expressions.value(given[2]), given[1].end_byte, is_bound=False)

    def _queue_by_name(self, arguments: Node) -> None:
        """Record a call of the task that a string names. It is found by the last part of that name."""
        if quoted := _QUOTED_FIRST.match(self.reader.source, arguments.start_byte):
            name = quoted[1].decode(errors="replace")
            fields = self.reader.number, quoted.end(1) - 1, TaskNamed(name)
            self.reader.rows.append((name.rpartition(".")[2], _CALL, quoted.end(1), fields))

    def _arguments(self, name: str, given: list[Node]) -> list[Expression]:
        if name == "TypeVar" and given:
            keywords = (part for part in given if self.reader.text(part).startswith("bound"))
            bounds: list[Expression] = [self.expressions.instance(keyword.children[-1]) for keyword in keywords]
            self.definitions.type_variables[self.reader.text(given[0]).strip("'\"")] = bounds[0] if bounds else None
            return bounds
        values = [self.expressions.value(argument) for argument in given[:4]]
        if name == "cast" and given:
            values[0] = self.expressions.instance(given[0])
        return values

    def _narrow(self, call: Node, arguments: Node) -> None:
        """Give the variable the tested type where the test has held, and take that away where it has failed."""
        parts = arguments.named_children
        if len(parts) != 2 or parts[0].type != "identifier":
            return
        held = self.expressions.any_instance(parts[1])
        if held is None:
            return
        name = self.reader.text(parts[0])
        failed: Expression = Without(name, held)
        test = call
        outer = call.parent
        if outer is not None and outer.type == "not_operator":
            held, failed = failed, held
            test = outer
            outer = outer.parent
        is_whole = outer is not None and outer.type != "boolean_operator"
        while outer is not None and outer.type == "boolean_operator" and outer.children[1].type == "and":
            outer = outer.parent
        if outer is None or outer.type not in ("if_statement", "elif_clause", "assert_statement"):
            return
        block = outer.parent if outer.type == "assert_statement" else outer.child_by_field_name("consequence")
        if block is None:
            return
        self.reader.bind(name, Binding(held, test.start_byte, test.end_byte, block.end_byte))
        if is_whole and outer.type != "assert_statement" and (end := _otherwise_end(outer, block)) > block.end_byte:
            self.reader.bind(name, Binding(failed, test.start_byte, block.end_byte + 1, end))


def _key(callee: Expression) -> str:
    """Return the name by which a call is found, which is `Box` for `Box[int]` too."""
    if type(callee) is str:
        return callee
    return last_name(callee.of if isinstance(callee, Subscript) else callee)


def _otherwise_end(clause: Node, block: Node) -> int:
    """Return the end of the code that runs only if the test of this `if` or `elif` fails."""
    leaves = block.named_child_count and block.named_children[-1].type in _LEAVING
    around = clause.parent if leaves or clause.type == "elif_clause" else clause
    return (around or clause).end_byte
