"""Python's imports, and the binding of names that they share with assignments."""

from tree_sitter import Node

from satori.extract.facts import NO_SYMBOL, Layout
from satori.extract.uses import END, IMPORT, MEMBER, Binding, Expression, Scope, Use
from satori.languages.python.expressions import NARROWED, Expressions

_DEFINITIONS = ("function_definition", "class_definition")
_LOOPS = ("for_statement", "while_statement")
_MAX_CLIMB = 12


class Imports(Expressions):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.declared: dict[tuple[int, str], Expression] = {}  # By scope and name: a value of its annotated type.
        self._indents: dict[int, int] = {}  # By scope: the column of its own statements.
        self._shared: dict[tuple[int, str], bool] = {}  # By scope and name: `global`, as against `nonlocal`.

    def assign(self, name: Node, value: Expression, start: int) -> None:
        at, names = name.start_byte, self.scope.names
        text = self.source[at : name.end_byte].decode(errors="replace")
        if self._shared and (self.number, text) in self._shared:
            if self._shared[self.number, text]:  # One more possibility, for whatever reads it later.
                self.bind(text, Binding(value, start - 1, END - 2, END - 2, True), 0)
            else:
                self.bind(text, Binding(value, start - 1, start, start, True), self.scope.parent)
            return
        if self.declared and (declared := self.declared.get((self.number, text))):
            self.note_aliases(text, Binding(value, start - 1, start), self.number)
            value = (NARROWED, value, declared) if value else declared
        binding = Binding(value, start - 1, start, END, True, self.layout.named.get(at, NO_SYMBOL))
        if text not in names:
            names[text] = [binding]
        else:
            # Only now does its branch matter; at the scope's own indentation it has none. Parents are slow to find.
            if name.start_point[1] > self._indents.get(self.number, 0):
                binding.end, loop = _branch(name)
                if names[text][0].start < loop:  # The next round starts with this value too.
                    names[text].append(Binding(value, start - 1, loop, loop, True))
            names[text].append(binding)
        if value.__class__ is not int and value:
            self.note_aliases(text, binding, self.number)

    def open_body(self, node: Node, kind: int, name: Node | None, body: Node) -> Scope:
        scope = self.open(node, kind, name, body.start_byte)
        self._indents[self.number] = body.start_point[1]
        return scope

    def on_global(self, node: Node) -> None:
        for name in node.named_children if self.number else ():
            self._shared[self.number, self.text(name)] = node.type == "global_statement"

    def on_import(self, node: Node) -> None:
        for item in node.children_by_field_name("name"):
            dotted = item.child_by_field_name("name") or item
            module = self._module(dotted)
            if (alias := item.child_by_field_name("alias")) is not None:
                self.assign(alias, module, node.end_byte)
            elif dotted.child_count:
                self.assign(first := dotted.children[0], (IMPORT, self.text(first)), node.end_byte)

    def on_import_from(self, node: Node) -> None:
        if (written := node.child_by_field_name("module_name")) is None:
            return
        module, end = self._module(written), node.end_byte
        if node.children[-1].type == "wildcard_import":
            self.scope.wildcards.append(module)
        for item in node.children_by_field_name("name"):
            name = item.child_by_field_name("name") or item
            value = MEMBER, module, self.text(name)
            self.refer(Use.IMPORT, name, value)
            self.assign(item.child_by_field_name("alias") or name, value, end)

    def _module(self, written: Node) -> Expression:
        name = self.text(written).replace(" ", "")
        self.refer(Use.IMPORT, written, (IMPORT, name), key=name.rpartition(".")[2] or ".")
        return IMPORT, name


def _branch(name: Node) -> tuple[int, int]:
    """The end of the innermost block around it that may not run, and the start of the innermost loop's body, or 0."""
    node, end = name.parent, END
    for _ in range(_MAX_CLIMB):
        if node is None or (outer := node.parent) is None:
            break
        if node.type == "for_statement":
            return min(end, node.end_byte), 0
        if node.type == "block" and (holder := outer.type) != "with_statement":
            if holder in _DEFINITIONS:
                break
            end = min(end, node.end_byte)
            if holder in _LOOPS:
                return end, node.start_byte
        node = outer
    return end, 0
