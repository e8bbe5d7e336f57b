import re

from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.parsing import text_of
from satori.extract.rules import BlockRules, DefinitionMatch, Rules
from satori.languages.roles import holds_tests
from satori.languages.ruby.newer_syntax import respell
from satori.languages.ruby.reading.macros import delegate_prefix
from satori.languages.ruby.reading.place import field, literal_name, options_of
from satori.languages.ruby.reading.reader import RubyReader
from satori.languages.ruby.routes.reader import RailsRoutes

_MAX_OPTIONS = 8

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
    if node.type == "call":
        return _made_by_macro(definition)
    if node.type in ("method", "singleton_method", "alias"):
        definition.owner = _dotted(node.child_by_field_name("object"))
    else:
        path = node.child_by_field_name("name") or node.child_by_field_name("left")
        if path is not None and path.type == "scope_resolution":
            definition.owner = _dotted(path.child_by_field_name("scope"))
        if definition.kind == "constant":
            definition.kind = _kind_of(node.child_by_field_name("right"))
    if node.type in ("method", "singleton_method", "class", "module"):
        # An empty definition has no body node, and a comment may come before one.
        heading = (node.child_by_field_name(field) for field in ("parameters", "superclass", "name"))
        definition.body = next(part for part in heading if part is not None).next_sibling
    return definition


def _made_by_macro(definition: DefinitionMatch) -> DefinitionMatch | None:
    """Keep a symbol among a macro's arguments if the macro makes a method of it."""
    macro, listed = text_of(field(definition.node, "method")), field(definition.node, "arguments")
    if "attr" in macro:
        return definition
    if "delegat" in macro:
        return _forwarded(definition, macro, listed.named_children)
    if definition.name_node != listed.named_child(0) or (macro == "scope" and not _has_body(listed.named_children)):
        return None
    if macro.endswith("_method"):
        definition.kind = "method"
    return definition


def _has_body(arguments: list[Node]) -> bool:
    """Tell a model's `scope`, which takes a name and a lambda, from that of the routes."""
    body = arguments[-1]
    is_code = body.type in ("lambda", "parenthesized_statements") or body.child_by_field_name("block") is not None
    return is_code and len(arguments) == 2


def _forwarded(definition: DefinitionMatch, macro: str, arguments: list[Node]) -> DefinitionMatch | None:
    """Name a method that `delegate` or Forwardable makes. Each is its own argument, so that it has its own callee."""
    definition.node = definition.name_node
    if macro == "delegate":
        options = options_of(arguments[-_MAX_OPTIONS:])
        if "to" not in options:
            return None
        definition.signature = f"delegate :{definition.name}, to: {text_of(options['to'])}"
        definition.name = delegate_prefix(options) + definition.name
        return definition
    if definition.node == arguments[0] or not (macro.endswith("s") or definition.node == arguments[-1]):
        return None
    definition.signature = f"{macro} {text_of(arguments[0])}, :{literal_name(definition.node)}"
    return definition


def _in_namespaces(definitions: list[DefinitionMatch]) -> list[DefinitionMatch]:
    """Make methods of the functions in a module. Inside `class A`, `def A.b` is `def self.b`, and `A::B` is `B`."""
    around: list[tuple[int, str]] = []  # The end and the name of each class or module that is open.
    for definition in definitions:
        node = definition.node
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        if around and definition.kind == "function" and node.type in ("method", "alias"):
            definition.kind = "method"
        if around and definition.owner.rpartition(".")[2] == around[-1][1]:
            definition.owner = ""
        if node.type in ("class", "module"):
            around.append((node.end_byte, definition.name))
    return definitions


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
    RubyReader,
    line_comments=(b"#",),
    block_comments=False,
    respell=respell,
    refine=_refine,
    combine=_in_namespaces,
    blocks=BlockRules("ruby/blocks.scm", holds_tests("ruby")),
    closing_word=b"end",
    routes=(RailsRoutes,),
)
EXTRACTOR = CodeExtractor(RULES)
