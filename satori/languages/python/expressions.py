"""Reads Python's expressions and annotations."""

import re
from types import NoneType

from tree_sitter import Node

from satori.core.word_cache import WordCache
from satori.extract.expressions import (
    NOTHING,
    SPREAD,
    TUPLE,
    Apply,
    Await,
    Builtin,
    Either,
    Element,
    Expression,
    InstanceOf,
    Item,
    Member,
    NamedArgument,
    Nth,
    Passed,
    SelfValue,
)
from satori.extract.reader import Reader, plain_names
from satori.extract.uses import Use
from satori.languages.python.terms import Subscript

NAMED = frozenset(("identifier", "attribute"))
_MAX_PARTS = 6
_PASS = Use.PASS.value  # Reading an enum's member is slow.
_KEPT = Use.KEPT.value
_WRITE = Use.WRITE.value
_NO_FUNCTIONS = frozenset((NoneType, int, Builtin, SelfValue, Element, Nth, Passed))
_READ_ARGUMENTS = frozenset(("none", "list", "list_comprehension", "subscript", "await", "boolean_operator",
                             "conditional_expression", "parenthesized_expression"))  # fmt: skip
_NO_ARGUMENTS = frozenset(("comment", "line_continuation", "list_splat", "dictionary_splat", "for_in_clause"))

_LITERALS: dict[str, Expression] = {
    **dict.fromkeys(("string", "concatenated_string"), Builtin("str")),
    **dict.fromkeys(("integer", "float", "true", "false", "comparison_operator", "not_operator"), Builtin("int")),
    "none": NOTHING,
}
_CONTAINERS = {
    **dict.fromkeys(("dictionary", "dictionary_comprehension"), "dict"),
    **dict.fromkeys(("set", "set_comprehension"), "set"),
    **dict.fromkeys(("list", "list_comprehension", "generator_expression"), "list"),
}
_WRAPPERS = frozenset(("parenthesized_expression", "type", "expression_statement"))
_TYPE_WORD = re.compile(r"[\w.]+|[][,|]")
_DOTTED = re.compile(rb"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+){0,8}")
_MAX_CACHED = 50_000


class _Dotted(WordCache[bytes, Member | str]):
    """Maps `a.b.c` to its expression, and any other text to None. Code repeats these, and nodes are slow to read."""

    def __missing__(self, text: bytes) -> Member | str | None:
        if not _DOTTED.fullmatch(text):
            return None
        if len(self) >= self.room:
            self.make_room()
        owner, _, name = text.rpartition(b".")
        found = self[text] = Member(self[owner], name.decode()) if owner else name.decode()
        return found


DOTTED = _Dotted(_MAX_CACHED)


