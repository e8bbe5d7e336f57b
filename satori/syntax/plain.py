"""The reader for a language whose `uses.scm` only points at names. Each capture is on the name itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from satori.syntax.reader import Reader
from satori.syntax.uses import IMPORT, MEMBER, SELF, Use

if TYPE_CHECKING:
    from tree_sitter import Node


class PlainReader(Reader):
    def on_call(self, name: Node) -> None:
        """`f()`"""
        self.refer(Use.CALL, name, self.text(name))

    def on_self_call(self, name: Node) -> None:
        """`self.f()`"""
        self.refer(Use.CALL, name, (MEMBER, (SELF,), self.text(name)))

    def on_member_call(self, name: Node) -> None:
        """`anything.f()`"""
        self.refer(Use.CALL, name, (MEMBER, None, self.text(name)))

    def on_base(self, name: Node) -> None:
        self.refer(Use.BASE, name, self.text(name))

    def on_import(self, name: Node) -> None:
        module = self.text(name).strip("\"'")
        self.refer(Use.IMPORT, name, (IMPORT, module), key=module.rpartition("/")[2].partition(".")[0] or module)
