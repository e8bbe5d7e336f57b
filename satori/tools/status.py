"""An index's state, as `manage_index` and `list_codebases` report it."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from satori.core.errors import NotReady
from satori.index.failures import WriteFailed
from satori.index.progress import in_words
from satori.index.repository import Repository, latest_number
from satori.index.served_vectors import count_unembeddable
from satori.languages import load_language
from satori.models.served import PROVIDERS
from satori.models.vector_config import VectorConfig
from satori.source.admission import Admission, Folder
from satori.source.reading import SourceFile, read
from satori.source.reasons import Skip
from satori.source.scan import Listing
from satori.store.disk import bytes_under
from satori.store.generations import Generations
from satori.store.manifest import NewerFormat
from satori.store.snapshot import Snapshot
from satori.store.tables import DELETED
from satori.tools.call import Call
from satori.tools.files import path_from_root
from satori.tools.text import count
from satori.tools.tool import Fields

_SAVED_FILE_SECONDS = 20

_SUPPORT = {
    (True, "resolved"): "with outlines and a resolved graph",
    (True, "same_file"): "with outlines, same-file edges, and other edges by name",
    (True, "none"): "with outlines",
    (False, "none"): "as text",
}


def stored_state(root: str, folder: Path, repository: Repository | None) -> Fields:
    """From the manifest alone: nothing is scanned or loaded."""
    state, number, files = "missing", 0, 0
    try:
        manifest, damage = Generations(folder).read()
        if repository and (snapshot := repository.writer.snapshot):
            manifest = snapshot.manifest
        if manifest:
            state, number, files = "ready", latest_number(folder, repository), manifest.file_count
        state = "damaged" if damage else state
    except NewerFormat:
        state = "stale"
    if repository and repository.building:
        state = "indexing"
    elif repository and repository.writer.damage:
        state = "damaged"
    elif state == "ready" and not os.path.isdir(root):
        state = "stale"
    return {"root": root, "state": state, "generation": number, "files": files, "bytes": bytes_under(folder)}


def describe(
    state: str, vector_config: VectorConfig, snapshot: Snapshot | None, listing: Listing | None, model: str
) -> Fields:
    fields: Fields = {"state": state, "files": 0, "chunks": 0, "symbols": 0, "vectors": {"embedded": 0, "total": 0}}
    skipped = Counter(listing.skipped if listing else ())
    languages: Counter[str] = Counter()
    described = msgspec.to_builtins(vector_config)
    if snapshot:
        live = snapshot.live_files
        skips, names = snapshot.files.strings("skip"), snapshot.files.strings("language")
        skipped.update(skips[row] for row in np.flatnonzero(snapshot.latest & ~live) if skips[row] != DELETED)
        languages.update(names[row] for row in np.flatnonzero(live))
        fields["files"], fields["symbols"] = int(live.sum()), int(snapshot.files["symbols"][live].sum())
        fields["chunks"] = snapshot.chunk_count
        fields["sourceBytes"] = int(snapshot.gathered(lambda s: np.diff(s.offsets[s.first_chunk]))[live].sum())
        total = 0 if vector_config.provider == "none" else snapshot.chunk_count
        fields["vectors"] = {"embedded": snapshot.embedded(model), "total": total}
        if vector_config.provider in PROVIDERS and (unembeddable := count_unembeddable(snapshot, model)):
            fields["vectors"]["embedded"] -= unembeddable
            fields["vectors"]["unembeddable"] = unembeddable
        described["dimension"] = snapshot.segments[0].info.dimension or vector_config.dimension
    fields["skipped"] = dict(skipped.most_common())
    fields["languages"] = {
        name: {
            "files": files,
            "outline": load_language(name).has_outlines,
            "graph": load_language(name).is_resolved,
            "edges": _edges(name),
        }
        for name, files in languages.most_common()
    }
    fields["runtime"] = described
    return fields | {"profile": listing.profile, "freshness": _freshness(listing)} if listing else fields


def _edges(language: str) -> str:
    return (
        "resolved"
        if load_language(language).is_resolved
        else "same_file"
        if load_language(language).has_references
        else "none"
    )


def _freshness(listing: Listing) -> Fields:
    if listing.why_scanning:
        return {"method": "scanning", "reason": listing.why_scanning}
    return {"method": "watching", "watchedFolders": listing.watched, "checkedFiles": listing.unwatched}


def explain_file(call: Call, file: str, snapshot: Snapshot | None) -> Fields:
    path = path_from_root(call, file, follow_link=False)
    admission = Admission(call.root)
    verdict = admission.explain(path)
    if isinstance(verdict, SourceFile):
        content = read(call.root, verdict)
        if content.encoding:
            call.guessed_encodings[path] = content.encoding
        if content.skip:
            verdict = Skip(content.skip)
    if isinstance(verdict, SourceFile) and snapshot and snapshot.live_row(path) is None:
        snapshot = _caught_up(call, snapshot)
    indexed = bool(snapshot and snapshot.live_row(path) is not None)
    if isinstance(verdict, Skip):
        indexed, reason, detail = False, verdict.reason, verdict.explain()
    elif verdict is None:
        indexed, reason, detail = False, "not_found", "it does not exist"
    elif isinstance(verdict, Folder):
        others = snapshot.paths(snapshot.live_files) if snapshot else []
        indexed = any(other.startswith(f"{path}/".lstrip("/")) for other in others)
        reason, detail = "folder", "it is a folder that the rules admit; ask about a file in it"
    elif not indexed:
        reason, detail = "pending", "the rules admit it, but the index does not have it yet"
    elif verdict.included:
        reason, detail = "included", f"`include` in satori.toml admits it, as {verdict.language}"
    else:
        reason, detail = "admitted", f"profile `{admission.config.profile}` admits it, as {verdict.language}"
    return {"file": path, "indexed": indexed, "reason": reason, "detail": detail}


def _caught_up(call: Call, snapshot: Snapshot) -> Snapshot:
    """Wait for a file that was just saved. A status does not otherwise wait for the index."""
    with suppress(NotReady, WriteFailed):
        snapshot = call.repository().fresh(_SAVED_FILE_SECONDS, call.report, impatient=True).snapshot
        call.generation = snapshot.number
    return snapshot


def status_lines(call: Call, fields: Fields) -> list[str]:
    if "indexed" in fields:
        verdict = "indexed" if fields["indexed"] else "not indexed"
        return [f"{fields['file']} is {verdict} ({fields['reason']}): {fields['detail']}."]
    lines = [f"{call.root}: {fields['state']}" + (f", generation {call.generation}" if call.generation else "")]
    if progress := fields.get("progress"):
        lines.append(in_words(progress) + (" (searches work meanwhile)" if call.generation else ""))
    if call.generation:
        vectors, runtime = fields["vectors"], fields["runtime"]
        lines.append(", ".join(count(fields[f"{noun}s"], noun) for noun in ("file", "symbol", "chunk")))
        off = runtime["provider"] == "none"
        lines.append(
            "vectors: off" if off else f"vectors: {vectors['embedded']:,} of {vectors['total']:,} ({runtime['model']})"
        )
        if "unembeddable" in vectors:
            chunks = count(vectors["unembeddable"], "chunk")
            lines.append(f"found by words and names only: {chunks}, for which the model gives no usable vector")
    if (freshness := fields.get("freshness")) and "reason" in freshness:
        lines.append(f"kept fresh by scanning every file at each call, since {freshness['reason']}")
    elif freshness:
        linked = count(freshness["checkedFiles"], "hard-linked file")
        also = f", and by checking {linked} at each call" if freshness["checkedFiles"] else ""
        lines.append(f"kept fresh by watching {count(freshness['watchedFolders'], 'folder')}{also}")
    for support, title in _SUPPORT.items():
        of_kind = ((name, v) for name, v in fields["languages"].items() if (v["outline"], v["edges"]) == support)
        if names := [f"{name} {v['files']:,}" for name, v in of_kind]:
            lines.append(f"{title}: {', '.join(names)}")
    if fields["skipped"]:
        reasons = ", ".join(f"{reason} {number:,}" for reason, number in fields["skipped"].items())
        lines.append(f"skipped (a folder counts once): {reasons}")
    return lines