class Expressions:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.source = reader.source
        self.text = reader.text

    def on_pass(self, node: Node) -> Expression:
        """Record a name or an attribute that is handed on, and return it."""
        end = node.end_byte
        expression = DOTTED[self.source[node.start_byte : end]] or self.value(node)
        self._hand_on(_PASS, expression, end)
        return expression

    def on_kept(self, node: Node) -> None:
        self.keep(self.value(node), node.end_byte)

    def keep(self, value: Expression, end: int) -> None:
        """Record the names whose values are returned or stored, and so may be called from anywhere."""
        if type(value) is Either:
            for option in value.options:
                self.keep(option, end)
        else:
            self._hand_on(_KEPT, value, end)

    def write(self, member: Member, value: Expression, end: int, is_bound: bool) -> None:
        """Record an assignment to an attribute, if it may be of a function. One that `is_bound` has its aliases."""
        if type(value) is Builtin or value == NOTHING or (value is None and is_bound):
            return
        self.reader.rows.append((member.name, _WRITE, end, (self.reader.number, end - 1, member, [value])))
        for other in () if is_bound else plain_names(value):
            self.reader.alias(other, member.name, end - 1, 0)

    def _hand_on(self, kind: int, expression: Expression, end: int) -> None:
        """Record a name or an attribute, unless it is a variable that cannot hold a function."""
        reader = self.reader
        if type(expression) is Member:
            reader.rows.append((expression.name, kind, end, (reader.number, end - 1, expression)))
        elif type(expression) is str:
            bindings = reader.scope.names.get(expression)
            if not bindings or type(bindings[-1].value) not in _NO_FUNCTIONS:
                reader.rows.append((expression, kind, end, (reader.number, end - 1, expression)))

    def pass_on(self, arguments: Node) -> None:
        """Record the names among a call's arguments, without reading the others."""
        for argument in arguments.named_children:
            kind = argument.type
            if kind in NAMED:
                self.on_pass(argument)
            elif kind == "keyword_argument" and (value := argument.child(2)) is not None and value.type in NAMED:
                self.on_pass(value)

    def arguments(self, node: Node) -> list[Expression]:
        """Read a call's arguments, and record those that are handed on. Literals are left unknown, to save time."""
        values: list[Expression] = []
        for argument in node.named_children:
            kind = argument.type
            label = None
            if kind == "keyword_argument":
                start = argument.start_byte
                label = self.source[start : self.source.find(b"=", start)].rstrip().decode(errors="replace")
                argument = argument.child(argument.child_count - 1) or argument
                kind = argument.type
            value: Expression = None
            if kind in NAMED:
                value = self.on_pass(argument)
            elif kind == "call":
                value = argument.end_byte
            elif kind in _READ_ARGUMENTS:
                value = self.value(argument)
                self.keep(value, argument.end_byte)
            elif kind in _NO_ARGUMENTS:
                if kind == "for_in_clause":  # The only argument is a generator.
                    return [None]
                values += [SPREAD] if "splat" in kind else []
                continue
            values.append(NamedArgument(label, value) if label else value)
        return values

    def callee(self, node: Node) -> Expression:
        """Read what is called. The grammar may take the star of `*f(x)` for a part of `f`."""
        return DOTTED[self.source[node.start_byte : node.end_byte].lstrip(b"* ")] or self.value(node)

    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind == "call":
            return node.end_byte
        if kind in NAMED:
            if dotted := DOTTED[self.source[node.start_byte : node.end_byte]]:
                return dotted
            if not (parts := node.children):
                return self.text(node)
            return Member(self.value(parts[0]), self.text(parts[-1]))
        if kind in _LITERALS:
            return _LITERALS[kind]
        if kind == "lambda":
            return self.reader.definition(node)
        return self._compound(kind, node)

    def _compound(self, kind: str, node: Node) -> Expression:
        if kind in _CONTAINERS:
            content = self._content(kind, node)
            name = _CONTAINERS[kind]
            return Builtin(name, (None, content) if name == "dict" else (content,))
        if node.named_child_count > _MAX_PARTS or not (parts := _parts(node)):
            return Builtin(TUPLE) if kind == "tuple" else None
        match kind:
            case "tuple" | "expression_list":
                return Builtin(TUPLE, tuple(map(self.value, parts)))
            case "subscript" if parts[-1].type == "slice":
                return self.value(parts[0])
            case "subscript" if parts[-1].type in ("string", "integer") and self.text(parts[0]) != "Optional":
                return Item(self.value(parts[0]))
            case "subscript":
                return Subscript(self.value(parts[0]), tuple(map(self.annotation, parts[1:])))
            case "await":
                return Await(self.value(parts[0]))
            case "boolean_operator" | "conditional_expression":
                return Either((self.value(parts[0]), self.value(parts[-1])))
            case "binary_operator" if parts[0].type == "string":
                return Builtin("str")
            case "binary_operator" if node.children[1].type == "|":
                return Either((self.value(parts[0]), self.value(parts[-1])))
            case "assignment" | "named_expression":
                return self.value(parts[-1])
        return self.value(parts[0]) if kind in _WRAPPERS else None

    def _content(self, kind: str, node: Node) -> Expression:
        """Return what a container's literal holds. The first items stand for all."""
        count = node.named_child_count
        first = node.named_child(0) if count else None
        if first is None:
            return None
        first = _item(first)
        if self.source.startswith(b"*", first.start_byte):  # It is unpacked.
            return Element(first.end_byte) if first.type == "call" and kind.endswith("comprehension") else None
        if kind not in ("list", "set", "dictionary"):  # Its own variables are not in sight where this is read.
            return first.end_byte if first.type == "call" else None
        if count == 1 or (first.type != "call" and first.type not in NAMED):
            return _LITERALS.get(first.type) if count > 1 else self.value(first)
        items = tuple(self.value(_item(item)) for item in node.named_children[:_MAX_PARTS] if not item.is_extra)
        return Either((*items, None) if count > _MAX_PARTS else items)

    def any_instance(self, types: Node) -> Expression:
        """Return a value of the class or of the tuple of classes that `isinstance` or `except` takes."""
        options = _parts(types) if types.type in ("tuple", "parenthesized_expression") else [types]
        if not options or len(options) > _MAX_PARTS or any(option.type not in NAMED for option in options):
            return None
        return InstanceOf(Either(tuple(map(self.annotation, options))))

    def instance(self, annotation: Node | None) -> InstanceOf | None:
        return None if annotation is None else InstanceOf(self.annotation(annotation))

    def annotation(self, node: Node) -> Expression:
        """Read a type from its text, since an annotation may be written as a string or hold one."""
        return _type(self.text(node))

    def type_parameters(self, node: Node) -> dict[str, Expression]:
        """Read `[T: Bound, U: (One, Other), *Rest]`, and give each name a value of its bound."""
        found: dict[str, Expression] = {}
        for parameter in _parts(node):
            name, _, bound = map(str.strip, self.text(parameter).partition(":"))
            bound = bound.strip("(,) ").replace(",", "|") if bound.startswith("(") else bound
            found[name.lstrip("*")] = InstanceOf(_type(bound)) if bound else None
        return found


def _type(text: str) -> Expression:
    if text.isidentifier() and text != "None":
        return text
    words = _TYPE_WORD.findall(re.sub(r"#.*", "", text[:2000]))
    words.reverse()
    return _union(words)


def _parts(node: Node) -> list[Node]:
    return [part for part in node.named_children if not part.is_extra]


def _item(node: Node) -> Node:
    return node.children[-1] if node.type == "pair" else node


def _union(words: list[str]) -> Expression:
    """Read a union of types off the end of `words`."""
    options = [_applied(words)]
    while words and words[-1] == "|":
        words.pop()
        options.append(_applied(words))
    return options[0] if len(options) == 1 else Either(tuple(options))


def _applied(words: list[str]) -> Expression:
    named: Expression = None
    if words and words[-1] not in "[],|":
        named, *members = words.pop().split(".")
        for member in members:
            named = Member(named, member)
    if not words or words[-1] != "[":
        return NOTHING if named == "None" else named
    arguments = []
    while words and words.pop() != "]":
        if words and words[-1] != "]":
            arguments.append(_union(words))
    return Apply(named, tuple(arguments)) if named else Builtin(TUPLE)
