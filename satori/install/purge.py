"""Deletes what Satori made under the state root. That may be a folder with other things in it, notes among them."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from satori.core.errors import Invalid, SatoriError
from satori.index import catalog
from satori.index.groups import FILE_NAME as GROUPS
from satori.index.groups import FORMAT as GROUPS_FORMAT
from satori.install.processes import stop_all
from satori.install.venvs import lifecycle
from satori.install.venvs.record import current, flaw, launcher_path
from satori.install.venvs.staging import WORK_NAME
from satori.launcher.managed import VENV_NAME, read_header
from satori.launcher.state import state_root
from satori.models.files import RECORD
from satori.models.variables import CONFIG, FORMAT, config_path, parse_config
from satori.store.vector_stores import claims, outside

# This maps each folder to what messages call it, and to the names that Satori gives there.
_MADE = {
    "repos": ("the indexes", r"[0-9a-f]{16}-[0-9a-f]{8}|\.cleared-[0-9a-f]{12}"),
    "packages": ("the indexes of packages", r"[0-9a-f]{32}"),
    "claims": ("the list of outside tables", r"LOCK|\.?satori_[0-9a-f]{16}_[0-9a-f]{16}(\.[0-9a-f]{12})?"),
    "roots": ("the list of roots", r"[0-9a-f]{16}|\.[0-9a-f]{16}\.[0-9a-f]{12}"),
    "models": ("the downloaded models", r"\..+--.+\.(download|lock)|.+--.+\.failed|[0-9a-f]{16}\.[0-9]+\.quality"),
    "memory": (
        "the leases and the record of trusted notes",
        r"LOCK|leases\.sqlite(-journal)?|\.?trust-[0-9a-f]{16}\.json(\.[0-9a-f]{12})?",
    ),
    "logs": ("the logs", r"host\.log(\.1)?"),
    "run": ("the sockets", r"host-[0-9].*\.(sock|shell|lock)|build-[0-9a-f]{16}|terminated|groups\.lock"),
    "runtimes": ("the runtimes", f"{VENV_NAME}|{WORK_NAME}"),
}
_OUR_SETTINGS = (rb"(?m)^format = %d\b" % FORMAT, rb'profile = "(offline|connected)"')
_OUR_GROUPS = (rb'"format": ?%d\b' % GROUPS_FORMAT, rb'"groups": ?\{')


def purge(say: Callable[[str], None], dry_run: bool) -> bool:
    """Delete, and return whether there was anything to delete. A failure is raised only once the rest is gone."""
    root = Path(state_root())
    venv = current()  # It refuses a newer Satori's.
    if not dry_run and (failures := stop_all(str(root)).failures):
        raise SatoriError(f"Nothing was deleted, since Satori is still running. {' '.join(failures)}")
    stores = outside.claimed_stores()
    places = [store.place for store in stores]
    for place in places:
        say(f"{'Would drop' if dry_run else 'Dropping'} this state root's vectors in {place}")
    # The venv is the copy that is sure to have a store's extra.
    has_extra = venv and any(store.extra in venv.extras for store in stores)
    python = str(venv.python) if venv and has_extra and not flaw(venv) else ""
    failures = outside.drop_all(os.environ, python) if places and not dry_run else []
    groups = {f"{called} in {root / name}": [*_made_in(root / name, names)] for name, (called, names) in _MADE.items()}
    groups[f"the launcher, {launcher_path()}"] = [launcher_path()] if read_header() else []
    groups[f"the settings, {root / CONFIG}"] = [root / CONFIG] if _has_our_config() else []
    groups[f"the groups of repositories, {root / GROUPS}"] = [root / GROUPS] if _has_our_groups(root) else []
    if not dry_run and any(map(claims.own, places)):
        del groups[f"{_MADE['claims'][0]} in {root / 'claims'}"]
        failures.append(f"Then run this again. To leave them there instead, delete {root / 'claims'}.")
    for called, paths in groups.items():
        if paths:
            say(f"{'Would delete' if dry_run else 'Deleting'} {called}")
    if dry_run:
        return any(groups.values())
    for path in (path for paths in groups.values() for path in paths if path.parent.name not in ("bin", "runtimes")):
        try:
            _delete(path)
        except OSError as error:
            failures.append(f"{error.filename or path} cannot be deleted: {error.strerror}. Delete it by hand.")
    lifecycle.remove()  # Last, since this process may run from one.
    for path in _made_in(root / "run", _MADE["run"][1]):
        _delete(path)
    for folder in (*(root / name for name in (*_MADE, "bin")), root):
        with suppress(OSError):
            folder.rmdir()
    if failures:
        raise SatoriError(f"Not everything is gone. {' '.join(failures)}")
    if root.is_dir() and (left := sorted(os.listdir(root))):
        more = ", ..." if len(left) > 10 else ""
        say(f"Left in {root}: {', '.join(left[:10])}{more}")
    return any(groups.values())


def _made_in(folder: Path, pattern: str) -> Iterator[Path]:
    for path in sorted(folder.glob("*")):
        # A model that the user put there has no record of a download.
        if re.fullmatch(pattern, path.name) or (folder.name == "models" and os.path.isfile(path / RECORD)):
            yield path


def _has_our_config() -> bool:
    """Say whether config.toml is Satori's, since other programs use the name too."""
    data = b""
    try:
        data = Path(config_path()).read_bytes()
        return bool(parse_config(data)) or b"format" in data
    except (Invalid, OSError):  # An edit may have spoiled the one that `install` wrote.
        return all(re.search(line, data) for line in _OUR_SETTINGS)


def _has_our_groups(root: Path) -> bool:
    """Say whether groups.json is Satori's. An edit may have spoiled it, so it is not parsed."""
    try:
        data = (root / GROUPS).read_bytes()
    except OSError:
        return False
    return all(re.search(pattern, data) for pattern in _OUR_GROUPS)


def _delete(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
    elif path.parent.name == "repos" and path.name[0] != ".":
        catalog.remove_index_folder(path)
    else:
        with suppress(FileNotFoundError):
            shutil.rmtree(path)
