from tree_sitter import Node

from satori.extract.facts import Layout
from satori.extract.plain import PlainReader
from satori.languages.elixir.forms import arguments_of, form_of, name_in, option, unguarded

_DEFINING = frozenset(("def", "defp", "defdelegate", "defn", "defnp", "defmacro", "defmacrop", "defguard", "defguardp"))
_IMPORTING = frozenset(("alias", "import", "require", "use"))
_TYPE_SPECIFICATIONS = frozenset(("spec", "type", "typep", "opaque", "callback", "macrocallback"))
_MAX_ARITY = 255


class ElixirReader(PlainReader):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._arities: dict[int, int] = {}
        self._piped: set[int] = set()
        self._types_end = 0  # Up to here, what looks like a call names a type.

    def on_application(self, call: Node) -> None:
        if call.start_byte < self._types_end:
            return
        form = form_of(call) if call.children[0].type == "identifier" else ""
        given = arguments_of(call)
        if form in _DEFINING and given:
            self._define(unguarded(given[0]))
        elif form in _IMPORTING and given:
            self._import(given[0], option(call, "as"))
        elif form == "defimpl" and given:
            self.conform("", given[0])
        else:
            has_block = call.children[-1].type == "do_block"
            self._call(call, len(given) + has_block + (call.id in self._piped))

    def on_piped(self, stage: Node) -> None:
        """It has one more argument than it shows. The captures of one node come in no fixed order."""
        self._piped.add(stage.id)
        if stage.type == "call":
            self.on_application(stage)
        else:
            self._call(stage, 1)

    def on_reference(self, quotient: Node) -> None:
        """`&f/1`"""
        if len(arity := self.text(quotient.children[-1])) <= 3 and arity.isdecimal():
            self._call(quotient.children[0], int(arity))

    def on_attribute(self, call: Node) -> None:
        self.on_skip(call.children[0])
        if form_of(call) in _TYPE_SPECIFICATIONS:
            self._types_end = call.end_byte
        elif form_of(call) == "behaviour":
            for base in arguments_of(call):
                self.on_base(base)

    def arguments(self, name: Node) -> list[str] | None:
        return [""] * min(self._arities[name.start_byte], _MAX_ARITY)

    def _call(self, node: Node, arity: int) -> None:
        target = node.children[0] if node.type == "call" else node
        name = target.child_by_field_name("right") if target.type == "dot" else target
        if name is None or name.type != "identifier":
            return
        self._arities[name.start_byte] = max(arity, self._arities.get(name.start_byte, 0))
        if target.type != "dot":
            self.on_call(name)
        # `:ets.new()` is Erlang's, and `user.name` reads a map.
        elif target.children[0].type == "alias" or (target.children[0].type != "atom" and node.child_count > 1):
            self.on_member_call(name)

    def _define(self, head: Node) -> None:
        if name := name_in(head):
            self.on_skip(name)
            defaults = (
                each.type == "binary_operator" and each.children[1].type == "\\\\" for each in arguments_of(head)
            )
            self.takes(name, list(defaults))

    def _import(self, module: Node, renaming: Node | None) -> None:
        if module.type == "alias":
            self.on_import_name(module)
            if renaming:
                self.rename(renaming.children[-1], self.text(module))
        elif module.type == "dot":  # `alias A.{B, C}`
            for inner in module.children[-1].named_children:
                self.on_import_name(inner, f"{self.text(module.children[0])}.")
