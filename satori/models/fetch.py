"""Downloads a model, as a child of the host: the hub's client is slow to import, and can hang on a bad network.

The folder appears whole and verified, or not at all. On failure the cause is the last line on stdout. With
`--watched` someone is waiting: a hub that does not answer is not tried again, and the first line is the size in bytes.
"""

import fcntl
import json
import os
import shutil
import sys
import threading
from pathlib import Path

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

from satori.launcher.state import state_folder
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

_ANSWER_SECONDS = 10


def fetch(model: str, staging: Path) -> None:
    revision = pin_of(model).get("revision")
    for name in files_of(model):
        hf_hub_download(model, name, revision=revision, local_dir=staging, cache_dir=staging / ".cache")
        with (staging / name).open("rb") as file:
            os.fsync(file.fileno())
    shutil.rmtree(staging / ".cache", ignore_errors=True)
    verify(model, staging)
    (staging / RECORD).write_text(json.dumps({"format": FORMAT, "sha256": sha256_of(staging, files_of(model))}))
    shutil.rmtree(model_folder(model), ignore_errors=True)
    staging.rename(model_folder(model))


def _size(model: str) -> int:
    urls = (hf_hub_url(model, name, revision=pin_of(model).get("revision")) for name in files_of(model))
    return sum(get_hf_file_metadata(url, timeout=_ANSWER_SECONDS).size or 0 for url in urls)


def _is_there(model: str) -> bool:
    try:
        verify(model, model_folder(model))
    except (ModelError, OSError, ValueError):
        return False
    return all((model_folder(model) / name).exists() for name in files_of(model))


def _leave_with_the_host() -> None:
    os.read(0, 1)
    os._exit(1)


def main(model: str, watched: bool) -> int:
    threading.Thread(target=_leave_with_the_host, daemon=True).start()
    state_folder("models")
    staging = staging_folder(model)
    # Runtimes and hosts that want the same model take turns, so whatever is in `staging` is a killed download's.
    fcntl.flock(os.open(staging.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_EX)
    shutil.rmtree(staging, ignore_errors=True)
    try:
        if not _is_there(model):
            if watched:
                constants.DOWNLOAD_CHUNK_SIZE = 1 << 18  # The bar follows the files as they grow.
                print(_size(model), flush=True)
            fetch(model, staging)
    except Exception as error:
        # The client's own messages are long, and can quote a proxy's address with its password.
        code = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        network = f"the hub answered {code}" if code else "the hub could not be reached"
        print(error if isinstance(error, ModelError) else getattr(error, "strerror", None) or network)
        shutil.rmtree(staging, ignore_errors=True)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], "--watched" in sys.argv[2:]))
