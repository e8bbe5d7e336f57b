"""Reads Spring's request mappings in Kotlin's grammar."""

from tree_sitter import Node

from satori.extract.routes.facts import Path
from satori.extract.routes.nodes import part, parts
from satori.languages.java.routes import Arguments, SpringRoutes
from satori.languages.kotlin.misread import top_level


class KotlinSpringRoutes(SpringRoutes):
    class_types = ("class_declaration", "object_declaration")

    def classes(self) -> list[Node]:
        """Find the classes. If more code follows one, the grammar may take its annotations for an expression."""
        if part(self.file.root, "prefix_expression") is None:
            return super().classes()
        return [node for node in top_level(self.file) if node.type in self.class_types]

    def string_part(self, node: Node) -> Path:
        if node.type.startswith("interpolated_"):
            return self.path(part(node) or node)
        return super().string_part(node)

    def name_of(self, definition: Node) -> Node | None:
        return part(definition, "type_identifier", "simple_identifier")

    def methods(self, node: Node) -> list[Node]:
        return parts(part(node, "class_body"), "function_declaration")

    def bases(self, node: Node) -> list[Node]:
        return parts(node, "delegation_specifier")

    def annotations(self, definition: Node) -> list[tuple[str, Arguments, Node]]:
        found = []
        for annotation in parts(part(definition, "modifiers"), "annotation"):
            call = part(annotation, "constructor_invocation") or annotation
            arguments: Arguments = {}
            for argument in parts(part(call, "value_arguments")):
                *key, value = parts(argument)
                arguments.setdefault(self.text(key[0]) if key else "value", []).extend(self._spread(value))
            found.append((self.text(part(call, "user_type")).rpartition(".")[2], arguments, annotation))
        return found

    def _spread(self, value: Node) -> list[Node]:
        if value.type == "call_expression" and self.text(part(value)) == "arrayOf":
            listed = part(part(value, "call_suffix"), "value_arguments")
            return [each for argument in parts(listed) for each in parts(argument)]
        return parts(value) if value.type == "collection_literal" else [value]
