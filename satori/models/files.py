"""Locates a model's files, and verifies their digests."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from satori import profiles
from satori.launcher.state import state_root

MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
RECORD = "satori-model.json"  # The digests seen at download, for a model that has no pin.
FORMAT = 1

Stamp = tuple[int, int] | None  # It changes when a file does. None for one that is not there.


class ModelError(Exception):
    """Why the model cannot be used. Search goes on without it, and quotes this."""


class WrongDigest(ModelError):
    """A file has other content than it should. Downloading the model again can mend that."""


def model_folder(model: str) -> Path:
    return Path(model) if os.path.isabs(model) else Path(state_root(), "models", model.replace("/", "--"))


def staging_folder(model: str) -> Path:
    """Return the folder in which a download is gathered until it is whole."""
    return model_folder(model).with_name(f".{model_folder(model).name}.download")


def pin_of(model: str) -> dict[str, Any]:
    """Return a model's pinned revision and digests, or an empty table if it has none."""
    return dict(profiles.load("models")["pins"].get(model, {}))


def files_of(model: str) -> tuple[str, ...]:
    """List the files that a download of the model fetches."""
    return tuple(pin_of(model).get("sha256", MODEL_FILES))


def stamp_of(folder: Path, name: str) -> Stamp:
    try:
        status = os.stat(f"{folder}/{name}")
    except OSError:
        return None
    return status.st_size, status.st_ctime_ns


def sha256_of(folder: Path, names: Iterable[str]) -> dict[str, str]:
    digests = {}
    for name in names:
        with (folder / name).open("rb") as file:
            digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def verify(model: str, folder: Path) -> None:
    """Raise WrongDigest if a file differs from its pin or record. A folder of the user's own has neither."""
    if pin := pin_of(model):
        expected = pin["sha256"]
    elif (folder / RECORD).exists():
        record = json.loads((folder / RECORD).read_bytes())
        if record["format"] > FORMAT:
            raise ModelError("a newer Satori fetched it; upgrade")
        expected = record["sha256"]
    else:
        return
    if wrong := [name for name, digest in sha256_of(folder, expected).items() if digest != expected[name]]:
        raise WrongDigest(f"{wrong[0]} does not have the expected sha256")
