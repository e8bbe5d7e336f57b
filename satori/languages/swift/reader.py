from tree_sitter import Node

from satori.extract.facts import Layout
from satori.extract.plain import ANY_LABEL, PlainReader

# The grammar reads `a + f()` as a call of `a + f`, and `!f()` as one of `!f`.
_OPERATIONS = frozenset(
    f"{kind}_expression"
    for kind in ("prefix", "additive", "multiplicative", "comparison", "equality", "conjunction", "disjunction")
) | {"nil_coalescing_expression", "ternary_expression", "await_expression", "try_expression", "range_expression"}


class SwiftReader(PlainReader):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._labels: dict[int, list[str]] = {}

    def on_application(self, call: Node) -> None:
        callee, suffix, is_member = call.children[0], call.children[-1], False
        if self.source.startswith(b"[", suffix.start_byte):  # A subscript.
            return
        while callee.type in _OPERATIONS or callee.type in ("navigation_expression", "navigation_suffix"):
            is_member = callee.children[0].type == "."
            callee = callee.children[-1]
        if callee.type == "simple_identifier":
            self._labels[callee.start_byte] = self._labels_in(suffix) + self._closure_after(call)
            (self.on_member_call if is_member else self.on_call)(callee)

    def on_function(self, function: Node) -> None:
        parameters: list[tuple[str, bool]] = []
        for part in function.children:
            if part.type == "parameter":
                if part.children[-1].type == "...":
                    return
                parameters.append((self.text(part.children[0]).strip("`"), False))
            elif part.type == "=" and parameters:
                parameters[-1] = parameters[-1][0], True
        if name := function.child_by_field_name("name"):
            self.takes(name, parameters)

    def on_type(self, declaration: Node) -> None:
        name = declaration.child_by_field_name("name")
        for part in declaration.children:
            if name and part.type == "inheritance_specifier" and (base := _last_name(part.children[-1])):
                if name.type == "user_type":
                    self.conform(self.text(_last_name(name) or name), base)
                else:
                    self.on_base(base)

    def arguments(self, name: Node) -> list[str] | None:
        return self._labels.get(name.start_byte)

    def _labels_in(self, suffix: Node) -> list[str]:
        labels = []
        for part in suffix.named_children:
            if part.type == "lambda_literal":
                labels.append(ANY_LABEL)
            elif part.type == "value_arguments":
                given = (each.child_by_field_name("name") for each in part.children if each.type == "value_argument")
                labels += [self.text(label).strip("`") if label else "_" for label in given]
        return labels

    def _closure_after(self, call: Node) -> list[str]:
        """In some places the grammar reads `f(a) { }` as a call of the result of `f(a)`."""
        if not self.source.startswith(b" {", call.end_byte):
            return []
        after = call.next_sibling
        return self._labels_in(after) if after and after.type == "call_suffix" else []


def _last_name(type_: Node) -> Node | None:
    return next((part for part in reversed(type_.children) if part.type == "type_identifier"), None)
