"""Checks the local models' files and digests. No message names a model's folder."""

import os
import subprocess
import sys
from pathlib import Path

from satori.install.doctor.check import Check, failure, ok, warning
from satori.launcher.build import module_command
from satori.models.files import MODEL_FILES, RECORD, ModelError, WrongDigest, files_of, model_folder, pin_of, verify
from satori.models.lateon_files import EXTRA, LIBRARIES, onnx_file
from satori.models.static import Embedder
from satori.models.vector_config import VectorConfig
from satori.search.rerank.worker import flaw_in_scoring

_REINSTALL = "Reinstall satori-codemap and its dependencies."


def check_embedder(vector_config: VectorConfig, setting: str) -> tuple[Check, int]:
    """Check the model, and also return its vectors' dimension, or 0. `setting` is where the user named it."""
    check = _files("model", vector_config.model, MODEL_FILES, setting, "Search goes by words alone")
    if check.status != "ok":
        return check, 0
    try:
        return check, Embedder(model_folder(vector_config.model), vector_config.dimension).dimension
    except ModelError as error:
        said = str(error)
        remedy = "Lower the dimension, or unset it."
    except KeyboardInterrupt:
        raise
    except BaseException:  # A panic in Rust is no Exception.
        said = "its files are not a Model2Vec model"
        remedy = f"Name one in {setting}, or unset that."
    return failure("model", f"{_title(vector_config.model)} cannot be used: {said}.", remedy), 0


def check_reranker(model: str, setting: str, python: str) -> Check:
    """Check LateOn with `python`, that of the agents' venv, which needs the extra. If it is empty, use this one."""
    python = python or sys.executable
    if not _has_the_extra(python):
        said = f"LateOn is chosen, but Satori lacks the extra `{EXTRA}`. Results keep the first stage's order."
        remedy = "Run `satori install --reranker` to add it, or `satori install --reranker none` to do without."
        return warning("reranker", said, remedy)
    needed = (onnx_file(Path(model)), "tokenizer.json") if os.path.isabs(model) else files_of(model)
    check = _files("reranker", model, needed, setting, "Results keep the first stage's order")
    if check.status == "ok" and (flaw := flaw_in_scoring(model, python)):
        remedy = f"Name a ColBERT model in {setting}, or unset that." if os.path.isabs(model) else _REINSTALL
        return failure("reranker", f"{_title(model)} cannot be used: {flaw}.", remedy)
    return check


def _has_the_extra(python: str) -> bool:
    _, isolation, *_ = module_command("satori")
    probe = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
    return not subprocess.run([python, isolation, "-c", probe, *LIBRARIES], capture_output=True).returncode


def _files(name: str, model: str, needed: tuple[str, ...], setting: str, without: str) -> Check:
    """Check a model's files against their digests. `without` says what happens while the model is absent."""
    folder = model_folder(model)
    title = _title(model)
    own = os.path.isabs(model)
    remedy = f"Put the model's files back, or correct {setting}." if own else "Run `satori install` to fetch it again."
    if not own and not os.path.lexists(folder):
        return warning(name, f"{title} is not downloaded. {without}.", "Run `satori install` with a network.")
    if missing := [file for file in needed if not os.path.isfile(folder / file)]:
        return failure(name, f"{title} has no {missing[0]}.", remedy)
    try:
        verify(model, folder)
    except WrongDigest as error:
        return failure(name, f"{title}: {error}.", remedy)
    except ModelError:
        return failure(name, f"{title} was fetched by a newer Satori.", "Run `satori upgrade`.")
    except OSError as error:
        return failure(name, f"{title} cannot be read: {error.strerror}.", remedy)
    except (ValueError, LookupError, TypeError):
        return failure(name, f"{title}: its {RECORD} is damaged.", remedy)
    if pin_of(model) or (folder / RECORD).exists():
        return ok(name, f"{title}: sha256 digests match {'the pinned ones' if pin_of(model) else 'the download'}.")
    return ok(name, f"{title} has its files, and no digests to be held to.")


def _title(model: str) -> str:
    return "The model's folder" if os.path.isabs(model) else model
