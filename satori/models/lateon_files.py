"""The host's knowledge of a reranking model's files. It only looks at them: the child verifies and loads them."""

import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from satori.models.download import Download
from satori.models.files import RECORD, ModelError, Stamp, files_of, model_folder, stamp_of

EXTRA = "reranker"  # The package's extra that has the libraries below.
LIBRARIES = ("onnxruntime", "tokenizers")
_OPTIONAL = ("onnx_config.json", RECORD)


class ModelFiles(Struct, frozen=True, array_like=True):
    """One state of a model's files. What was computed with it holds for no other."""

    model: str  # A pinned name, or an absolute folder.
    stamps: tuple[Stamp, ...]


def has_libraries() -> bool:
    """Says whether this Python could run a model, without importing anything."""
    return all(importlib.util.find_spec(name) for name in LIBRARIES)


def network_file(folder: Path) -> str:
    """Exports on the hub often have it in a subfolder."""
    return next((name for name in ("model.onnx", "onnx/model.onnx") if stamp_of(folder, name)), "model.onnx")


class LateOnFinder:
    def __init__(self, model: str) -> None:
        self._model, self._folder = model, model_folder(model)
        self._from_hub = not os.path.isabs(model)
        self._pinned = files_of(model) if self._from_hub else ()
        self._refused: tuple[ModelFiles | None, str, bool] = None, "", False
        self._has_libraries = False
        self.download = Download(model)

    def get(self, network: Mapping[str, str]) -> ModelFiles:
        """Raises ModelError if they are missing or were refused. A download then starts, when one is due."""
        self._has_libraries = self._has_libraries or has_libraries()
        if not self._has_libraries:
            raise ModelError(
                f"this Satori lacks the extra `{EXTRA}`. "
                "`satori install --reranker` adds it, and `satori install --reranker none` turns the reranker off"
            )
        needed = self._pinned or (network_file(self._folder), "tokenizer.json")
        names = self._pinned or needed + _OPTIONAL
        files = ModelFiles(self._model, tuple(stamp_of(self._folder, name) for name in names))
        refused, flaw, download_helps = self._refused
        if missing := [name for name, stamp in zip(needed, files.stamps, strict=False) if not stamp]:
            flaw, download_helps = f"it has no {missing[0]}", True
        elif files != refused:
            return files
        if not self._from_hub:
            raise ModelError(f"{self._model} cannot be used: {flaw}. Check SATORI_LATEON_MODEL_PATH")
        if not download_helps:
            raise ModelError(f"{self._model} cannot be used: {flaw}. Reinstall Satori")
        self.download.start_if_due(network)
        raise ModelError(self.download.explain(flaw, files.stamps, network))

    def refuse(self, files: ModelFiles, flaw: str, download_helps: bool) -> None:
        """They are not tried again until they change."""
        self._refused = files, flaw, download_helps
