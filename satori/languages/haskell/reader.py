import re

from tree_sitter import Node

from satori.extract.expressions import Import
from satori.extract.parsing import text_of
from satori.extract.plain import PlainReader

_TYPE_NAME = re.compile(r"\(*(?:[A-Z][\w']*+\.)*+([A-Z][\w']*)")
_AROUND_A_CONSTRUCTOR = frozenset(("parens", "apply", "signature"))
_BUILT_IN = {
    "unit": "Unit",
    "list": "List",
    "prefix_list": "List",
    "tuple": "Tuple",
    "prefix_tuple": "Tuple",
    "function": "Function",
}


def instance_type(instance: Node) -> str:
    """The type that an instance is for: the last one, if its class takes several."""
    types = instance.child_by_field_name("patterns")
    names = [_constructor_of(pattern) for pattern in reversed(types.named_children if types else [])]
    return next((name for name in names if not name[:1].islower()), names[0] if names else "")


def _constructor_of(node: Node) -> str:
    """Returns the outermost constructor of a type, or the variable that stands in its place."""
    while node.type in _AROUND_A_CONSTRUCTOR and node.named_children:
        node = node.named_children[0]
    text = text_of(node)
    if node.type in _BUILT_IN:
        return _BUILT_IN[node.type]
    if operator := node.child_by_field_name("operator"):
        return f"({text_of(operator)})"
    if found := _TYPE_NAME.match(text):
        return found[1]
    return "Function" if text == "(->)" else text


class HaskellReader(PlainReader):
    def on_value(self, name: Node) -> None:
        """A local binding, unless the signature above it has made it a symbol."""
        signature = name.parent.prev_named_sibling if name.parent else None
        if signature is None or signature.type != "signature" or signature.start_byte not in self.layout.named:
            self.on_local(name)

    def on_superclasses(self, context: Node) -> None:
        waiting = [context]
        for node in waiting:
            if node.type == "name":
                self.on_base(node)
            else:
                waiting += node.children[:1] if node.type == "apply" else node.named_children

    def on_instance(self, instance: Node) -> None:
        if base := instance.child_by_field_name("name"):
            self.conform(instance_type(instance), base)

    def on_module(self, statement: Node) -> None:
        if module := statement.child_by_field_name("module"):
            self.on_import_name(module)
            self.aliases[self.text(statement.child_by_field_name("alias") or module)] = Import(self.text(module))
