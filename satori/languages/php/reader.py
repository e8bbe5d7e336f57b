from tree_sitter import Node

from satori.extract.plain import PlainReader


class PhpReader(PlainReader):
    def on_use(self, declaration: Node) -> None:
        """`use A\\B as C` and `use A\\{B, C}`."""
        group = declaration.child_by_field_name("body")
        prefix = "".join(f"{self.text(part)}." for part in declaration.children if part.type == "namespace_name")
        for clause in (group or declaration).named_children:
            if clause.type == "namespace_use_clause" and (name := clause.named_child(0)):
                self.on_import_name(name, prefix)
                if alias := clause.child_by_field_name("alias"):
                    self.rename(alias, self.text(name).rpartition("\\")[2])

    def on_include(self, node: Node) -> None:
        """The string at its end: `__DIR__ . '/a.php'`."""
        while node.type not in ("string", "encapsed_string") and node.named_child_count:
            node = node.named_children[-1]
        if node.named_child_count == 1:
            self.on_import(node)
