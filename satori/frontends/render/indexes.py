"""Renders the status of an index, and the list of all indexes."""

import os
from collections.abc import Iterator

import msgspec

from satori.api.indexes import IndexReply, ListReply
from satori.api.status import Codebase, Scanning, Status, Watching
from satori.core.errors import NextCall
from satori.core.wording import count, fitting, size_of
from satori.frontends.render.style import LAST_LINE_CHARS, Json, Style
from satori.index.progress import in_words
from satori.models.vector_config import VectorConfig
from satori.packages.records import Dependency

# By whether a language has outlines, and which edges.
_SUPPORT = {
    (True, "resolved"): "with outlines and a resolved graph",
    (True, "same_file"): "with outlines, same-file edges, and other edges by name",
    (True, "none"): "with outlines",
    (False, "none"): "as text",
}


def index_json(reply: IndexReply, _style: Style) -> Json:
    fields: Json = msgspec.to_builtins(reply.status)
    return fields | msgspec.to_builtins(reply.file) if reply.file else fields


def index_text(reply: IndexReply, style: Style, _budget: int) -> list[str]:
    root = reply.place.root
    if reply.freed_bytes:
        return [f"Cleared the index of {root} ({reply.freed_bytes / 1e6:.1f} MB)."]
    if reply.freed_bytes is not None:
        return [f"{root} has no index."]
    if file := reply.file:
        lines = [f"{file.file} is {'indexed' if file.indexed else 'not indexed'} ({file.reason}): {file.detail}."]
    else:
        lines = list(_status_lines(root, reply.header.generation, reply.status))
    if reply.status.state == "missing":
        lines.append(f"Index it with {style.spell(reply.place.indexing_call())}")
    return lines


def list_json(reply: ListReply, _style: Style) -> Json:
    return {"codebases": reply.codebases} | ({} if reply.packages is None else {"packages": reply.packages})


def list_text(reply: ListReply, style: Style, budget: int) -> list[str]:
    if reply.packages is None:
        return _codebase_lines(reply, style, budget)
    lines = _codebase_lines(reply, style, budget // 4)
    return lines + _package_lines(reply, reply.packages, style, budget - size_of(lines))


def _package_lines(reply: ListReply, packages: list[Dependency], style: Style, budget: int) -> list[str]:
    if not packages:
        return [f"No dependency was read from a manifest in {reply.place.root}. One that is installed opens by name."]
    head = f"Direct dependencies of {reply.place.root}. To read one, give its name as `{style.argument('package')}`:"
    worded = (f"  {each.name} {each.version or 'is not installed'} ({each.ecosystem})" for each in packages)
    lines = fitting(worded, budget - len(head) - LAST_LINE_CHARS)
    if rest := len(packages) - len(lines):
        lines.append(f"{rest} more: {style.spell(reply.place.call('list_codebases', packages=True, format='json'))}")
    return [head, *lines]


def _codebase_lines(reply: ListReply, style: Style, budget: int) -> list[str]:
    codebases = reply.codebases
    lines = fitting((_codebase_line(each, reply.own_config) for each in codebases), budget - LAST_LINE_CHARS)
    if rest := len(codebases) - len(lines):
        lines.append(f"{rest} more: {style.spell(NextCall('list_codebases', {'format': 'json'}))}")
    return lines or ["Nothing is indexed yet."]


def _status_lines(root: str, generation: int, status: Status) -> Iterator[str]:
    yield f"{root}: {status.state}, generation {generation}" if generation else f"{root}: {status.state}"
    if status.progress:
        yield in_words(status.progress) + (" (searches work meanwhile)" if generation else "")
    if generation:
        yield f"{count(status.files, 'file')}, {count(status.symbols, 'symbol')}, {count(status.chunks, 'chunk')}"
        yield from _vector_lines(status)
    if status.freshness:
        yield _freshness_line(status.freshness)
    for support, title in _SUPPORT.items():
        names = [f"{name} {it.files:,}" for name, it in status.languages.items() if (it.outline, it.edges) == support]
        if names:
            yield f"{title}: {', '.join(names)}"
    if status.skipped:
        reasons = ", ".join(f"{reason} {number:,}" for reason, number in status.skipped.items())
        yield f"skipped (a folder counts once): {reasons}"


def _vector_lines(status: Status) -> Iterator[str]:
    vectors = status.vectors
    if status.vector_config.provider == "none":
        yield "vectors: off"
    else:
        yield f"vectors: {vectors.embedded:,} of {vectors.total:,} ({status.vector_config.model})"
    if vectors.unembeddable:
        chunks = count(vectors.unembeddable, "chunk")
        yield f"found by words and names only: {chunks}, for which the model gives no usable vector"


def _freshness_line(freshness: Watching | Scanning) -> str:
    if isinstance(freshness, Scanning):
        return f"kept fresh by scanning every file at each call, since {freshness.reason}"
    line = f"kept fresh by watching {count(freshness.watched_folders, 'folder')}"
    if freshness.checked_files:
        line += f", and by checking {count(freshness.checked_files, 'hard-linked file')} at each call"
    return line


def _codebase_line(codebase: Codebase, own_config: VectorConfig) -> str:
    line = f"{codebase.root}: {codebase.state}, {count(codebase.files, 'file')}, {codebase.size / 1e6:.1f} MB"
    if codebase.vector_config != own_config:
        line += f" (for another runtime: {_config_in_words(codebase.vector_config)})"
    if not os.path.isdir(codebase.root):
        line += " (the folder is gone: `clear` with this path frees the index)"
    return line


def _config_in_words(config: VectorConfig) -> str:
    parts = [config.model or "no vectors"]
    if config.dimension:
        parts.append(f"{config.dimension} dimensions")
    if config.address:
        parts.append(f"{config.store} at {config.address}")
    return ", ".join(parts)
