"""Fetches and verifies the local models at install, so that no agent waits for them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from satori import profiles
from satori.launcher.variables import is_network_variable
from satori.models.download import FETCH_SECONDS, is_offline, start_fetch
from satori.models.files import ModelError, WrongDigest, files_of, model_folder, staging_folder, verify
from satori.models.lateon_files import network_file
from satori.models.ollama import Ollama
from satori.models.variables import MODEL, RERANKER, Variables
from satori.models.vector_config import credentials_from, path_in, vector_config_from
from satori.store.disk import bytes_under

_LATEON_PATH = "SATORI_LATEON_MODEL_PATH"
_WORDS_ONLY = "Search matches words and names, but not meaning"


def fetch_models(variables: Variables, say: Callable[[str], None]) -> list[str]:
    """Returns what stays degraded, each with its remedy. A model that is there and sound costs no download."""
    network = {name: value for name, value in variables.items() if is_network_variable(name)}
    degraded = []
    if (vector_config := vector_config_from(variables, os.getcwd())).provider == "potion":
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
            names = network_file(Path(model)), "tokenizer.json"
        if problem := _provide(model, names, variables.called(_LATEON_PATH), network, say):
            degraded.append(f"Results are not reranked: {problem}")
    return degraded


def _provide(
    model: str, names: tuple[str, ...], setting: str, network: Mapping[str, str], say: Callable[[str], None]
) -> str:
    """Why the model cannot be used, and the remedy. Empty if it can."""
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
    """Returns the cause of a failure."""
    deadline = time.monotonic() + FETCH_SECONDS
    with start_fetch(model, network, "--watched") as child:
        assert child.stdout
        if not (first := child.stdout.readline().strip()).isdecimal():
            return "" if child.wait() == 0 else first or "the download was interrupted"
        hidden = not sys.stderr.isatty()
        with tqdm(total=int(first), unit="B", unit_scale=True, leave=False, disable=hidden, mininterval=0) as bar:
            while child.returncode is None:
                if time.monotonic() > deadline:
                    return "the download took too long"
                bar.update(max(0, min(bytes_under(staging_folder(model)), int(first)) - bar.n))
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.1)
        return "" if child.returncode == 0 else child.stdout.read().strip() or "the download was interrupted"
