"""Finds the setter of Java's that an assignment to a property runs."""

import re

from satori.graph.files import ParsedFile
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Slot
from satori.languages.kotlin import receivers

_ASSIGNED = re.compile(rb"[ \t]*+(?:(?P<plain>=(?!=))|[-+*/%]=|\+\+|--)")


def accessors_run(engine: Engine, read: Slot, name: str, source: ParsedFile, at: int) -> list[Slot]:
    """Return what stands for a property whose name is at an offset. `a.x += 1` runs both of Java's accessors."""
    getter = read.vertex
    if getter.source.language == "kotlin" or getter.kind != "method" or read.receiver is None:
        return [read]
    text, word = source.text, name.encode()
    assigned = _ASSIGNED.match(text, at + len(word)) if text.startswith(word, at) else None
    if assigned is None and not text.endswith((b"++", b"--"), 0, at):
        return [read]
    setter_name = "set" + getter.name.removeprefix("get" if getter.name.startswith("get") else "is")
    named = (each.function.of for each in receivers.methods(engine, (read.receiver,), setter_name, source))
    found = [Slot(of.vertex, read.receiver) for of in named if len(of.scope.parameters) == 1]
    return found if found and assigned and assigned["plain"] else [read, *found]
