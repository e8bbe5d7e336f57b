"""A managed runtime's record, the launcher that names it, and whether the two are sound."""

import os
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

import msgspec

from satori.core.errors import SatoriError
from satori.install.dependencies import missing_file
from satori.launcher.build import build_of
from satori.launcher.managed import RECORD, header, launcher_file, read_header
from satori.launcher.state import state_folder, state_root
from satori.store.disk import new_id, sync

FORMAT = 1
PROBE_SECONDS = 60


class Installed(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str  # Of its folder.
    version: str
    build: str  # Of a checkout: when it was installed.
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


def current() -> Installed | None:
    """Raises SatoriError if a newer Satori wrote it."""
    if not (found := read_header()):
        return None
    _refuse_newer(found[0], launcher_path())
    return record_in(Path(found[1]))


def record_in(folder: Path) -> Installed | None:
    with suppress(OSError, ValueError):
        data = (folder / RECORD).read_bytes()
        _refuse_newer(msgspec.json.decode(data, type=_Versioned).format, folder)
        return msgspec.structs.replace(msgspec.json.decode(data, type=Installed), name=folder.name)
    return None


def _refuse_newer(version: int, path: Path) -> None:
    if version > FORMAT:
        raise SatoriError(
            f"{path} has format {version}, from a newer Satori, and is left untouched. "
            f"Use that one for this command: {shlex.quote(launcher_file())}"
        )


def script(runtime: Installed) -> bytes:
    """A shell script, since it must still be able to speak when its Python is gone."""
    needed = [("x", runtime.python), ("f", runtime.package / "__init__.py")]
    needed += [("d", Path(runtime.borrowed))] if runtime.borrowed else []
    checks = "".join(f"[ -{test} {(word := shlex.quote(str(path)))} ] || gone {word}\n" for test, path in needed)
    return os.fsencode(f"""{header(FORMAT, runtime.name)}# `satori install` and `satori upgrade` replace this file.
gone() {{
  printf 'Satori cannot start: %s is gone, or leads to a Python that was removed or upgraded.\\n' "$1" >&2
  echo 'Run `satori install` from a working copy of satori-codemap. Indexes and settings are kept.' >&2
  exit 1
}}
{checks}[ -n "$SATORI_HOME" ] || SATORI_HOME={shlex.quote(state_root())}
export SATORI_HOME
unset PYTHONEXECUTABLE __PYVENV_LAUNCHER__  # -I ignores the other variables, and the working directory.
exec {shlex.quote(str(runtime.python))} -I -c 'import satori.__main__' "$@"
""")


def write_script(runtime: Installed, path: Path) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o700), "wb") as file:
        file.write(script(runtime))
        file.flush()
        os.fsync(file.fileno())


def switch_to(runtime: Installed) -> None:
    draft = Path(state_folder("bin"), f".satori.{new_id()}")
    try:
        write_script(runtime, draft)
        draft.rename(launcher_path())
    finally:
        draft.unlink(missing_ok=True)
    sync(draft.parent)


def launcher_is_sound(runtime: Installed) -> bool:
    with suppress(OSError):
        return os.access(launcher_path(), os.X_OK) and launcher_path().read_bytes() == script(runtime)
    return False


def code_is_sound(runtime: Installed) -> bool:
    with suppress(OSError):
        there = (runtime.package / "__init__.py").exists()
        return there and (bool(runtime.checkout) or build_of(str(runtime.package)) == runtime.build)
    return False


def flaw(runtime: Installed) -> str:
    """Why it cannot be relied on. Empty if it can."""
    if not os.access(runtime.python, os.X_OK):
        return "its Python is gone"
    if not code_is_sound(runtime):
        return f"{runtime.package} is gone or has changed"
    if runtime.borrowed and not os.path.isdir(runtime.borrowed):
        return f"{runtime.borrowed} is gone"
    if name := missing_file(runtime.site):
        return f"{name} is gone or has changed"
    with suppress(OSError, subprocess.TimeoutExpired):
        command, null = [str(runtime.python), "-I", "-c", "import satori"], subprocess.DEVNULL
        if not subprocess.run(command, stdin=null, stdout=null, stderr=null, timeout=PROBE_SECONDS).returncode:
            return ""
    return "its Python cannot load it"
