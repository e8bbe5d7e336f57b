import re

from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.parsing import text_of
from satori.extract.plain import PlainReader
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.roles import holds_tests
from satori.languages.ruby.routes.reader import RailsRoutes

# Finding a parent starts from the root, so an unbounded climb is quadratic on generated code.
_MAX_CLIMB = 16

# The kind of a constant, by the call that makes its value.
_MAKERS = {
    "Struct.new": "class",
    "Class.new": "class",
    "Data.define": "class",
    "Module.new": "module",
    "Proc.new": "function",
    "proc": "function",
    "lambda": "function",
}
_CONSTANT_PATH = re.compile(r"(?:::)?[A-Z]\w*(?:::\w+)*")


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    node, name = definition.node, definition.name_node
    definition.name = definition.name.removeprefix(":")
    if name.type == "global_variable":
        return None
    if node.type in ("method", "singleton_method", "alias"):
        if _enclosing_namespace(node):
            definition.kind = "method"
        definition.owner = _owner(node, node.child_by_field_name("object"))
    elif node.type != "call":
        if (path := name.parent) is not None and path.type == "scope_resolution":
            definition.owner = _owner(node, path.child_by_field_name("scope"))
        if definition.kind == "constant":
            definition.kind = _kind_of(node.child_by_field_name("right"))
    if node.type in ("method", "singleton_method", "class", "module"):
        # An empty definition has no body node, and a comment may come before one.
        heading = (node.child_by_field_name(field) for field in ("parameters", "superclass", "name"))
        definition.body = next(part for part in heading if part is not None).next_sibling
    return definition


def _owner(node: Node, receiver: Node | None) -> str:
    """Name a definition's owner. Inside `class A`, `def A.b` is `def self.b`, and `A::B` is `B`."""
    owner = _dotted(receiver)
    return "" if not owner or owner.rpartition(".")[2] == _enclosing_namespace(node) else owner


def _enclosing_namespace(node: Node) -> str:
    for _ in range(_MAX_CLIMB):
        if (parent := node.parent) is None:
            break
        node = parent
        if node.type in ("class", "module"):
            return _dotted(node.child_by_field_name("name")).rpartition(".")[2]
    return ""


def _dotted(path: Node | None) -> str:
    """Spell `A::B` as `A.B`. Return "" for `self` or any other expression."""
    text = "" if path is None else text_of(path)
    return text.removeprefix("::").replace("::", ".") if _CONSTANT_PATH.fullmatch(text) else ""


def _kind_of(value: Node | None) -> str:
    if value is not None and value.type == "lambda":
        return "function"
    if value is None or value.type != "call":
        return "constant"
    parts = (value.child_by_field_name(field) for field in ("receiver", "method"))
    maker = ".".join(text_of(part) for part in parts if part is not None)
    return _MAKERS.get(maker.removeprefix("::"), "constant")


RULES = Rules(
    "ruby",
    ("ruby/definitions.scm", "ruby/uses.scm"),
    PlainReader,
    line_comments=(b"#",),
    block_comments=False,
    refine=_refine,
    blocks=BlockRules("ruby/blocks.scm", holds_tests("ruby")),
    closing_word=b"end",
    routes=(RailsRoutes,),
)
EXTRACTOR = CodeExtractor(RULES)
