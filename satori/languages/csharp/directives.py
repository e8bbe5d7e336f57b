"""Reads what a C# file says of namespaces and assemblies: namespaces, usings, friends and `#:` lines."""

import re

from tree_sitter import Node

from satori.extract.expressions import Import
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import MODULE, TYPE, VALUE, Binding, Use
from satori.languages.csharp.expressions import Expressions
from satori.languages.csharp.terms import FRIEND, GLOBAL_USING, PROGRAM_DIRECTIVE, namespace_key, usings

# A name that is not written out in the literal gives no group.
_FRIEND = re.compile(r"""InternalsVisibleTo(?:Attribute)?\s*+\(\s*+(?:\w++:\s*+)?(?:[@$]*+"([^",{]++)(?:,|"\s*+\)))?""")


class Directives:
    def __init__(self, reader: Reader, expressions: Expressions) -> None:
        self.reader = reader
        self.text = reader.text
        self.expressions = expressions

    def on_namespace(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            scope = self.reader.open(node, MODULE, start=name.end_byte)
            scope.name = self._dotted_name(name)
            self.reader.refer(Use.EXTENDED, name, None, key=namespace_key(scope.name))

    def on_using(self, node: Node) -> None:
        named = parts_of(node)
        if not named:
            return
        reader = self.reader
        words = {each.type for each in node.children}
        written = named[-1]
        used = self.expressions.type(written)
        form = ""
        if len(named) > 1:  # `using Alias = A.B;`
            form = self.text(named[0])
            reader.refer(Use.IMPORT, written, used)
            reader.bind(form, Binding(used, reader.scope.start, 0, spaces=TYPE | VALUE))
        elif "static" in words:
            form = "static"
            reader.refer(Use.IMPORT, written, used)
            reader.scope.wildcards.append(used)
        else:
            name = self._dotted_name(written).removeprefix("global::")
            used = Import(name)
            reader.refer(Use.IMPORT, written, used, key=namespace_key(name))
            reader.scope.extra = usings(reader.scope)
            reader.scope.extra.append(name)
        if "global" in words:
            reader.refer(Use.EXTENDED, written, used, arguments=[form], key=GLOBAL_USING)

    def on_extern_alias(self, node: Node) -> None:
        """Bind the alias to an unknown value, so that calls through it stay possible."""
        if name := node.child_by_field_name("name"):
            self.reader.bind(self.text(name), Binding(None, self.reader.scope.start, 0, spaces=TYPE | VALUE))

    def _dotted_name(self, node: Node) -> str:
        return "".join(self.text(node).split())

    def on_global_attribute(self, node: Node) -> None:
        for friend in _FRIEND.finditer(self.text(node)):
            self.reader.refer(Use.EXTENDED, node, friend[1] or "*", key=FRIEND)

    def on_directive(self, node: Node) -> None:
        words = self.text(node).lstrip("#:").split(None, 1)
        self.reader.refer(Use.EXTENDED, node, " ".join(words).strip(), key=PROGRAM_DIRECTIVE)
