import re

from tree_sitter import Node

from satori.syntax.clauses import join_clauses
from satori.syntax.parsing import text_of
from satori.syntax.rules import Definition, Rules

_MAX_ATTRIBUTES = 64
# Attributes that describe the definition below them.
_DESCRIBING = frozenset(("doc", "typedoc", "spec", "impl", "deprecated", "since", "tag"))
_RESERVED = _DESCRIBING | frozenset(
    """moduledoc shortdoc behaviour type typep opaque callback macrocallback optional_callbacks derive enforce_keys
    compile before_compile after_compile on_definition on_load external_resource dialyzer file vsn moduletag
    describetag fallback_to_any""".split()  # noqa: SIM905
)
_MODULE_PATH = re.compile(r"\w++(?:\.\w++)*+")


def _refine(definition: Definition) -> Definition | None:
    node = definition.node
    if definition.kind == "constant":
        return None if definition.name in _RESERVED else definition
    if definition.kind == "field":
        definition.name = definition.name.strip(": \t\r\n")
        return definition
    if definition.kind in ("module", "interface"):
        return _module(definition)
    if definition.name_node.type == "string":
        definition.name = definition.name.strip('"')
    elif name := _name_in(_unguarded(definition.name_node)):
        definition.name_node, definition.name = name, text_of(name)
    else:
        return None
    if node.type == "call":
        definition.body = _body(node)
        definition.prototype = definition.body is None and _form(node) in ("def", "defp", "defmacro")
    _take_attributes(definition)
    return definition


def _module(definition: Definition) -> Definition | None:
    """An implementation is named as the compiler names it: the protocol, then the type."""
    path = definition.name.removeprefix("__MODULE__.")
    if not _MODULE_PATH.fullmatch(path):
        return None
    if _form(definition.node) == "defimpl" and (pair := _option(definition.node, "for")):
        implementor = pair.children[-1]
        path += f".{text_of(implementor)}" if implementor.type == "alias" else ""
    definition.owner, _, definition.name = path.rpartition(".")
    definition.body = block = _body(definition.node)
    for statement in block.named_children[:_MAX_ATTRIBUTES] if block else ():
        if _attribute(statement) == "moduledoc":
            definition.doc = definition.doc or _prose(statement)
    return definition


def _unguarded(head: Node) -> Node:
    """`f(x)` of `f(x) when a`, and of `f(x) :: t`."""
    while head.type == "binary_operator" and head.children[1].type in ("when", "::"):
        head = head.children[0]
    return head


def _name_in(head: Node) -> Node | None:
    """None where a macro computes it."""
    if head.type.endswith("_operator"):
        return head.child_by_field_name("operator")
    name = head.children[0] if head.type == "call" else head
    return name if name.type == "identifier" and name.text != b"unquote" else None


def _form(call: Node) -> str:
    return text_of(call.children[0])


def _arguments(call: Node) -> list[Node]:
    listed = call.named_child(1) if call.type == "call" and call.named_child_count > 1 else None
    return (
        [part for part in listed.named_children if not part.is_extra] if listed and listed.type == "arguments" else []
    )


def _option(call: Node, key: str) -> Node | None:
    pairs = [pair for part in _arguments(call) if part.type == "keywords" for pair in part.named_children]
    return next((pair for pair in pairs if pair.type == "pair" and _form(pair).strip() == f"{key}:"), None)


def _body(call: Node) -> Node | None:
    return call.children[-1] if call.children[-1].type == "do_block" else _option(call, "do")


def _attribute(node: Node) -> str:
    """`doc` for `@doc "Text"`. A component's `attr` and `slot` describe it as `@doc` does."""
    if node.type == "call":
        return "doc" if _form(node) in ("attr", "slot") else ""
    is_set = node.type == "unary_operator" and node.children[0].type == "@" and node.children[-1].type == "call"
    return _form(node.children[-1]) if is_set else ""


def _prose(attribute: Node) -> Node | None:
    texts = (part for value in _arguments(attribute.children[-1]) for part in value.children)
    return next((text for text in texts if text.type == "quoted_content"), None)


def _take_attributes(definition: Definition) -> None:
    before = definition.node
    for _ in range(_MAX_ATTRIBUTES):
        if (found := before.prev_named_sibling) is None:
            break
        before, name = found, _attribute(found)
        if name in _DESCRIBING:
            definition.start_line = before.start_point[0] + 1
            if name.endswith("doc"):
                definition.doc = _prose(before) or definition.doc
        elif before.type != "comment":
            break


def _name_and_arity(definition: Definition) -> tuple[str, int] | None:
    if (
        definition.kind not in ("function", "macro")
        or definition.node.type != "call"
        or definition.name_node.type == "string"
    ):
        return None
    return definition.name, len(_arguments(_unguarded(_arguments(definition.node)[0])))


RULES = Rules(
    "elixir",
    ("elixir/definitions.scm",),
    line_comments=(b"#",),
    block_comments=False,
    refine=_refine,
    combine=lambda definitions: join_clauses(definitions, _name_and_arity),
    closing_word=b"end",
)
DIALECTS = {".heex": Rules(outline=lambda _: [])}  # A template, with no definitions.
