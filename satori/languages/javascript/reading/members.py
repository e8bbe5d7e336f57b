# mypy: ignore-errors
"""The members that are written inside classes, interfaces and object literals."""

from tree_sitter import Node

from satori.extract.facts import NO_SYMBOL, Layout
from satori.languages.javascript.expressions import FUNCTIONS, key_name, unwrapped
from satori.languages.javascript.reading import terms
from satori.languages.javascript.reading.jsdoc import Doc, read_doc
from satori.languages.javascript.reading.terms import HOLDER, NOTHING, OVERLOADS, OWN, SIGNATURE, STATIC
from satori.languages.javascript.reading.types import parts
from satori.languages.javascript.reading.values import LITERALS, Values
from satori.legacy.uses import (
    CLASS,
    DEFINITION,
    END,
    FIRST,
    GETTER,
    MEMBER,
    SELF,
    SELF_TYPE,
    TYPE,
    Binding,
    Expression,
    Scope,
)

_METHODS = frozenset(("method_definition", "method_signature", "abstract_method_signature"))
_FIELDS = frozenset(("field_definition", "public_field_definition", "property_signature"))
_NAMELESS = {"call_signature": terms.CALLED, "construct_signature": terms.CONSTRUCTED}
_MAX_DOC_GAP = 200
_NO_DOC = Doc()


def extra_of(scope: Scope) -> dict[str, Expression]:
    if scope.extra is None:
        scope.extra = {}
    extra: dict[str, Expression] = scope.extra
    return extra


