"""Finds a reranking model's files for the host. It only looks at them: the child verifies and loads them."""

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
    """Say whether this Python could run a model, without importing anything."""
    return all(importlib.util.find_spec(name) for name in LIBRARIES)


def onnx_file(folder: Path) -> str:
    """Return the path of the ONNX file, which exports on the hub often have in a subfolder."""
    return next((name for name in ("model.onnx", "onnx/model.onnx") if stamp_of(folder, name)), "model.onnx")


class _Refusal(Struct):
    """Why the child could not load these files."""

    files: ModelFiles
    flaw: str
    download_helps: bool


class LateOnFinder:
    def __init__(self, model: str) -> None:
        self._model = model
        self._folder = model_folder(model)
        self._from_hub = not os.path.isabs(model)
        self._pinned = files_of(model) if self._from_hub else ()
        self._refused: _Refusal | None = None
        self._has_libraries = False
        self.download = Download(model)

    def get(self, network: Mapping[str, str]) -> ModelFiles:
        """Return the files. If they are missing or were refused, start a download when due, and raise ModelError."""
        self._has_libraries = self._has_libraries or has_libraries()
        if not self._has_libraries:
            raise ModelError(
                f"this Satori lacks the extra `{EXTRA}`. "
                "`satori install --reranker` adds it, and `satori install --reranker none` turns the reranker off"
            )
        needed = self._pinned or (onnx_file(self._folder), "tokenizer.json")
        names = self._pinned or needed + _OPTIONAL
        files = ModelFiles(self._model, tuple(stamp_of(self._folder, name) for name in names))
        refusal = self._refused
        if missing := [name for name, stamp in zip(needed, files.stamps, strict=False) if not stamp]:
            refusal = _Refusal(files, f"it has no {missing[0]}", download_helps=True)
        if refusal is None or refusal.files != files:
            return files
        flaw = refusal.flaw
        if not self._from_hub:
            raise ModelError(f"{self._model} cannot be used: {flaw}. Check SATORI_LATEON_MODEL_PATH")
        if not refusal.download_helps:
            raise ModelError(f"{self._model} cannot be used: {flaw}. Reinstall Satori")
        self.download.start_if_due(network)
        raise ModelError(self.download.explain(flaw, files.stamps, network))

    def refuse(self, files: ModelFiles, flaw: str, download_helps: bool) -> None:
        """Record that these files cannot be loaded. They are not tried again until they change."""
        self._refused = _Refusal(files, flaw, download_helps)
