"""Puts together what extracts the facts of a Rust file."""

import re

from tree_sitter import Node

from satori.extract.code import CodeExtractor
from satori.extract.rules import DefinitionMatch, Rules
from satori.languages.rust.impl_names import adopt_into_pointees, spelled
from satori.languages.rust.reader import RustReader
from satori.languages.rust.routes import AxumRoutes

_SAFE = re.compile(rb"\bsafe(?=\s++(?:fn|static)\b)")


def _respell(source: bytes, root: Node) -> bytes:
    """Hide the `safe` of an item in an `unsafe extern` block, which the grammar does not know."""
    return _SAFE.sub(b"    ", source) if root.has_error else source


def _refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    """Name an impl after its type, and drop `_` and the names in macro templates."""
    if definition.kind == "scope":
        definition.name = spelled(definition.name_node)
        return definition
    definition.name = definition.name.removeprefix("r#")
    return None if definition.name == "_" or definition.name.startswith("$") else definition


RULES = Rules(
    "rust",
    ("rust/definitions.scm", "rust/uses.scm"),
    RustReader,
    respell=_respell,
    refine=_refine,
    adopt=adopt_into_pointees,
    routes=(AxumRoutes,),
)
EXTRACTOR = CodeExtractor(RULES)
