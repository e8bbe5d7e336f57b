"""Downloads a model, as a child of the host: the hub's client is slow to import, and can hang on a bad network.

The folder appears whole and verified, or not at all.
"""

import fcntl
import json
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import httpx2
from huggingface_hub import constants, get_hf_file_metadata, get_token, hf_hub_download, hf_hub_url, set_client_factory

from satori.core.parent import Parent, serve
from satori.launcher.state import state_folder
from satori.models.download import FetchReply, FetchRequest
from satori.models.files import (
    FORMAT,
    RECORD,
    ModelError,
    files_of,
    model_folder,
    pin_of,
    sha256_of,
    staging_folder,
    verify,
)
from satori.models.transport import Transport

T = TypeVar("T")

_ANSWER_SECONDS = 10
_NOT_PUBLIC = (401, 403, 404)  # A hub may deny that a private model exists.


def fetch(model: str, staging: Path) -> None:
    revision = pin_of(model).get("revision")
    for name in files_of(model):
        download = partial(hf_hub_download, model, name, revision=revision, cache_dir=staging / ".cache")
        _anonymously_if_public(partial(download, local_dir=staging))
        with (staging / name).open("rb") as file:
            os.fsync(file.fileno())
    shutil.rmtree(staging / ".cache", ignore_errors=True)
    verify(model, staging)
    (staging / RECORD).write_text(json.dumps({"format": FORMAT, "sha256": sha256_of(staging, files_of(model))}))
    shutil.rmtree(model_folder(model), ignore_errors=True)
    staging.rename(model_folder(model))


def _size(model: str) -> int:
    urls = (hf_hub_url(model, name, revision=pin_of(model).get("revision")) for name in files_of(model))
    lookups = (partial(get_hf_file_metadata, url, timeout=_ANSWER_SECONDS) for url in urls)
    return sum(_anonymously_if_public(lookup).size or 0 for lookup in lookups)


def _anonymously_if_public(request: Callable[..., T]) -> T:
    """Make a request, with the user's token only if the hub refuses it without: a stale token fails any request."""
    try:
        return request(token=False)
    except Exception as error:
        if _status_of(error) not in _NOT_PUBLIC or not get_token():
            raise
    return request(token=None)  # The client then takes it from HF_TOKEN or the token file.


def _status_of(error: BaseException) -> int | None:
    return getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)


def _explain(error: Exception) -> str:
    """Word a failure. The client's own messages are long, and can quote a proxy's address with its password."""
    for each in (error, error.__cause__):
        if isinstance(each, ModelError):
            return str(each)
        if isinstance(each, httpx2.ProxyError):
            return "the hub is not reached through the proxy in *_PROXY"
    status = _status_of(error)
    if status in (401, 403):
        return f"the hub answered {status}; a private or gated model needs a valid HF_TOKEN that may read it"
    if status:
        return f"the hub answered {status}"
    return getattr(error, "strerror", None) or "the hub could not be reached"


def _client() -> httpx2.Client:
    return httpx2.Client(transport=Transport(os.environ.items()), follow_redirects=True, timeout=None, trust_env=False)


def _is_there(model: str) -> bool:
    try:
        verify(model, model_folder(model))
    except (ModelError, OSError, ValueError):
        return False
    return all((model_folder(model) / name).exists() for name in files_of(model))


def _handle(request: FetchRequest, parent: Parent[FetchReply]) -> None:
    model = request.model
    set_client_factory(_client)
    state_folder("models")
    staging = staging_folder(model)
    # Downloads of the same model take turns, also across hosts, so whatever is in `staging` is a killed one's.
    fcntl.flock(os.open(staging.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_EX)
    shutil.rmtree(staging, ignore_errors=True)
    cause = ""
    try:
        if not _is_there(model):
            if request.watched:
                constants.DOWNLOAD_CHUNK_SIZE = 1 << 18  # The bar follows the files as they grow.
                parent.reply(FetchReply(size=_size(model)))
            fetch(model, staging)
    except Exception as error:
        cause = _explain(error)
        shutil.rmtree(staging, ignore_errors=True)
    parent.reply(FetchReply(cause=cause))


if __name__ == "__main__":
    serve(FetchRequest, _handle)
