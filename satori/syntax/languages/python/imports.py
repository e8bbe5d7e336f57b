"""Python's imports, and the binding of names that they share with assignments."""

from tree_sitter import Node

from satori.syntax.facts import NO_SYMBOL, Layout
from satori.syntax.languages.python.expressions import Expressions
from satori.syntax.uses import END, FIRST, IMPORT, MEMBER, Binding, Expression, Use

_UNCONDITIONAL = frozenset(("function_definition", "class_definition", "with_statement"))
_MAX_CLIMB = 12


class Imports(Expressions):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.declared: dict[tuple[int, str], Expression] = {}  # By scope and name: a value of its annotated type.
        self._shared: set[tuple[int, str]] = set()  # Names that are `global` or `nonlocal` in a scope.

    def assign(self, name: Node, value: Expression, start: int) -> None:
        text = self.text(name)
        if self._shared and (self.number, text) in self._shared:
            return
        if declared := self.declared.get((self.number, text)):
            value = (FIRST, value, declared) if value else declared
        # A first binding has no earlier one to hide, so its branch does not matter; and parents are slow to find.
        end = _branch_end(name) if text in self.scope.names else END
        self.bind(text, Binding(value, start - 1, start, end, True, self.layout.named.get(name.start_byte, NO_SYMBOL)))

    def on_global(self, node: Node) -> None:
        self._shared.update((self.number, self.text(name)) for name in node.named_children)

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


def _branch_end(name: Node) -> int:
    """The end of the innermost block around it that may not run."""
    node = name.parent
    for _ in range(_MAX_CLIMB):
        if node is None or (outer := node.parent) is None:
            break
        if node.type == "for_statement" or (node.type == "block" and outer.type not in _UNCONDITIONAL):
            return node.end_byte
        if node.type == "block" and outer.type != "with_statement":
            break
        node = outer
    return END
