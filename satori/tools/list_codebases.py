import os

import msgspec

from satori.index import catalog
from satori.tools.call import Call
from satori.tools.status import stored_state
from satori.tools.text import LAST_LINE_CHARS, count, fitting
from satori.tools.tool import Fields, Reply, Request, Tool


class List(Request):
    pass


def _in_words(runtime: Fields) -> str:
    dimension = runtime["dimension"] and f"{runtime['dimension']} dimensions"
    store = runtime["address"] and f"{runtime['store']} at {runtime['address']}"
    return ", ".join(filter(None, (runtime["model"] or "no vectors", dimension, store)))


def handle(call: Call, _: List) -> Reply:
    codebases = [
        stored_state(label.root, folder, call.session.library.loaded(label.root, label.vector_config))
        | {"runtime": msgspec.to_builtins(label.vector_config)}
        for folder, label in sorted(catalog.indexes(), key=lambda entry: (entry[1].root, entry[0]))
        if call.may_reach(label.root)
    ]
    own = msgspec.to_builtins(call.session.vector_config)

    def line(entry: Fields) -> str:
        runtime = entry["runtime"]
        other = "" if runtime == own else f" (for another runtime: {_in_words(runtime)})"
        other += "" if os.path.isdir(entry["root"]) else " (the folder is gone: `clear` with this path frees the index)"
        return (
            f"{entry['root']}: {entry['state']}, {count(entry['files'], 'file')}, {entry['bytes'] / 1e6:.1f} MB{other}"
        )

    def text(budget: int) -> list[str]:
        lines = fitting(map(line, codebases), budget - LAST_LINE_CHARS)
        if len(lines) < len(codebases):
            lines.append(f"{len(codebases) - len(lines)} more: {call.recommend('list_codebases', format='json')}")
        return lines or ["Nothing is indexed yet."]

    return Reply({"codebases": codebases}, text)


TOOL = Tool(
    "list_codebases",
    "List indexes",
    "List the indexed repositories. Pass one's root as `path` to search it.",
    List,
    handle,
)
