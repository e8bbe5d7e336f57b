"""Has Satori index the repositories, and opens those indexes in this process, where weights can be changed."""

import json
import shutil
import sys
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
    """Open the repositories' indexes. They are built anew unless `home` has them all."""
    roots = [root.resolve() for root in roots]
    if not _folders(home).keys() >= set(roots):
        shutil.rmtree(home, ignore_errors=True)
        sandbox = Sandbox(home, SATORI_HOME=str(home / "state"), SATORI_EMBEDDING_MODEL=str(model))
        try:
            for root in roots:
                with Client([SATORI, "mcp"], root, sandbox.env) as client:
                    require_complete(client.satori("manage_index", action="create"))
        finally:
            sandbox.stop()
    folders = _folders(home)
    return [_opened(Generations(folders[root])) for root in roots]


def _folders(home: Path) -> dict[Path, Path]:
    return {Path(json.loads(label.read_text())["root"]): label.parent for label in home.glob(f"state/repos/*/{LABEL}")}


def _opened(generations: Generations) -> Snapshot:
    manifest, damage = generations.read()
    if manifest is None:
        raise RuntimeError(f"an index cannot be read, so delete the folder of indexes: {damage}")
    return Snapshot([Segment(generations.folder_of(info), info) for info in manifest.segments], 1)
