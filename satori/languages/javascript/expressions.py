"""Turns the syntax of values into expressions, and binds the members of classes, types and objects."""

from tree_sitter import Node

from satori.extract.expressions import (
    NOTHING,
    SELF,
    SELF_TYPE,
    SUPER,
    Await,
    Defined,
    Element,
    Expression,
    First,
    Guess,
    Import,
    Item,
    Member,
    Nth,
)
from satori.extract.reader import Reader
from satori.languages.javascript.annotations import Annotations
from satori.languages.javascript.members import Members, modifiers
from satori.languages.javascript.nodes import FUNCTIONS, WRAPPER, holds_code, key_name, parts, unwrapped
from satori.languages.javascript.terms import (
    CALLED,
    CONSTRUCTED,
    INDEXED,
    MAX_NESTING,
    MAX_PARTS,
    OBJECT,
    OWN,
    PRIMITIVE,
    STATIC,
    ValueOf,
    array_of,
    either,
    writable_facts,
)

_DEFINES = FUNCTIONS | {"class"}
_LITERALS: dict[str, Expression] = {
    **dict.fromkeys(("string", "template_string", "number", "true", "false", "regex", "unary_expression"), PRIMITIVE),
    **dict.fromkeys(("null", "undefined"), NOTHING),
}
_AROUND_A_VALUE = frozenset(("parenthesized_expression", "non_null_expression", "jsx_expression"))
_SAME_COMPONENT = frozenset(("memo", "forwardRef", "observer"))
_NAMES = frozenset(("identifier", "property_identifier", "import"))
_IMPORTS = ("require", "import")
_LOADS_LATE = frozenset(("lazy", "dynamic", "loadable", "defineAsyncComponent"))

_METHODS = frozenset(("method_definition", "method_signature", "abstract_method_signature"))
_FIELDS = frozenset(("field_definition", "public_field_definition", "property_signature"))
_NAMELESS = {"call_signature": OWN + CALLED, "construct_signature": OWN + CONSTRUCTED}


