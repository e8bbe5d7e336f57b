import re

from tree_sitter import Node

from satori.extract.expressions import Import, Member
from satori.extract.plain import PlainReader

_REQUIRE = re.compile(r"""require\s*+\(?\s*+["']([\w./-]++)["']\s*+\)?(?:\.(\w++))?""")
_MEMBER = re.compile(r"(\w++(?:\.\w++)*)\.(\w++)")


class LuaReader(PlainReader):
    def on_declaration(self, assignment: Node) -> None:
        """`local a = require "b"` and `local f = a.f` at the top are other names for things. The rest are locals."""
        names = assignment.children[0].children_by_field_name("name")
        values = assignment.children[-1].children_by_field_name("value")
        is_top = assignment.start_point[1] == len("local ")
        for at, name in enumerate(names):
            value = self.text(values[at]) if at < len(values) and values[at].type != "function_definition" else ""
            if required := _REQUIRE.fullmatch(value):
                module = Import(required[1].replace("/", "."))
                self.aliases[self.text(name)] = Member(module, required[2]) if required[2] else module
            elif is_top and (member := _MEMBER.fullmatch(value)):
                self.aliases[self.text(name)] = Member(self.aliases.get(member[1], member[1]), member[2])
            elif not is_top:
                self.on_local(name)
