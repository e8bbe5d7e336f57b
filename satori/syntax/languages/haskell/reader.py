import re

from tree_sitter import Node

from satori.syntax.parsing import text_of
from satori.syntax.plain import PlainReader
from satori.syntax.uses import IMPORT

_TYPE_NAME = re.compile(r"\(*(?:[A-Z][\w']*+\.)*+([A-Z][\w']*)")


def instance_type(instance: Node) -> str:
    """The type that an instance is for: the last one, if its class takes several."""
    types = instance.child_by_field_name("patterns")
    for pattern in reversed(types.named_children if types else []):
        if found := _TYPE_NAME.match(text_of(pattern)):
            return found[1]
        if pattern.type in ("list", "tuple", "unit"):
            return pattern.type.title()
    return ""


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
            self.aliases[self.text(statement.child_by_field_name("alias") or module)] = IMPORT, self.text(module)
