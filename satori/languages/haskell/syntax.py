import re

from msgspec.structs import replace
from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.outline import join_clauses
from satori.extract.parsing import text_of
from satori.extract.rules import CommentMarks, DefinitionMatch, Rules
from satori.languages.haskell.reader import HaskellReader, instance_type

_NOT_CODE = frozenset(("comment", "haddock", "cpp", "pragma"))
_CONSTRUCTORS = frozenset(("data_constructor", "gadt_constructor", "newtype_constructor"))
_MEMBERS = frozenset(("class_declarations", "instance_declarations"))
# The type of a function, or of an action such as `IO ()` or `Parser Int`: any applied type but a container.
_RUNS = re.compile(
    rb"->|=>|\xe2\x86\x92|::\s*+(?!(?:\w++\.)?(?:Maybe|Either|\w*(?:Map|Set|Ref|Var|Vector))\b)[A-Z][\w.]*+ +[\w(\[]"
)
_LINE_COMMENT = re.compile(r"(?<=\s)--+(?:\s.*)?$", re.MULTILINE)
_NOISE = re.compile(
    rb"""^[ \t]*+--[ ]?\^.*(?:\n(?![ \t]*+--[ ]?\|).*)*+  # It describes what is above it.
    | ^[ \t]*+(?:--+|\{-)(?:[ ]?\||[ ]-+)?
    | -\}[ \t\r]*+$""",
    re.MULTILINE | re.VERBOSE,
)


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    node = definition.node
    definition.name = definition.name.strip("()` ")
    definition.end_line = _last_line_of_code(node)
    if node.type == "instance":
        definition.name = instance_type(node) or definition.name.rpartition(".")[2]
    elif node.type in _CONSTRUCTORS:
        return _constructor(definition)
    elif node.type in ("signature", "bind"):
        if (block := node.parent) is None or block.type == "foreign_export":
            return None
        if block.type in _MEMBERS or _is_code(node):
            definition.kind = "function"
        if node.type == "signature":
            definition.signature = " ".join(_LINE_COMMENT.sub("", text_of(node)).split())
    elif node.type == "function":
        definition.body = node.child_by_field_name("match")
    return definition


def _constructor(definition: DefinitionMatch) -> DefinitionMatch | None:
    """Refine a data constructor. One that has its type's name is dropped, since the type stands for it."""
    declaration = definition.node.parent
    if declaration is not None and declaration.type.endswith("_constructors"):
        declaration = declaration.parent
    name = declaration.child_by_field_name("name") if declaration else None
    if name is not None and text_of(name) == definition.name:
        return None
    if definition.node.children[-1].type == "record":  # Its fields belong to the type.
        definition.node = definition.name_node
    return definition


def _is_code(node: Node) -> bool:
    if node.type == "signature":
        return _RUNS.search(node.text or b"") is not None
    match = node.child_by_field_name("match")
    value = match.child_by_field_name("expression") if match else None
    if value is not None and value.type == "do":
        return node.parent is not None and node.parent.type == "declarations"
    return value is not None and value.type in ("lambda", "lambda_case", "lambda_cases")


def _last_line_of_code(node: Node) -> int:
    """Find where code ends. An indented block's node runs on over the comment of the next declaration."""
    while code := [part for part in node.children if part.type not in _NOT_CODE and part.end_byte > part.start_byte]:
        node = code[-1]
    return node.end_point[0] + 1


def _identity(definition: DefinitionMatch) -> str | None:
    return definition.name if definition.node.type in ("signature", "function", "bind", "pattern_synonym") else None


def _combine(definitions: list[DefinitionMatch]) -> list[DefinitionMatch]:
    """Join clauses, then drop local values. Whether a local binding is a function may show only in its signature."""
    joined = join_clauses(definitions, _identity)
    return [each for each in joined if each.kind != "constant" or not _is_local(each.node)]


def _is_local(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "local_binds"


def _without_prose(source: bytes) -> bytes:
    r"""Blank the prose of a literate file. Code is behind `>` or between `\begin{code}` and `\end{code}`."""
    lines = []
    in_code = False
    for line in source.split(b"\n"):
        in_code &= not line.startswith(rb"\end{code}")
        if in_code:
            lines.append(line)
        else:
            lines.append(b" " + line[1:] if line.startswith(b">") else b" " * len(line))
        in_code |= line.startswith(rb"\begin{code}")
    return b"\n".join(lines)


RULES = Rules(
    "haskell",
    ("haskell/definitions.scm", "haskell/uses.scm"),
    HaskellReader,
    line_comments=(b"--",),
    comment_marks=CommentMarks(b"{-", (b"-}",), _NOISE),
    refine=_refine,
    combine=_combine,
    annotation_line=re.compile(rb"\s*\{-#.*#-\}\s*"),
)
EXTRACTOR = CodeExtractor(RULES, dialects={".lhs": replace(RULES, prepare=_without_prose)})
