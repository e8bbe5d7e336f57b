"""Python's calls and callbacks, and what `isinstance` says of a variable."""

from tree_sitter import Node

from satori.extract.uses import ELEMENT, FOREIGN, MEMBER, NTH, SELF, SUPER, Binding, Expression, Use, last_name
from satori.languages.python.definitions import Definitions
from satori.languages.python.expressions import DOTTED, NAMED, SUBSCRIPT, WITHOUT

# The library's functions whose result has the type of an argument. Other calls' arguments are not recorded.
_TYPED_ARGUMENTS = frozenset(("cast", "next", "iter", "list", "sorted", "reversed", "tuple", "set", "enumerate", "zip",
                              "copy", "deepcopy", "type", "TypeVar", "partial", "ref", "proxy", "closing", "wait_for",
                              "enter_context", "enter_async_context", "run_until_complete", "create_task",
                              "ensure_future"))  # fmt: skip
_SPECIAL_CALLS = _TYPED_ARGUMENTS | {"super", "isinstance", "cls"}
_CALL, _PASS = Use.CALL.value, Use.PASS.value  # Reading an enum's member is slow.
_LEAVING = frozenset(("return_statement", "raise_statement", "continue_statement", "break_statement"))


class PythonReader(Definitions):
    def on_call(self, node: Node) -> None:
        """This runs for every call of a repository, so it does as little as it can."""
        callee, arguments = node.child(0), node.child_by_field_name("arguments")
        if callee is None or arguments is None:
            return
        end, values = callee.end_byte, None
        expression = DOTTED[self.source[node.start_byte : end]] or self.value(callee)
        key = expression[2] if expression.__class__ is tuple and expression[0] == MEMBER else _key(expression)
        if key in _SPECIAL_CALLS:
            if expression == "super":
                key, expression = "", (SUPER,)
            elif expression == "isinstance":
                self._narrow(node, arguments)
            elif key in _TYPED_ARGUMENTS:
                values = self._arguments(key, arguments.named_children)
            elif (receiver := self.receivers.get(self.number)) and receiver[0] == expression:
                key = self.scopes[receiver[1]].name
        self.rows.append((key, _CALL, node.end_byte, (self.number, end - 1, expression, values)))
        for argument in arguments.named_children:
            if (kind := argument.type) in NAMED:
                self.on_pass(argument)
            elif kind == "keyword_argument" and (value := argument.child(2)) is not None and value.type in NAMED:
                self.on_pass(value)

    def on_assignment(self, node: Node) -> None:
        super().on_assignment(node)
        left, right = node.child(0), node.child(2)
        if left is not None and left.type != "identifier" and right is not None and right.type in NAMED:
            self.on_pass(right)  # As in `button.on_click = handler`.

    def _arguments(self, name: str, given: list[Node]) -> list[Expression]:
        if name == "TypeVar" and given:
            bounds = [self.instance(part.children[-1]) for part in given if self.text(part).startswith("bound")]
            self.type_variables[self.text(given[0]).strip("'\"")] = bounds[0] if bounds else None
            return bounds
        values = [self.value(argument) for argument in given[:4]]
        if name == "cast" and given:
            values[0] = self.instance(given[0])
        return values

    def on_pass(self, node: Node) -> None:
        end = node.end_byte
        expression = DOTTED[self.source[node.start_byte : end]] or self.value(node)
        if expression.__class__ is not str:
            self.rows.append((expression[2], _PASS, end, (self.number, end - 1, expression)))
        elif not (bindings := self.scope.names.get(expression)) or _may_be_function(bindings[-1].value):
            self.rows.append((expression, _PASS, end, (self.number, end - 1, expression)))

    def _narrow(self, call: Node, arguments: Node) -> None:
        """Where the test has held, the variable is of that type; where it has failed, it is not."""
        parts = arguments.named_children
        if len(parts) != 2 or parts[0].type != "identifier" or (tested := self.any_instance(parts[1])) is None:
            return
        name, test = self.text(parts[0]), call
        held, failed = tested, (WITHOUT, name, tested)
        if (outer := call.parent) is not None and outer.type == "not_operator":
            held, failed, test, outer = failed, held, outer, outer.parent
        is_whole = outer is not None and outer.type != "boolean_operator"
        while outer is not None and outer.type == "boolean_operator" and outer.children[1].type == "and":
            outer = outer.parent
        if outer is None or outer.type not in ("if_statement", "elif_clause", "assert_statement"):
            return
        block = outer.parent if outer.type == "assert_statement" else outer.child_by_field_name("consequence")
        if block is None:
            return
        self.bind(name, Binding(held, test.start_byte, test.end_byte, block.end_byte))
        if is_whole and outer.type != "assert_statement" and (end := _otherwise_end(outer, block)) > block.end_byte:
            self.bind(name, Binding(failed, test.start_byte, block.end_byte + 1, end))


def _key(callee: Expression) -> str:
    """`Box` for `Box[int]`, too."""
    if isinstance(callee, str):
        return callee
    return last_name(callee[1] if isinstance(callee, tuple) and callee[0] == SUBSCRIPT else callee)


def _otherwise_end(clause: Node, block: Node) -> int:
    """Of the code that runs only if the test of this `if` or `elif` fails."""
    leaves = block.named_child_count and block.named_children[-1].type in _LEAVING
    around = clause.parent if leaves or clause.type == "elif_clause" else clause
    return (around or clause).end_byte


def _may_be_function(value: Expression) -> bool:
    return value is not None and value.__class__ is not int and value[0] not in (FOREIGN, SELF, ELEMENT, NTH)
