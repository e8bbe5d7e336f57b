# mypy: ignore-errors
"""JavaScript's expressions, in the shared terms."""

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.languages.javascript.expressions import FUNCTIONS, unwrapped
from satori.languages.javascript.reading.terms import NOTHING, OBJECT, VALUE_OF
from satori.languages.javascript.reading.types import MAX_NESTING, MAX_PARTS, Types, either, parts
from satori.legacy.uses import (
    AWAIT,
    CLASS,
    ELEMENT,
    FOREIGN,
    GUESS,
    IMPORT,
    ITEM,
    MEMBER,
    NTH,
    SUPER,
    Expression,
    last_name,
)

DEFINES = FUNCTIONS | {"class"}
PRIMITIVE = (FOREIGN, "")
LITERALS: dict[str, Expression] = {
    **dict.fromkeys(("string", "template_string", "number", "true", "false", "regex", "unary_expression"), PRIMITIVE),
    **dict.fromkeys(("null", "undefined"), NOTHING),
}

_WRAPPERS = frozenset(("parenthesized_expression", "non_null_expression", "satisfies_expression", "jsx_expression"))
_SAME_COMPONENT = frozenset(("memo", "forwardRef", "observer"))


class Values(Types):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.this: dict[int, Expression] = {}  # By scope.
        self.expected: dict[int, Expression] = {}  # By node: a value of the type that its place asks for.

    def literal(self, node: Node, depth: int) -> Expression:
        raise NotImplementedError

    def value(self, node: Node | None, depth: int = 0) -> Expression:
        if node is None or depth > MAX_NESTING:
            return None
        kind = node.type
        if kind == "identifier":
            return self.text(node)
        if kind == "member_expression":
            owner, name = self.value(node.child(0), depth + 1), self.text(node.children[-1])
            return "exports" if owner == "module" and name == "exports" else (MEMBER, owner, name)
        if kind in LITERALS:
            return LITERALS[kind]
        if kind in DEFINES:
            return self.definition(node)
        match kind:
            case "this":
                return self.this.get(self.number)
            case "super":
                return (SUPER,)
            case "new_expression":
                return node.end_byte
            case "call_expression":
                return self._result(node, depth + 1)
            case "object":
                return self.literal(node, depth + 1)
            case "array":
                return self._array(node, depth + 1)
        inner = parts(node) if node.named_child_count <= MAX_PARTS else []
        return self._compound(node, inner, depth + 1) if inner else None

    def _compound(self, node: Node, inner: list[Node], depth: int) -> Expression:
        match node.type:
            case "await_expression":
                return AWAIT, self.value(inner[0], depth)
            case "subscript_expression":
                owner, key = self.value(inner[0], depth), self.text(inner[-1])
                if inner[-1].type == "string":
                    return MEMBER, owner, key[1:-1]
                if inner[0].type == "this" and inner[-1].type == "identifier":
                    return MEMBER, owner, f"[{key}]"  # A symbol, as in `[kClose]() {}`.
                return (NTH, owner, int(key)) if len(key) == 1 and key.isdigit() else (ITEM, owner)
            case "ternary_expression":
                return either([self.value(branch, depth) for branch in inner[1:]])
            case "binary_expression":
                operator = node.child_by_field_name("operator")
                if operator is None or operator.type not in ("&&", "||", "??"):
                    return PRIMITIVE
                return either([self.value(side, depth) for side in inner[operator.type == "&&" :]])
            case "as_expression" | "type_assertion":
                operand, written = (
                    (inner[0], inner[1:]) if node.type == "as_expression" else (inner[-1], parts(inner[0]))
                )
                cast = self.instance(written[0], depth) if written else None
                return cast if cast and operand.type not in DEFINES else self.value(operand, depth)
            case "assignment_expression" | "augmented_assignment_expression" | "sequence_expression":
                return self.value(inner[-1], depth)
        return self.value(inner[0], depth) if node.type in _WRAPPERS else None

    def _array(self, node: Node, depth: int) -> Expression:
        items = [
            (ELEMENT, self.value(item.named_child(0), depth))
            if item.type == "spread_element"
            else self.value(item, depth)
            for item in parts(node)[:2]
        ]
        return FOREIGN, "Array", either(items) if items else None

    def _result(self, call: Node, depth: int) -> Expression:
        """Some calls only import, copy or wrap something, which is then plain from the text."""
        callee = call.children[0]
        if callee.type == "member_expression":
            owner, name = callee.children[0], self.text(callee.children[-1])
            if name == "bind":
                return self.value(owner, depth)
            if owner.type == "identifier" and self.text(owner) == "Object":
                return self._made_by_object(name, call, depth)
        elif (module := self.required(call)) is not None:
            return IMPORT, self.text(module)[1:-1]
        if (inner := unwrapped(call)).type in DEFINES:
            return self.definition(inner)
        if inner.type == "identifier" and last_name(self.value(callee, MAX_NESTING)) in _SAME_COMPONENT:
            return GUESS, self.text(inner)
        return call.end_byte

    def _made_by_object(self, method: str, call: Node, depth: int) -> Expression:
        given = parts(call.child_by_field_name("arguments"))[:MAX_PARTS]
        if given and method in ("freeze", "seal"):
            return self.value(given[0], depth)
        if given and method in ("create", "assign"):
            sources = given[:1] if method == "create" else given[::-1]
            return self.new_object(call, [self.value(source, depth) for source in sources])
        return call.end_byte

    def new_object(self, node: Node, sources: list[Expression]) -> Expression:
        """It has the members of each of `sources`. Its scope is never opened, since it binds no names."""
        made = self.definition(node)
        scope = self.scopes[made[1]]
        scope.kind, scope.flags = CLASS, OBJECT
        scope.bases = [(VALUE_OF, source) for source in sources if source and source != NOTHING]
        return made

    def required(self, call: Node) -> Node | None:
        """The string in `require("a")` or `import("a")`."""
        callee = call.children[0]
        if callee.type != "import" and (callee.type != "identifier" or self.text(callee) != "require"):
            return None
        given = parts(call.child_by_field_name("arguments"))
        return given[0] if given and given[0].type == "string" else None

    def named_value(self, node: Node | None, name: Node) -> Expression:
        """A function or a class that is written here is the symbol of that name."""
        if node is not None and (inner := unwrapped(node)).type in DEFINES:
            return self.definition(inner, name)
        return self.value(node)

    def expect(self, node: Node | None, expected: Expression) -> None:
        if expected and node is not None and ((inner := unwrapped(node)).type in FUNCTIONS or inner.type == "object"):
            self.expected[inner.id] = expected
