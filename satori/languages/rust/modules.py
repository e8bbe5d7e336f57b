"""Reads Rust's `mod`, `use` and `extern crate`, and the attributes that make code conditional."""

import re
from collections.abc import Callable, Iterator
from itertools import filterfalse, takewhile
from operator import attrgetter

from tree_sitter import Node

from satori.extract.expressions import Expression, Member, last_name
from satori.extract.reader import Reader
from satori.extract.uses import ANY, MODULE, TYPE, Binding, Use
from satori.languages.rust.cfg import is_off
from satori.languages.rust.terms import (
    CRATE_ROOT,
    MACROS,
    PUBLIC,
    Conditional,
    ExternCrate,
    FileFacts,
    ModuleFile,
    ModuleFolder,
    Reexport,
    module_key,
)
from satori.languages.rust.types import Types, last_word, parts_of

_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_MAX_PREAMBLE = 100  # The attributes and the lines of comments before an item.


class Modules:
    def __init__(self, reader: Reader, types: Types) -> None:
        self.reader = reader
        self.types = types
        self._conditionals: list[Conditional] = []

    def on_module(self, node: Node) -> None:
        reader = self.reader
        name = node.child_by_field_name("name")
        if name is None:
            return
        paths = tuple(path for each in attributes_of(node) for path in _PATH_ATTRIBUTE.findall(reader.text(each)))
        if node.child_by_field_name("body") is not None:
            reader.declare(name, reader.definition(node, name), spaces=TYPE | visibility(node))
            scope = reader.open(node, MODULE, name)
            scope.extra = ModuleFolder(paths[0]) if paths else None
            return
        file = ModuleFile(reader.text(name), paths)
        reader.declare(name, file, spaces=TYPE | visibility(node))
        for key in dict.fromkeys(map(module_key, paths or (file.name,))):
            reader.refer(Use.IMPORT, name, file, key=key)

    def on_attribute(self, node: Node) -> None:
        if is_off(self.reader.text(node)):
            following = _siblings(node, attrgetter("next_named_sibling"))
            self.note_conditional(next(filterfalse(_is_preamble, following), node))

    def note_conditional(self, node: Node, macro: str = "") -> None:
        """Record code that the usual build leaves out, or that a macro of this name wraps and so may leave out."""
        self._conditionals.append(Conditional(node.start_byte, node.end_byte, macro))

    def finish(self) -> None:
        if self._conditionals:
            self.reader.scopes[0].extra = FileFacts(self._conditionals)

    def on_extern_crate(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            text = self.reader.text(name)
            crate = CRATE_ROOT if text == "self" else ExternCrate(text)
            self.reader.refer(Use.IMPORT, name, crate, key=text)
            self.reader.declare(node.child_by_field_name("alias") or name, crate, spaces=TYPE | visibility(node))

    def on_use(self, node: Node) -> None:
        if tree := node.child_by_field_name("argument"):
            self._read_tree(tree, None, visibility(node))

    def _read_tree(self, tree: Node, prefix: Expression, public: int) -> None:
        """Read one branch of a `use`. `prefix` is the path before the braces that it stands in."""
        if tree.type in ("use_list", "scoped_use_list"):
            if path := tree.child_by_field_name("path"):
                prefix = self._path(path, prefix)
            for branch in parts_of(tree.child_by_field_name("list") or tree):
                self._read_tree(branch, prefix, public)
        elif tree.type == "use_wildcard":
            parts = parts_of(tree)
            module = self._path(parts[0], prefix) if parts else prefix
            self.reader.scope.wildcards.append(Reexport(module) if public else module)
            self._refer(tree, module)
        else:
            alias = tree.child_by_field_name("alias")
            self._import(tree.children[0] if alias else tree, alias, prefix, public)

    def _import(self, path: Node, alias: Node | None, prefix: Expression, public: int) -> None:
        reader = self.reader
        imported = self._path(path, prefix)
        word = last_word(path)
        if type(imported) is Member:  # The module that it is taken from is imported too.
            self._refer(word, imported.owner)
        self._refer(word, imported)
        name = reader.text(alias) if alias else last_name(imported)
        if name:
            spaces = TYPE if word.type == "self" else ANY | MACROS
            binding = Binding(imported, word.start_byte, reader.block_start, spaces=spaces | public)
            if reader.block_start:
                binding.end = reader.block_end
            reader.bind(name, binding)

    def _refer(self, word: Node, imported: Expression) -> None:
        """Record an import. One that ends in a keyword, as `use super::*` does, has a dot for its key."""
        self.reader.refer(Use.IMPORT, word, imported, key=last_name(imported) or ".")

    def _path(self, path: Node, prefix: Expression) -> Expression:
        if prefix is None:
            return self.types.read(path)
        if path.type == "scoped_identifier" and (head := path.child_by_field_name("path")):
            return self.types.joined(self._path(head, prefix), path.children[-1])
        return prefix if path.type == "self" else self.types.joined(prefix, path)


def visibility(item: Node) -> int:
    """Return PUBLIC if an item is `pub` in any degree, and else 0."""
    return PUBLIC if item.children[0].type == "visibility_modifier" else 0


def attributes_of(item: Node) -> list[Node]:
    """Return the attributes above an item, in source order."""
    above = takewhile(_is_preamble, _siblings(item, attrgetter("prev_named_sibling")))
    return [node for node in above if not node.is_extra][::-1]


def _is_preamble(node: Node) -> bool:
    return node.is_extra or node.type == "attribute_item"


def _siblings(node: Node, step: Callable[[Node], Node | None]) -> Iterator[Node]:
    for _ in range(_MAX_PREAMBLE):
        sibling = step(node)
        if sibling is None:
            return
        yield sibling
        node = sibling