class Members(Values):
    typed = False  # In TypeScript, comments give no types and assignments declare no members.

    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.receivers: dict[int, Expression] = {}  # By node: what `this` is in a function.
        self.settled: set[int] = set()  # The `id` of each binding that no assignment adds to.
        self.component: Expression = None  # The last object that holds the options of a Vue component.
        self._literals: dict[int, Expression] = {}
        self._doc, self._doc_end = _NO_DOC, 0

    def on_comment(self, node: Node) -> None:
        if self.source.startswith(b"/**", node.start_byte):
            self._doc, self._doc_end = read_doc(self.text(node)), node.end_byte
            for name, meant in self._doc.types.items():
                self.bind(name, Binding(meant, node.start_byte, 0, spaces=TYPE))

    def doc_of(self, node: Node) -> Doc:
        """The comment right above the line on which it starts, unless it is inside something else on that line."""
        if self._doc_end and 0 <= node.start_byte - self._doc_end < _MAX_DOC_GAP:
            gap = self.source[self._doc_end : node.start_byte].lstrip()
            if not any(mark in gap for mark in b"\n({;"):
                return self._doc
        return _NO_DOC

    def add_member(self, holder: int, key: str, name: Node, value: Expression) -> Binding:
        symbol = self.layout.named.get(name.start_byte, NO_SYMBOL)
        return self.bind(key, Binding(value, name.start_byte, 0, END, False, symbol), holder)

    def overload(self, earlier: list[Binding], node: Node, name: Node) -> bool:
        """A function joins the signatures before it. Their one binding is the implementation, or else the first."""
        own = self.definition(node, name)
        if node.child_by_field_name("body") is None:
            self.scopes[own[1]].flags |= SIGNATURE
        last = earlier[-1].value if earlier else None
        if last.__class__ is not tuple or last[0] != DEFINITION or not self.scopes[last[1]].flags & SIGNATURE:
            return False
        signatures = extra_of(self.scopes[last[1]]).setdefault(OVERLOADS, [last[1]])
        if self.scopes[own[1]].flags & SIGNATURE:
            signatures.append(own[1])
        else:
            extra_of(self.scopes[own[1]])[OVERLOADS] = extra_of(self.scopes[last[1]]).pop(OVERLOADS)
            earlier[-1].value, earlier[-1].symbol = own, self.layout.named.get(name.start_byte, NO_SYMBOL)
        return True

    def inline_type(self, node: Node) -> Expression:
        made = self.definition(node)
        if self.scopes[made[1]].kind != CLASS:
            self.scopes[made[1]].kind = CLASS
            self.read_members(made[1], node)
        return made

    def read_members(self, holder: int, body: Node) -> None:
        """Of a class or a type."""
        for member in body.named_children:
            kind = member.type
            name = member.child_by_field_name("name") or member.child_by_field_name("property")
            if kind in _NAMELESS:
                if not self.overload(self.scopes[holder].names.get(key := OWN + _NAMELESS[kind], []), member, body):
                    self.add_member(holder, key, body, self.definition(member))
            elif kind == "index_signature":
                self.add_member(holder, OWN + terms.INDEXED, body, self.instance(member.child_by_field_name("type")))
            elif name is not None and (kind in _METHODS or kind in _FIELDS):
                words = self._modifiers(member, name)
                is_static = "static" in words or "static get" in words or self.text(name) == "constructor"
                key = (STATIC if is_static else OWN) + key_name(name)
                this = (SELF_TYPE,) if is_static and key != f"{STATIC}constructor" else (SELF,)
                if kind in _METHODS:
                    self._method(holder, key, member, name, this)
                else:
                    self._field(holder, key, member, name, this)

    def _modifiers(self, member: Node, name: Node) -> list[str]:
        return [child.type for child in member.children if child.end_byte <= name.start_byte]

    def _method(self, holder: int, key: str, method: Node, name: Node, this: Expression) -> None:
        self.receivers[method.id] = this
        words = self._modifiers(method, name)
        own = self.definition(method, name)
        if "get" in words or "static get" in words:
            self.scopes[own[1]].flags |= GETTER
        if "set" not in words and not self.overload(self.scopes[holder].names.get(key, []), method, name):
            self.settled.add(id(self.add_member(holder, key, name, own)))

    def _field(self, holder: int, key: str, field: Node, name: Node, this: Expression) -> None:
        written, declared = field.child_by_field_name("value"), self.instance(field.child_by_field_name("type"))
        if written is not None:
            self.receivers[unwrapped(written).id] = this
        value = self.declared_value(written, name, declared) if written or declared else NOTHING
        binding = self.add_member(holder, key, name, value)
        if declared:
            self.settled.add(id(binding))

    def on_documented_field(self, node: Node) -> None:
        """Comments are met after the class has read its members."""
        if (declared := self.doc_of(node).type) and (name := node.child_by_field_name("property")) is not None:
            for binding in self.scope.names.get(OWN + key_name(name), ()):
                binding.value = FIRST, declared, binding.value

    def declared_value(self, written: Node | None, name: Node, declared: Expression) -> Expression:
        """A declared type wins, except over a definition: that is what runs."""
        self.expect(written, declared)
        value = self.named_value(written, name)
        if not declared or value.__class__ is not tuple or value[0] != DEFINITION:
            return (FIRST, declared, value) if declared and value else declared or value
        if (scope := self.scopes[value[1]]).flags & terms.OBJECT:
            scope.bases.append((terms.VALUE_OF, declared))
        return value

    def literal(self, node: Node, depth: int) -> Expression:
        if node.id in self._literals:
            return self._literals[node.id]
        members = parts(node)
        spreads = [self.value(member.named_child(0), depth) for member in members if member.type == "spread_element"]
        made = self._literals[node.id] = self.new_object(node, spreads[::-1])
        expected = self.expected.get(node.id)
        for member in members:
            if member.type == "shorthand_property_identifier":
                self.add_member(made[1], OWN + self.text(member), member, self.text(member))
            elif (name := member.child_by_field_name("key") or member.child_by_field_name("name")) is not None:
                self._property(made, member, name, expected and (MEMBER, expected, key_name(name)), depth)
        self._join_options(made, members)
        return made

    def _property(self, made: Expression, member: Node, name: Node, expected: Expression, depth: int) -> None:
        key, written = OWN + key_name(name), member.child_by_field_name("value")
        function = member if written is None else unwrapped(written)
        if written is None:
            self.expected[member.id] = expected
            self._method(made[1], key, member, name, made)
        elif written.type not in LITERALS:
            self.expect(written, expected)
            is_function = function.type in FUNCTIONS
            self.add_member(
                made[1], key, name, self.named_value(written, name) if is_function else self.value(written, depth)
            )
            if is_function and function.type != "arrow_function":
                self.receivers[function.id] = made
        if written is None or function.type in FUNCTIONS:
            extra_of(self.scopes[self.definition(function)[1]])[HOLDER] = made[1]

    def _join_options(self, made: Expression, members: list[Node]) -> None:
        """All functions among the options of a Vue component have one `this`, which has its `methods`."""
        scope = self.scopes[made[1]]
        if f"{OWN}methods" not in scope.names:
            return
        self.component = made
        scope.bases.append((terms.VALUE_OF, scope.names[f"{OWN}methods"][0].value))
        for group in filter(None, (member.child_by_field_name("value") for member in members)):
            for member in parts(group) if group.type == "object" else ():
                if (function := member.child_by_field_name("value") or member).id in self.receivers:
                    self.receivers[function.id] = made
