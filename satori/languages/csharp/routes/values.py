"""Reads the C# values that routes are made of: paths, names and methods."""

import re

from tree_sitter import Node

from satori.extract.routes.facts import METHODS, Name, Path, unknown
from satori.extract.routes.nodes import field, part, parts
from satori.extract.routes.reader import RouteReader

_DOTTED = re.compile(r"(\w+(?:\.\w+)*)(?:<[^()]*>)?")
_NAMEOF = re.compile(r"nameof\((?:\w+\.)*(\w+)\)")
_STRINGS = ("string_literal", "verbatim_string_literal", "raw_string_literal")


class CSharpValues(RouteReader):
    def name(self, node: Node | None) -> Name | None:
        written = _DOTTED.fullmatch(self.text(node))
        return Name(written[1], node.start_byte + len(written[1].encode()) - 1) if node and written else None

    def argument(self, listed: Node | None, position: int | None, *names: str) -> Node | None:
        """Return the value of the argument with one of these names, or else of the one at a position."""
        arguments = parts(listed)
        named = [each for each in arguments if self.text(field(each, "name")) in names]
        unnamed = [each for each in arguments if field(each, "name") is None]
        found = named or ([] if position is None else unnamed[position:])
        return parts(found[0])[-1] if found else None

    def verbs(self, node: Node | None) -> list[str]:
        return [word for word in re.findall(r"\w+", self.text(node).upper()) if word in METHODS]

    def path(self, node: Node | None) -> Path:
        if node is None:
            return ()
        written = self.text(node)
        if node.type in _STRINGS:
            text = written.removeprefix("@").strip('"')
            return (text.replace("\\\\", "\\") if node.type == "string_literal" else text,)
        if node.type == "string_content":
            return (written.replace("{{", "{").replace("}}", "}"),)
        if node.type == "interpolation":
            return self.path(next(each for each in parts(node) if each.type != "interpolation_brace"))
        if node.type == "interpolated_string_expression":
            return tuple(piece for each in parts(node, "string_content", "interpolation") for piece in self.path(each))
        if node.type == "binary_expression":
            return self.path(field(node, "left")) + self.path(field(node, "right"))
        if node.type == "parenthesized_expression":
            return self.path(part(node))
        if named := _NAMEOF.fullmatch(written):
            return (named[1],)
        if written in ("string.Empty", "String.Empty"):
            return ("",)
        return (self.name(node) or unknown(written),)
