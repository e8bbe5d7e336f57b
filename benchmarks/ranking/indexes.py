"""Has Satori index the repositories, and opens those indexes in this process, where weights can be changed."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.client import Client
from benchmarks.contenders import require_complete
from benchmarks.sandbox import Sandbox
from satori.index.catalog import LABEL
from satori.store.generations import Generations
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot

SATORI = str(Path(sys.executable).with_name("satori"))


def open_indexes(home: Path, model: Path, roots: list[Path]) -> list[Snapshot]:
    """Open the repositories' indexes, and build those that `home` lacks. Delete it if the model or facts change."""
    roots = [root.resolve() for root in roots]
    lacking = sorted(set(roots) - _folders(home).keys())
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch, "home"), SATORI_HOME=str(home / "state"), SATORI_EMBEDDING_MODEL=str(model))
        try:
            for root in lacking:
                with Client([SATORI, "mcp"], root, sandbox.env) as client:
                    require_complete(client.satori("manage_index", action="create"))
        finally:
            sandbox.stop()
    folders = _folders(home)
    snapshots = {root: _opened(Generations(folders[root])) for root in set(roots)}
    return [snapshots[root] for root in roots]


def open_stored(home: Path) -> dict[Path, Snapshot]:
    """Open every index that `home` has, by its root."""
    return {root: _opened(Generations(folder)) for root, folder in _folders(home).items()}


def _folders(home: Path) -> dict[Path, Path]:
    return {Path(json.loads(label.read_text())["root"]): label.parent for label in home.glob(f"state/repos/*/{LABEL}")}


def _opened(generations: Generations) -> Snapshot:
    manifest, damage = generations.read()
    if manifest is None:
        raise RuntimeError(f"an index cannot be read, so delete the folder of indexes: {damage}")
    return Snapshot([Segment(generations.folder_of(info), info) for info in manifest.segments], 1)
