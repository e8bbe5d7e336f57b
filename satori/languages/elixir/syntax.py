import re

from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.outline import join_clauses
from satori.extract.parsing import text_of
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.elixir.forms import arguments_of, form_of, name_in, option, unguarded
from satori.languages.elixir.reader import ElixirReader
from satori.languages.roles import holds_tests

_MAX_ATTRIBUTES = 64
# Attributes that describe the definition below them.
_DESCRIBING = frozenset(("doc", "typedoc", "spec", "impl", "deprecated", "since", "tag"))
_RESERVED = _DESCRIBING | frozenset(
    """moduledoc shortdoc behaviour type typep opaque callback macrocallback optional_callbacks derive enforce_keys
    compile before_compile after_compile on_definition on_load external_resource dialyzer file vsn moduletag
    describetag fallback_to_any""".split()  # noqa: SIM905
)
_MODULE_PATH = re.compile(r"\w++(?:\.\w++)*+")


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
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
    elif name := name_in(unguarded(definition.name_node)):
        definition.name_node, definition.name = name, text_of(name)
    else:
        return None
    if node.type == "call":
        definition.body = _body(node)
        definition.prototype = definition.body is None and form_of(node) in ("def", "defp", "defmacro")
    _take_attributes(definition)
    return definition


def _module(definition: DefinitionMatch) -> DefinitionMatch | None:
    """Name a module. An implementation is named as the compiler names it: the protocol, then the type."""
    path = definition.name.removeprefix("__MODULE__.")
    if not _MODULE_PATH.fullmatch(path):
        return None
    if form_of(definition.node) == "defimpl" and (pair := option(definition.node, "for")):
        implementor = pair.children[-1]
        path += f".{text_of(implementor)}" if implementor.type == "alias" else ""
    definition.owner, _, definition.name = path.rpartition(".")
    definition.body = block = _body(definition.node)
    for statement in block.named_children[:_MAX_ATTRIBUTES] if block else ():
        if _attribute(statement) == "moduledoc":
            definition.doc = definition.doc or _prose(statement)
    return definition


def _body(call: Node) -> Node | None:
    return call.children[-1] if call.children[-1].type == "do_block" else option(call, "do")


def _attribute(node: Node) -> str:
    """Return `doc` for `@doc "Text"`, and so on. A component's `attr` and `slot` describe it as `@doc` does."""
    if node.type == "call":
        return "doc" if form_of(node) in ("attr", "slot") else ""
    is_set = node.type == "unary_operator" and node.children[0].type == "@" and node.children[-1].type == "call"
    return form_of(node.children[-1]) if is_set else ""


def _prose(attribute: Node) -> Node | None:
    texts = (part for value in arguments_of(attribute.children[-1]) for part in value.children)
    return next((text for text in texts if text.type == "quoted_content"), None)


def _take_attributes(definition: DefinitionMatch) -> None:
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


def _name_and_arity(definition: DefinitionMatch) -> tuple[str, int] | None:
    if (
        definition.kind not in ("function", "macro")
        or definition.node.type != "call"
        or definition.name_node.type == "string"
    ):
        return None
    heads = arguments_of(definition.node)
    return (definition.name, len(arguments_of(unguarded(heads[0])))) if heads else None


RULES = Rules(
    "elixir",
    ("elixir/definitions.scm", "elixir/uses.scm"),
    ElixirReader,
    line_comments=(b"#",),
    block_comments=False,
    refine=_refine,
    blocks=BlockRules("elixir/blocks.scm", holds_tests("elixir")),
    combine=lambda definitions: join_clauses(definitions, _name_and_arity),
    closing_word=b"end",
)
EXTRACTOR = CodeExtractor(RULES, dialects={".heex": None})  # A template, with no definitions.
