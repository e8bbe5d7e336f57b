"""What the state root takes, and whether there is room to go on."""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from satori.install.doctor.check import Check, failure, megabytes, ok, warning
from satori.launcher.state import state_root
from satori.models.vector_config import VectorConfig
from satori.store.disk import bytes_under
from satori.store.vector_stores.registry import store_for

NAME = "disk"
MIN_FREE_BYTES = 20_000_000  # Less fails the first index of a middling repository.
AMPLE_FREE_BYTES = 1_000_000_000  # An upgrade stages a second runtime.
_PARTS = {"repos": "indexes", "models": "models", "runtimes": "runtimes", "logs": "logs"}


def check_disk(in_use: Collection[VectorConfig]) -> Iterator[Check]:
    state = Path(state_root())
    parts = ", ".join(f"{name} {megabytes(bytes_under(state / part))}" for part, name in _PARTS.items())
    # A new base is written beside the old one.
    largest = max(map(bytes_under, state.glob("repos/*/")), default=0)
    yield _room(state, f"{state} holds {parts}", "SATORI_HOME", largest)
    stores = map(store_for, in_use)
    folders = {store.place.address: store.address_variable for store in stores if not store.is_remote}
    for path in sorted(folders.keys() - {""}):
        yield _room(Path(path), f"{path} holds {megabytes(bytes_under(Path(path)))}", folders[path], largest)


def _room(folder: Path, use: str, variable: str, largest: int) -> Check:
    there = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not (os.path.isdir(there) and os.access(there, os.W_OK | os.X_OK)):
        said = f"{there} is not a folder that you can write to."
        return failure(NAME, said, f"Make it one, or set {variable} to another.")
    free = shutil.disk_usage(there).free
    said = f"{use}; {megabytes(free)} free."
    remedy = f"Free some space (`satori list` shows the indexes, `satori clear` drops one), or move {variable}."
    if free < MIN_FREE_BYTES:
        return failure(NAME, f"{said} That is too little to index in.", remedy)
    if free < max(AMPLE_FREE_BYTES, largest):
        return warning(NAME, f"{said} A rebuild or an upgrade may not fit.", remedy)
    return ok(NAME, said)
