"""Deletes the text of indexes that an older extraction made, which may hold secrets that are masked now.

Such an index is rebuilt from the source when it is next used, but that may be never. Its vectors stay, since the
rebuild reuses them and they may have been paid for.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from satori.extract.facts import EXTRACTION_VERSION
from satori.index import catalog
from satori.launcher.state import state_root
from satori.store import disk
from satori.store.generations import CURRENT, PREVIOUS, Generations
from satori.store.manifest import Manifest, NewerFormat, Part, encode

NO_EXTRACTION = 0  # Marks a manifest whose segments have only their vectors. Every release rebuilds such an index.


def strip_outdated_indexes() -> None:
    """Strip every outdated index. One that is in use, or cannot be written, is left for the next time."""
    for index in Path(state_root(), "repos").glob("[!.]*"):
        for folder in (index, catalog.notes_index(index)):
            with suppress(OSError, NewerFormat):
                _strip(Generations(folder))


def _strip(generations: Generations) -> None:
    """Change the manifest, then delete the text. A crash leaves no damage, only files for the next run to delete."""
    if not any(map(_is_outdated, generations.manifests()[0])):
        return
    with generations.locked():
        manifests = generations.manifests()[0]
        if not manifests:
            return
        latest = manifests[0]
        outdated = [generations.folder_of(info) for info in latest.segments] if _is_outdated(latest) else []
        if any(map(disk.is_pinned, outdated)):
            return
        kept = _vectors_only(latest) if outdated else latest
        if latest != kept:
            disk.write_atomically(generations.folder / CURRENT, encode(kept))
        if any(manifest != kept for manifest in manifests):
            disk.write_atomically(generations.folder / PREVIOUS, encode(kept))
        for segment in outdated:
            _delete_text(segment)
    generations.sweep()


def _is_outdated(manifest: Manifest) -> bool:
    return manifest.extraction < EXTRACTION_VERSION


def _vectors_only(manifest: Manifest) -> Manifest:
    segments = []
    for info in manifest.segments:
        files = {name: info.files[name] for name in info.names(Part.CODES, Part.STORE)}
        segments.append(replace(info, files=files))
    return replace(manifest, extraction=NO_EXTRACTION, segments=segments)


def _delete_text(segment: Path) -> None:
    for name in (*Part.FACTS.value, *Part.TERMS.value):
        path = segment / name
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
