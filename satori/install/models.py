"""Fetches and verifies the local models at install, so that no agent waits for them."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Never

from tqdm import tqdm

from satori import profiles
from satori.launcher.variables import is_network_variable
from satori.models.download import fetch, is_offline
from satori.models.files import ModelError, WrongDigest, files_of, model_folder, staging_folder, verify
from satori.models.lateon_files import onnx_file
from satori.models.ollama import Ollama
from satori.models.variables import MODEL, RERANKER, Variables
from satori.models.vector_config import credentials_from, path_in, vector_config_from
from satori.store.disk import bytes_under

_LATEON_PATH = "SATORI_LATEON_MODEL_PATH"
_WORDS_ONLY = "Search matches words and names, but not meaning"


def fetch_models(variables: Variables, say: Callable[[str], None]) -> list[str]:
    """Fetch the models, and list what stays degraded, with remedies. A sound model is not fetched again."""
    network = {name: value for name, value in variables.items() if is_network_variable(name)}
    degraded = []
    vector_config = vector_config_from(variables, os.getcwd())
    if vector_config.provider == "potion":
        model = vector_config.model
        if problem := _provide(model, files_of(model), variables.called(MODEL), network, say):
            degraded.append(f"{_WORDS_ONLY}: {problem}")
    elif vector_config.provider == "ollama":
        try:
            Ollama(vector_config, credentials_from(variables, "ollama")).identify()
        except ModelError as error:
            degraded.append(f"{_WORDS_ONLY}: {error}")
    if variables.get(RERANKER, "").lower() == "lateon":
        model = profiles.load("models")["reranker"]
        names = files_of(model)
        if _LATEON_PATH in variables:
            model = path_in(variables, _LATEON_PATH, os.getcwd())
            names = onnx_file(Path(model)), "tokenizer.json"
        if problem := _provide(model, names, variables.called(_LATEON_PATH), network, say):
            degraded.append(f"Results are not reranked: {problem}")
    return degraded


def _provide(
    model: str, names: tuple[str, ...], setting: str, network: Mapping[str, str], say: Callable[[str], None]
) -> str:
    """Verify or download the model. Return why it cannot be used, with the remedy, or "" if it can."""
    folder = model_folder(model)
    try:
        if missing := [name for name in names if not os.path.isfile(folder / name)]:
            flaw = f"it has no {missing[0]}" if os.path.exists(folder) or os.path.isabs(model) else "it is not here"
        else:
            verify(model, folder)
            return ""
    except WrongDigest as error:
        flaw = str(error)
    except ModelError as error:
        return f"{model} cannot be used ({error})."
    except (OSError, ValueError, KeyError, TypeError):
        flaw = "its files cannot be read"
    if os.path.isabs(model):
        return f"{model} cannot be used ({flaw}). Check {setting}."
    by_hand = f"and run `satori install` again, or put its files in {folder}"
    if is_offline(network):
        return f"{model} was not downloaded ({flaw}, and HF_HUB_OFFLINE is set). Unset that {by_hand}"
    say(f"Downloading {model}")
    if cause := _download(model, network):
        return f"{model} could not be downloaded ({cause}). Check the network {by_hand}"
    Path(f"{folder}.failed").unlink(missing_ok=True)
    return ""


def _download(model: str, network: Mapping[str, str]) -> str:
    """Download the model with a progress bar. Return the cause of a failure, or "" if there is none."""
    with ExitStack() as stack:
        bar: tqdm[Never] | None = None

        def show(size: int) -> None:
            nonlocal bar
            if bar is None:
                hidden = not sys.stderr.isatty()
                bar = tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=hidden, mininterval=0)
                stack.callback(bar.close)
            bar.update(max(0, min(bytes_under(staging_folder(model)), size) - bar.n))

        return fetch(model, network, show)