class Expressions:
    def __init__(self, reader: Reader, members: Members) -> None:
        self.reader = reader
        self.members = members
        self.text = reader.text
        self.types = Annotations(reader, self.value, self.read_body)
        self.this: dict[int, Expression] = {}  # What `this` is, by the number of the scope.
        self.expected: dict[int, Expression] = {}  # A value of the type that a node's place asks for, by its id.
        self._objects: dict[int, Defined] = {}  # The literals that have been read, by id.

    # Values

    def value(self, node: Node | None, depth: int = 0) -> Expression:
        if node is None or depth > MAX_NESTING:
            return None
        kind = node.type
        if kind == "identifier":
            return self.text(node)
        if kind == "member_expression":
            inner = node.children
            owner = self.value(inner[0], depth + 1)
            name = self.text(inner[-1])
            return "exports" if name == "exports" and owner == "module" else Member(owner, name)
        if kind in _LITERALS:
            return _LITERALS[kind]
        if kind in _DEFINES:
            return self.reader.definition(node)
        match kind:
            case "this":
                return self.this.get(self.reader.number)
            case "super":
                return SUPER
            case "new_expression":
                return node.end_byte
            case "call_expression":
                return self._result(node, depth + 1)
            case "object":
                return self._object(node, depth + 1)
            case "array":
                items = [self._array_item(item, depth + 1) for item in parts(node)[:2]]
                return array_of(either(items) if items else None)
        inner = parts(node) if node.named_child_count <= MAX_PARTS else []
        return self._compound_value(node, inner, depth + 1) if inner else None

    def named_value(self, node: Node | None, name: Node) -> Expression:
        """Return a value. If it is a function or a class, make it the symbol of this name."""
        if node is not None and (inner := unwrapped(node)).type in _DEFINES:
            return self.reader.definition(inner, name)
        return self.value(node)

    def declared_value(self, written: Node | None, name: Node, declared: Expression) -> Expression:
        """Return the value of a variable or a field. Its declared type wins, but not over a definition, which runs."""
        if written is None:
            return declared or NOTHING
        self.expect(written, declared)
        value = self.named_value(written, name)
        if not declared:
            return value
        if type(value) is not Defined:
            return First((declared, value)) if value else declared
        scope = self.reader.scopes[value.scope]
        if scope.flags & OBJECT:
            scope.bases.append(ValueOf(declared))
        return value

    def expect(self, node: Node, expected: Expression) -> None:
        """Note the type that a function or an object should have, which gives types to the parameters in it."""
        if expected:
            inner = unwrapped(node)
            if inner.type in FUNCTIONS or inner.type == "object":
                self.expected[inner.id] = expected
            elif inner.type == "array":
                for item in filter(holds_code, parts(inner)):
                    self.expected[item.id] = Element(expected)
                    self.value(item)

    def required(self, call: Node) -> Node | None:
        """Return the string in `require("a")` or `import("a")`, and None for any other call."""
        if not self.reader.source.startswith((b"require", b"import"), call.start_byte):
            return None
        callee = call.children[0]
        if callee.type != "import" and (callee.type != "identifier" or self.text(callee) != "require"):
            return None
        given = parts(call.child_by_field_name("arguments"))
        return given[0] if given and given[0].type == "string" else None

    def _compound_value(self, node: Node, inner: list[Node], depth: int) -> Expression:
        match node.type:
            case "await_expression":
                return Await(self.value(inner[0], depth))
            case "subscript_expression":
                return self._subscript(inner[0], inner[-1], depth)
            case "ternary_expression":
                return either([self.value(branch, depth) for branch in inner[1:]])
            case "binary_expression":
                operator = node.child_by_field_name("operator")
                if operator is None or operator.type not in ("&&", "||", "??"):
                    return PRIMITIVE
                sides = inner[1:] if operator.type == "&&" else inner
                return either([self.value(side, depth) for side in sides])
            case "as_expression":
                return self._cast(inner[0], inner[1:], depth)
            case "satisfies_expression":
                self.expect(inner[0], self.types.instance(inner[-1], depth))
                return self.value(inner[0], depth)
            case "type_assertion":
                return self._cast(inner[-1], parts(inner[0]), depth)
            case "assignment_expression" | "augmented_assignment_expression" | "sequence_expression":
                return self.value(inner[-1], depth)
        return self.value(inner[0], depth) if node.type in _AROUND_A_VALUE else None

    def _subscript(self, indexed: Node, index: Node, depth: int) -> Expression:
        owner = self.value(indexed, depth)
        key = self.text(index)
        if index.type == "string":
            return Member(owner, key[1:-1])
        if indexed.type == "this" and index.type == "identifier":
            return Member(owner, f"[{key}]")  # The key is a symbol, as in `[kClose]() {}`.
        return Nth(owner, int(key)) if len(key) == 1 and key.isdigit() else Item(owner)

    def _cast(self, operand: Node, types: list[Node], depth: int) -> Expression:
        cast = self.types.instance(types[0], depth) if types else None
        if cast and holds_code(operand):
            self.expect(operand, cast)
            self.value(operand, depth)
        return cast if cast and operand.type not in _DEFINES else self.value(operand, depth)

    def _array_item(self, item: Node, depth: int) -> Expression:
        if item.type == "spread_element":
            return Element(self.value(item.named_child(0), depth))
        return self.value(item, depth)

    def _result(self, call: Node, depth: int) -> Expression:
        """Return a call's result. Some calls only import, copy or wrap something, which is then plain from the text."""
        callee = call.children[0]
        owner = None
        if callee.type == "member_expression":
            owner, *_, callee = callee.children
        name = self.text(callee) if callee.type in _NAMES else ""
        if owner is not None and name == "bind":
            return self.value(owner, depth)
        if owner is not None and owner.type == "identifier" and self.text(owner) == "Object":
            return self._made_by_object(name, call, depth)
        if name in _IMPORTS and (module := self.required(call)) is not None:
            return Import(self.text(module)[1:-1])
        if name in _LOADS_LATE and (module := self._loaded_late(call)) is not None:
            return Guess(Member(Import(self.text(module)[1:-1]), "default"))
        if not WRAPPER.fullmatch(name):
            return call.end_byte
        inner = unwrapped(call)
        if inner.type in _DEFINES:
            return self.reader.definition(inner)
        return Guess(self.text(inner)) if inner.type == "identifier" and name in _SAME_COMPONENT else call.end_byte

    def _loaded_late(self, call: Node) -> Node | None:
        """Return the string in `lazy(() => import("a"))`, which stands for that module's component."""
        given = parts(call.child_by_field_name("arguments"))
        body = given[0].child_by_field_name("body") if given else None
        return self.required(body) if body is not None and body.type == "call_expression" else None

    def _made_by_object(self, method: str, call: Node, depth: int) -> Expression:
        given = parts(call.child_by_field_name("arguments"))[:MAX_PARTS]
        if given and method in ("freeze", "seal"):
            return self.value(given[0], depth)
        if given and method in ("create", "assign"):
            sources = given[:1] if method == "create" else given[::-1]
            return self.members.new_object(call, [self.value(source, depth) for source in sources])
        return call.end_byte

    # Lists of members

    def read_body(self, holder: int, body: Node) -> None:
        """Bind the members of a class or a type in the scope of that number."""
        members = self.members
        for member in body.named_children:
            kind = member.type
            if kind in _METHODS or kind in _FIELDS:
                self._named_member(holder, member)
            elif kind == "index_signature":
                members.add(holder, OWN + INDEXED, body, self.types.instance(member.child_by_field_name("type")))
            elif kind in _NAMELESS and not members.join_overloads(holder, _NAMELESS[kind], member, body):
                members.add(holder, _NAMELESS[kind], body, self.reader.definition(member))

    def _named_member(self, holder: int, member: Node) -> None:
        name = member.child_by_field_name("name") or member.child_by_field_name("property")
        if name is None:
            return
        words = modifiers(member, name)
        is_static = "static" in words or "static get" in words or self.text(name) == "constructor"
        key = (STATIC if is_static else OWN) + key_name(name)
        this = SELF_TYPE if is_static and key != f"{STATIC}constructor" else SELF
        if member.type in _METHODS:
            self.members.add_method(holder, key, member, name, this)
            return
        written = member.child_by_field_name("value")
        declared = self.types.instance(member.child_by_field_name("type"))
        if written is not None:
            self.members.receivers[unwrapped(written).id] = this
        binding = self.members.add(holder, key, name, self.declared_value(written, name, declared))
        if declared:
            self.members.settle(binding)

    def _object(self, node: Node, depth: int) -> Defined:
        if node.id in self._objects:
            return self._objects[node.id]
        written = parts(node)
        spreads = [self.value(member.named_child(0), depth) for member in written if member.type == "spread_element"]
        made = self._objects[node.id] = self.members.new_object(node, spreads[::-1])
        expected = self.expected.get(node.id)
        for member in written:
            if member.type == "shorthand_property_identifier":
                self.members.add(made.scope, OWN + self.text(member), member, self.text(member))
            elif (name := member.child_by_field_name("key") or member.child_by_field_name("name")) is not None:
                self._property(made, member, name, Member(expected, key_name(name)) if expected else None, depth)
        self.members.join_vue_options(made, written)
        if expected and holds_code(node):
            writable_facts(self.reader.scopes[made.scope]).expected = expected
        return made

    def _property(self, made: Defined, member: Node, name: Node, expected: Expression, depth: int) -> None:
        key = OWN + key_name(name)
        written = member.child_by_field_name("value")
        if written is None:
            function = member
            self.expected[member.id] = expected
            self.members.add_method(made.scope, key, member, name, made)
        elif written.type in _LITERALS:
            return
        else:
            function = unwrapped(written)
            self.expect(written, expected)
            if function.type not in FUNCTIONS:
                self.members.add(made.scope, key, name, self.value(written, depth))
                return
            self.members.add(made.scope, key, name, self.reader.definition(function, name))
            if function.type != "arrow_function":
                self.members.receivers[function.id] = made
        writable_facts(self.reader.scopes[self.reader.scope_number(function)]).holder = made.scope
