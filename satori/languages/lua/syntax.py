import re

from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.parsing import text_of
from satori.extract.rules import BlockRules, CommentMarks, DefinitionMatch, Rules
from satori.languages.lua.reader import LuaReader
from satori.languages.roles import holds_tests

_MAX_TARGETS = 32  # Pairing a name with its value reads the whole statement.
_PATH = re.compile(r"\w++(?:[.:]\w++)*+")
_STRING_KEY = re.compile(r"""(\w++(?:\.\w++)*+)\[["']([^"'\n]++)["']\]""")
_IMPORT = re.compile(rb"require\b|pcall\(require\b")
_ALIASES = frozenset(("identifier", "dot_index_expression"))
_MARKS = CommentMarks(
    b"--[[", (b"]]", b"]]--"), re.compile(rb"^[ \t]*--(?:\[=*\[)?-*|\]=*\](?:--)?[ \t\r]*$", re.MULTILINE)
)


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    node = function = definition.node
    if node.type == "field":
        definition.name = definition.name.strip("\"'")
        function = node.child_by_field_name("value") or node
    elif not _split_path(definition):
        return None
    elif node.type == "assignment_statement":
        if (value := _value_of(definition)) is None:
            return None
        if value.type != "function_definition":
            return _variable(definition, value)
        definition.kind, function = "function", value
    if parameters := function.child_by_field_name("parameters"):
        definition.body = parameters.next_sibling
    return definition


def _split_path(definition: DefinitionMatch) -> bool:
    """Split `a.b:c` or `a.b["c"]` into the owner `a.b` and the name `c`. Return False for a computed key."""
    if keyed := _STRING_KEY.fullmatch(definition.name):
        owner, definition.name = keyed.groups()
    elif _PATH.fullmatch(definition.name):
        owner, _, definition.name = definition.name.replace(":", ".").rpartition(".")
    else:
        return False
    definition.owner = "" if owner in ("self", "_G") else owner
    return True


def _value_of(definition: DefinitionMatch) -> Node | None:
    targets, values = definition.node.children[0], definition.node.children[-1]
    if max(targets.named_child_count, values.named_child_count) > _MAX_TARGETS:
        return None
    pairs = zip(targets.children_by_field_name("name"), values.children_by_field_name("value"), strict=False)
    return next((value for target, value in pairs if target == definition.name_node), None)


def _variable(definition: DefinitionMatch, value: Node) -> DefinitionMatch | None:
    """Refine a variable. Imports and aliases define nothing, and in a block a table only lends its name."""
    block = definition.node.parent
    if block is not None and block.type == "variable_declaration":
        block = block.parent
    if block is None or block.type != "chunk":
        definition.kind = "scope"
        return definition if value.type == "table_constructor" else None
    return None if value.type in _ALIASES or _IMPORT.match(value.text or b"") else definition


def _classify_tables(definitions: list[DefinitionMatch]) -> list[DefinitionMatch]:
    """Make a table a class if a function of it takes `self`, and a module if it has other functions."""
    kinds: dict[str, str] = {}
    for definition in definitions:
        if definition.kind == "function" and ":" in text_of(definition.name_node):
            kinds[definition.owner] = "class"
        elif definition.kind == "function":
            kinds.setdefault(definition.owner, "module")
    for definition in definitions:
        if definition.kind == "constant":
            definition.kind = kinds.pop(f"{definition.owner}.{definition.name}".removeprefix("."), "constant")
    return definitions


RULES = Rules(
    "lua",
    ("lua/definitions.scm", "lua/uses.scm"),
    LuaReader,
    line_comments=(b"--",),
    comment_marks=_MARKS,
    wrappers=frozenset(("variable_declaration",)),
    refine=_refine,
    blocks=BlockRules("lua/blocks.scm", holds_tests("lua")),
    combine=_classify_tables,
    closing_word=b"end",
    namespace_owners=True,
)
EXTRACTOR = CodeExtractor(RULES)
