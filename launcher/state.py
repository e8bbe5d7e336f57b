"""Where things are under the state root."""

import os

from satori import __version__
from satori.launcher.build import running_build


def home_folder() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def state_root() -> str:
    return os.path.realpath(os.path.expanduser(os.environ.get("SATORI_HOME") or "~/.satori"))


def state_folder(name: str) -> str:
    """Create a folder and return its path. Each is private by itself, since the user may have made the state root."""
    root = state_root()
    os.makedirs(root, 0o700, exist_ok=True)
    path = os.path.join(root, name)
    os.makedirs(path, 0o700, exist_ok=True)
    return path


def own_build() -> str:
    return running_build(state_folder("run"))


def socket_path(version: str = __version__, build: str = "") -> str:
    """Return the path of a host's socket. Copies of the same code share a host, and no others do."""
    return os.path.join(state_folder("run"), f"host-{version}-{build or own_build()}.sock")


def log_path() -> str:
    return os.path.join(state_folder("logs"), "host.log")
