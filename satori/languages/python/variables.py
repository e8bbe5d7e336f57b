"""Binds Python's variables in the scope and the branch to which they belong, and reads imports, which bind them too."""

from tree_sitter import Node

from satori.extract.expressions import Expression, Import, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.reader import Reader
from satori.extract.uses import END, FUNCTION, Binding, Scope, Use
from satori.languages.python.terms import REBOUND, Narrowed

_DEFINITIONS = ("function_definition", "class_definition")
_LOOPS = ("for_statement", "while_statement")
_SHORT_CIRCUITS = ("boolean_operator", "conditional_expression")
_MAX_CLIMB = 12


class Variables:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.receivers: dict[int, tuple[str, int]] = {}  # By scope: the name of `self`, and its class's scope.
        self.declared: dict[tuple[int, str], Expression] = {}  # By scope and name: a value of its annotated type.
        self._indents: dict[int, int] = {}  # By scope: the column of its own statements.
        self._shared: dict[tuple[int, str], bool] = {}  # By scope and name: `global`, as against `nonlocal`.
        self._nonlocals: list[tuple[str, Binding]] = []

    def assign(self, name: Node, value: Expression, start: int) -> None:
        """Give a variable a value from a position on."""
        reader = self.reader
        at = name.start_byte
        text = reader.source[at : name.end_byte].decode(errors="replace")
        if self._shared and (reader.number, text) in self._shared:
            self._assign_outside(text, value, start)
            return
        if self.declared and (declared := self.declared.get((reader.number, text))):
            reader.note_aliases(text, Binding(value, start - 1, start), reader.number)
            value = Narrowed(value, declared) if value else declared
        binding = Binding(value, start - 1, start, END, True, reader.layout.named.get(at, NO_SYMBOL))
        names = reader.scope.names
        if text not in names:
            names[text] = [binding]
        else:
            # Only now does its branch matter; at the scope's own indentation it has none. Parents are slow to find.
            if name.start_point[1] > self._indents.get(reader.number, 0):
                binding.end, loop = _branch(name)
                if names[text][0].start < loop:  # The next round starts with this value too.
                    names[text].append(Binding(value, start - 1, loop, loop, True))
            names[text].append(binding)
        if type(value) is not int and value:
            reader.note_aliases(text, binding, reader.number)

    def _assign_outside(self, name: str, value: Expression, start: int) -> None:
        """Add one more possibility to a `global` or `nonlocal` variable, for whatever reads it later."""
        reader = self.reader
        if self._shared[reader.number, name]:
            reader.bind(name, Binding(value, start - 1, END - 2, END - 2, True), 0)
            reader.scopes[0].flags |= REBOUND
        else:
            self._nonlocals.append((name, Binding(value, start - 1, start, start, True, scope=reader.number)))

    def finish(self) -> None:
        """Give each `nonlocal` assignment to the nearest function that binds the name, which it may do further down."""
        scopes = self.reader.scopes
        for name, binding in self._nonlocals:
            owner = scopes[binding.scope].parent
            while owner > 0 and (scopes[owner].kind != FUNCTION or name not in scopes[owner].names):
                owner = scopes[owner].parent
            if owner > 0:
                scopes[owner].names[name].append(binding)
                scopes[owner].flags |= REBOUND
                self.reader.note_aliases(name, binding, owner)

    def open_body(self, node: Node, kind: int, name: Node | None, body: Node) -> Scope:
        scope = self.reader.open(node, kind, name, body.start_byte)
        self._indents[self.reader.number] = body.start_point[1]
        return scope

    def on_global(self, node: Node) -> None:
        for name in node.named_children if self.reader.number else ():
            self._shared[self.reader.number, self.reader.text(name)] = node.type == "global_statement"

    def on_import(self, node: Node) -> None:
        for item in node.children_by_field_name("name"):
            dotted = item.child_by_field_name("name") or item
            module = self._module(dotted)
            if (alias := item.child_by_field_name("alias")) is not None:
                self.assign(alias, module, node.end_byte)
            elif dotted.child_count:
                first = dotted.children[0]
                self.assign(first, Import(self.reader.text(first)), node.end_byte)

    def on_import_from(self, node: Node) -> None:
        if (written := node.child_by_field_name("module_name")) is None:
            return
        module = self._module(written)
        if node.children[-1].type == "wildcard_import":
            self.reader.scope.wildcards.append(module)
        for item in node.children_by_field_name("name"):
            name = item.child_by_field_name("name") or item
            value = Member(module, self.reader.text(name))
            self.reader.refer(Use.IMPORT, name, value)
            self.assign(item.child_by_field_name("alias") or name, value, node.end_byte)

    def _module(self, written: Node) -> Expression:
        module = Import(self.reader.text(written).replace(" ", ""))
        self.reader.refer(Use.IMPORT, written, module, key=module.module.rpartition(".")[2] or ".")
        return module


def _branch(name: Node) -> tuple[int, int]:
    """Return the end of the innermost block that may not run, and the start of the innermost loop's body or 0."""
    node = name.parent
    end = END
    for _ in range(_MAX_CLIMB):
        if node is None or (outer := node.parent) is None:
            break
        if node.type == "for_statement":
            return min(end, node.end_byte), 0
        if node.type in _SHORT_CIRCUITS and not _is_left_operand(name, node):  # It may skip a `:=`.
            end = min(end, node.end_byte)
        if node.type == "block" and (holder := outer.type) != "with_statement":
            if holder in _DEFINITIONS:
                break
            end = min(end, node.end_byte)
            if holder in _LOOPS:
                return end, node.start_byte
        node = outer
    return end, 0


def _is_left_operand(name: Node, operator: Node) -> bool:
    return operator.type == "boolean_operator" and name.end_byte <= operator.children[0].end_byte
