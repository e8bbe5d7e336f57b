# mypy: ignore-errors
"""Rust's `mod`, `use` and `extern crate`."""

import re
from collections.abc import Callable, Iterator
from itertools import filterfalse, takewhile
from operator import attrgetter

from tree_sitter import Node

from satori.languages.rust.cfg import is_off
from satori.languages.rust.expressions import Expressions
from satori.languages.rust.terms import CRATE, MACROS, MODULE_FILE, PUBLIC, REEXPORT, module_key
from satori.languages.rust.types import last_word, parts_of
from satori.legacy.uses import ANY, MEMBER, MODULE, TYPE, Binding, Expression, Use, last_name

_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_MAX_PREAMBLE = 100  # Attributes, and lines of comments.


def visibility(item: Node) -> int:
    return PUBLIC if item.children[0].type == "visibility_modifier" else 0


def _is_preamble(node: Node) -> bool:
    return node.is_extra or node.type == "attribute_item"


def _siblings(node: Node, step: Callable[[Node], Node | None]) -> Iterator[Node]:
    for _ in range(_MAX_PREAMBLE):
        if (sibling := step(node)) is None:
            return
        yield (node := sibling)


class Modules(Expressions):
    def on_module(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is None:
            return
        paths = [path for text in self.attributes(node) for path in _PATH_ATTRIBUTE.findall(text)]
        if node.child_by_field_name("body") is not None:
            self.declare(name, self.definition(node, name), spaces=TYPE | visibility(node))
            self.open(node, MODULE, name).extra = paths[0] if paths else None
            return
        module = MODULE_FILE, self.text(name), *paths
        self.declare(name, module, spaces=TYPE | visibility(node))
        for key in {module_key(path) for path in paths} or (module_key(self.text(name)),):
            self.refer(Use.IMPORT, name, module, key=key)

    def attributes(self, item: Node) -> list[str]:
        above = takewhile(_is_preamble, _siblings(item, attrgetter("prev_named_sibling")))
        return [self.text(node) for node in above if not node.is_extra][::-1]

    def on_attribute(self, node: Node) -> None:
        if is_off(self.text(node)):
            following = _siblings(node, attrgetter("next_named_sibling"))
            self.note_condition(next(filterfalse(_is_preamble, following), node))

    def note_condition(self, node: Node, macro: str = "") -> None:
        """The file's `extra` lists the stretches that are usually off, or may be, if a macro has wrapped them."""
        if self.scopes[0].extra is None:
            self.scopes[0].extra = []
        self.scopes[0].extra.append((node.start_byte, node.end_byte, macro))

    def on_extern_crate(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is not None:
            crate = (CRATE,) if self.text(name) == "self" else (CRATE, self.text(name))
            self.refer(Use.IMPORT, name, crate, key=self.text(name))
            self.declare(node.child_by_field_name("alias") or name, crate, spaces=TYPE | visibility(node))

    def on_use(self, node: Node) -> None:
        if (tree := node.child_by_field_name("argument")) is not None:
            self._use(tree, None, visibility(node))

    def _use(self, tree: Node, prefix: Expression, public: int) -> None:
        if tree.type in ("use_list", "scoped_use_list"):
            path = tree.child_by_field_name("path")
            prefix = self._path(path, prefix) if path else prefix
            for branch in parts_of(tree.child_by_field_name("list") or tree):
                self._use(branch, prefix, public)
        elif tree.type == "use_wildcard":
            module = self._path(parts[0], prefix) if (parts := parts_of(tree)) else prefix
            self.scope.wildcards.append((REEXPORT, module) if public else module)
            self.refer(Use.IMPORT, tree, module, key=last_name(module) or ".")
        else:
            alias = tree.child_by_field_name("alias")
            self._import(tree.children[0] if alias else tree, alias, prefix, public)

    def _import(self, path: Node, alias: Node | None, prefix: Expression, public: int) -> None:
        imported, word = self._path(path, prefix), last_word(path)
        if isinstance(imported, tuple) and imported[0] == MEMBER:  # The module that it is taken from.
            self.refer(Use.IMPORT, word, imported[1], key=last_name(imported[1]) or ".")
        self.refer(Use.IMPORT, word, imported, key=last_name(imported) or ".")
        if name := self.text(alias) if alias else last_name(imported):
            spaces = TYPE if word.type == "self" else ANY | MACROS
            binding = Binding(imported, word.start_byte, self.block_start, spaces=spaces | public)
            if self.block_start:
                binding.end = self.block_end
            self.bind(name, binding)

    def _path(self, path: Node, prefix: Expression) -> Expression:
        if prefix is None:
            return self.type(path)
        if path.type == "scoped_identifier" and (head := path.child_by_field_name("path")):
            return self.joined(self._path(head, prefix), path.children[-1])
        return prefix if path.type == "self" else self.joined(prefix, path)
