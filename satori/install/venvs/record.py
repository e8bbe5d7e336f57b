"""A venv's record, the launcher that names it, and the checks that the two are sound."""

import os
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

import msgspec

from satori.core.errors import SatoriError
from satori.install.venvs.linking import damaged_file
from satori.launcher.build import build_of
from satori.launcher.managed import RECORD, header, launcher_file, read_header
from satori.launcher.state import state_folder, state_root
from satori.store.disk import new_id, sync

FORMAT = 1
PROBE_SECONDS = 60


class Venv(msgspec.Struct, frozen=True, kw_only=True):
    """The content of a venv's runtime.json."""

    format: int = FORMAT
    name: str  # The name of its folder.
    version: str
    build: str  # A checkout's build is the one that it had when it was installed.
    source: str  # A path, a URL without credentials, or the distribution's name for the package index.
    named_by: str = ""  # The command whose `--from` chose the source.
    checkout: str = ""  # The folder whose live code it runs.
    borrowed: str = ""  # The checkout's own site-packages, if it uses that.
    extras: tuple[str, ...] = ()
    superseded: tuple[str, ...] = ()  # Builds that were upgraded from, which `install` does not go back to.

    @property
    def folder(self) -> Path:
        return Path(state_root(), "runtimes", self.name)

    @property
    def python(self) -> Path:
        return self.folder / "bin/python"

    @property
    def site(self) -> Path:
        return next(iter(sorted(self.folder.glob("lib/python*/site-packages"))), self.folder / "lib")

    @property
    def package(self) -> Path:
        return Path(self.checkout or self.site, "satori")


class _Versioned(msgspec.Struct):
    format: int


def launcher_path() -> Path:
    return Path(launcher_file())


def current() -> Venv | None:
    """Return the venv that the launcher names. Raise SatoriError if a newer Satori wrote either."""
    found = read_header()
    if not found:
        return None
    version, folder = found
    _refuse_newer(version, launcher_path())
    return record_in(Path(folder))


def record_in(folder: Path) -> Venv | None:
    with suppress(OSError, ValueError):
        data = (folder / RECORD).read_bytes()
        _refuse_newer(msgspec.json.decode(data, type=_Versioned).format, folder)
        return msgspec.structs.replace(msgspec.json.decode(data, type=Venv), name=folder.name)
    return None


def _refuse_newer(version: int, path: Path) -> None:
    if version > FORMAT:
        raise SatoriError(
            f"{path} has format {version}, from a newer Satori, and is left untouched. "
            f"Use that one for this command: {shlex.quote(launcher_file())}"
        )


def script(venv: Venv) -> bytes:
    """Return the launcher's text. It is a shell script, so that it can still report that its Python is gone."""
    needed = [("x", venv.python), ("f", venv.package / "__init__.py")]
    if venv.borrowed:
        needed.append(("d", Path(venv.borrowed)))
    checks = ""
    for test, path in needed:
        word = shlex.quote(str(path))
        checks += f"[ -{test} {word} ] || gone {word}\n"
    return os.fsencode(f"""{header(FORMAT, venv.name)}# `satori install` and `satori upgrade` replace this file.
gone() {{
  printf 'Satori cannot start: %s is gone, or leads to a Python that was removed or upgraded.\\n' "$1" >&2
  echo 'Run `satori install` from a working copy of satori-codemap. Indexes and settings are kept.' >&2
  exit 1
}}
{checks}[ -n "$SATORI_HOME" ] || SATORI_HOME={shlex.quote(state_root())}
export SATORI_HOME
unset PYTHONEXECUTABLE __PYVENV_LAUNCHER__  # -I ignores the other variables, and the working directory.
exec {shlex.quote(str(venv.python))} -I -c 'import satori.__main__' "$@"
""")


def write_script(venv: Venv, path: Path) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o700), "wb") as file:
        file.write(script(venv))
        file.flush()
        os.fsync(file.fileno())


def switch_to(venv: Venv) -> None:
    """Make the launcher name this venv, in one rename."""
    draft = Path(state_folder("bin"), f".satori.{new_id()}")
    try:
        write_script(venv, draft)
        draft.rename(launcher_path())
    finally:
        draft.unlink(missing_ok=True)
    sync(draft.parent)


def launcher_is_sound(venv: Venv) -> bool:
    with suppress(OSError):
        return os.access(launcher_path(), os.X_OK) and launcher_path().read_bytes() == script(venv)
    return False


def code_is_sound(venv: Venv) -> bool:
    with suppress(OSError):
        there = (venv.package / "__init__.py").exists()
        return there and (bool(venv.checkout) or build_of(str(venv.package)) == venv.build)
    return False


def flaw(venv: Venv) -> str:
    """Say why the venv cannot be relied on, or return "" if it can."""
    if not os.access(venv.python, os.X_OK):
        return "its Python is gone"
    if not code_is_sound(venv):
        return f"{venv.package} is gone or has changed"
    if venv.borrowed and not os.path.isdir(venv.borrowed):
        return f"{venv.borrowed} is gone"
    if name := damaged_file(venv.site):
        return f"{name} is gone or has changed"
    with suppress(OSError, subprocess.TimeoutExpired):
        command = [str(venv.python), "-I", "-c", "import satori"]
        null = subprocess.DEVNULL
        if subprocess.run(command, stdin=null, stdout=null, stderr=null, timeout=PROBE_SECONDS).returncode == 0:
            return ""
    return "its Python cannot load it"
