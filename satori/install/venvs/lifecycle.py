"""Decides which Satori the agents run, and installs, upgrades or removes its venv."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from packaging.requirements import Requirement
from packaging.version import Version

from satori.core.errors import Invalid, SatoriError
from satori.install.processes import stop_all
from satori.install.trial import try_out
from satori.install.venvs import linking, record, sources, staging
from satori.install.venvs.record import Venv, current, flaw, launcher_path
from satori.install.venvs.sources import Code, describe
from satori.install.venvs.staging import Say
from satori.install.venvs.uv import without_credentials
from satori.launcher.managed import RECORD, VENV_NAME, read_header
from satori.launcher.sockets import shell_path
from satori.launcher.state import socket_path, state_root
from satori.models.lateon_files import EXTRA as RERANKER_EXTRA
from satori.store.disk import new_id, write_atomically

_REMEMBERED_BUILDS = 100


def ensure(source: str | None, extras: Collection[str], say: Say, dry_run: bool) -> bool:
    """Make or mend the venv for `satori install`. Return whether that changed, or would change, anything.

    The venv's extras are kept, except the reranker's: not every Python can have it, so it goes unless it is named.
    """
    given = None if source is None else sources.parse(source)
    _refuse_a_strangers_launcher()
    if dry_run and given and sources.needs_uv(given):
        say(f"Would fetch Satori from {describe(given)}, and install it unless it is the build in use")
        return True
    with _exclusive(say, dry_run) as work:
        old = current() if read_header() else _latest_record()
        problem = flaw(old) if old else ""
        if old:
            extras = {*extras} | ({*old.extras} - {RERANKER_EXTRA})
        if given:
            if sources.needs_uv(given):
                say(f"Fetching Satori from {describe(given)}")
            code = sources.fetch(given, work)
            new = _plan(code, given, "install", os.path.isdir(given), old, extras)
        else:
            code, new = _default_choice(old, extras, work, say, dry_run)
        if old and not problem and _serves(old, new, code):
            return _keep(old, new, say, dry_run)
        if problem:
            say(f"The runtime is broken: {problem}")
        what = f"Satori {new.version} from {describe(new.source)}"
        if new.checkout:
            what += " (its live code)"
        if dry_run:
            say(f"Would install {what} under {new.folder.parent}")
        else:
            say(f"Installing {what}")
            staging.remove_unused(old)
            staging.stage(new, code, work, say)
            _verify(new, work)
            _switch(new)
        return True


def upgrade(source: str | None, say: Say, extras: Collection[str] = ()) -> None:
    """Switch to the source's latest code, in a venv that has the old one's extras and `extras`."""
    given = None if source is None else sources.parse(source)
    if not read_header():
        raise SatoriError(f"There is no managed runtime under {state_root()} to upgrade. Run `satori install`.")
    with _exclusive(say, dry_run=False) as work:
        old = current()
        if not old:
            raise SatoriError("The managed runtime has lost its record. Run `satori install` to mend it.")
        staging.remove_unused(old)
        named_by = "upgrade" if given else old.named_by
        follows_record = named_by or _is_managed(sys.prefix)
        origin = given or (old.source if follows_record else sources.running_source())
        say(f"Fetching Satori from {describe(origin)}")
        code = sources.fetch(origin, work)
        if not given and not old.checkout and Version(code.version) < Version(old.version):
            say(f"Satori {old.version} is up to date: that has only {code.version}.")
            return
        live = os.path.isdir(given) if given else bool(old.checkout)
        new = _plan(code, origin, named_by, live, old, {*old.extras, *extras})
        if _serves(old, new, code) and not flaw(old):
            _keep(old, new, say, dry_run=False)
            say(f"Satori {code.version} is already up to date.")
            return
        running = sources.running_code()
        superseded = dict.fromkeys([*old.superseded, old.build, running.build])
        new = msgspec.structs.replace(new, superseded=tuple(superseded)[-_REMEMBERED_BUILDS:])
        try:
            say(f"Staging Satori {new.version}")
            staging.stage(new, code, work, say)
            say("Verifying it with an index and a search")
            warnings = _verify(new, work)
        except (SatoriError, OSError):
            say(f"Satori {old.version} stays in use.")
            raise
        say("Switching the launcher")
        _switch(new)
    _announce(old, new, running, warnings, say)


def remove() -> None:
    """Delete the launcher and every venv. If this process runs from one, it can import nothing afterwards."""
    current()  # This refuses what a newer Satori wrote.
    if not read_header() and not staging.folders_named(f"{VENV_NAME}|{staging.WORK_NAME}"):
        return
    with staging.lock(lambda _: None):
        if read_header():
            launcher_path().unlink()
        stop_all(state_root())
        staging.clear_leftovers()
        for folder in staging.folders_named(VENV_NAME):
            shutil.rmtree(folder)
        for name in ("bin", "runtimes"):
            with suppress(OSError):
                Path(state_root(), name).rmdir()


@contextmanager
def _exclusive(say: Say, dry_run: bool) -> Iterator[Path]:
    """Keep other installs out, and yield a folder to work in. A dry run leaves the state root alone."""
    try:
        if dry_run:
            with tempfile.TemporaryDirectory() as folder:
                yield Path(folder)
        else:
            with staging.lock(say), staging.work_folder() as work:
                yield work
    except OSError as error:
        raise SatoriError(
            f"The runtime could not be written ({error.filename or state_root()}: {error.strerror or error}). "
            "Make room there, or set SATORI_HOME to a folder that you can write to."
        ) from None


def _refuse_a_strangers_launcher() -> None:
    """Refuse to replace another program's file. If there are venvs beside it, it is our launcher, damaged."""
    if os.path.lexists(launcher_path()) and not read_header() and not _latest_record():
        raise SatoriError(f"{launcher_path()} is not Satori's launcher. Move it, or set SATORI_HOME to another folder.")


def _latest_record() -> Venv | None:
    """Find the newest venv. When the launcher is lost, its record still has the user's choices."""
    records = filter(None, map(record.record_in, staging.folders_named(VENV_NAME)))
    return max(records, key=lambda each: (each.folder / RECORD).stat().st_mtime_ns, default=None)


def _default_choice(
    old: Venv | None, extras: Collection[str], work: Path, say: Say, dry_run: bool
) -> tuple[Code, Venv]:
    """Choose the code without `--from`: the running copy, unless the venv's code was chosen or is newer."""
    running = sources.running_code()
    if old and (_outranks(old, running) or _is_managed(sys.prefix)):
        if code := _recover_code(old, running, work, dry_run):
            if code.build != running.build:
                say(f"Keeping Satori {code.version} from {describe(old.source)}, not this copy ({running.version})")
            return code, _plan(code, old.source, old.named_by, bool(old.checkout), old, extras)
        lost = f"Satori {old.version} is damaged, and cannot be had from {describe(old.source)} again"
        if _is_managed(sys.prefix):
            raise SatoriError(f"{lost}. Run `satori install` from another copy, or with `--from`.")
        say(f"{lost}, so this copy replaces it")
    return running, _plan(running, sources.running_source(), "", False, old, extras)


def _outranks(old: Venv, running: Code) -> bool:
    if old.named_by == "install" or old.checkout:
        return True
    if Version(old.version) == Version(running.version):
        return running.build in (old.build, *old.superseded)
    return Version(old.version) > Version(running.version)


def _recover_code(old: Venv, running: Code, work: Path, dry_run: bool) -> Code | None:
    """Return the venv's own code if that is sound, or else fetch it from its source again."""
    with suppress(SatoriError):
        if old.checkout:
            return sources.in_checkout(Path(old.checkout))
        if running.build == old.build:
            return running
        if record.code_is_sound(old):
            return sources.in_site(old.site, "")
    with suppress(SatoriError):
        if not (dry_run and sources.needs_uv(old.source)):
            return sources.fetch(old.source, work)
    return None


def _is_managed(path: str) -> bool:
    return Path(path).resolve().is_relative_to(Path(state_root(), "runtimes").resolve())


def _plan(code: Code, source: str, named_by: str, live: bool, old: Venv | None, extras: Collection[str]) -> Venv:
    """Describe the venv that would hold this code. With `live` it runs a checkout's files where they are."""
    borrowed = ""
    if live and code.package == sources.running_package():
        site = old.borrowed if old and old.borrowed and old.borrowed in sys.path else sysconfig.get_path("purelib")
        if not _is_managed(site) and _has_all(site, linking.applicable(code.requirements, extras)):
            borrowed = site
    if re.search("[\ud800-\udfff]", source + borrowed):
        raise Invalid(f"The path of {source} or of its environment is not UTF-8. Move it to a folder whose name is.")
    return Venv(
        name=f"{code.version}-{new_id()}",
        version=code.version,
        build=code.build,
        source=without_credentials(source),
        named_by=named_by,
        checkout=source if live else "",
        borrowed=borrowed,
        extras=tuple(sorted(extras)),
        superseded=old.superseded if old else (),
    )


def _has_all(site: str, requirements: list[Requirement]) -> bool:
    return not linking.find(requirements, [site], linkable_only=False).lacking


def _serves(old: Venv, new: Venv, code: Code) -> bool:
    """Say whether the old venv already holds all that the new one would."""
    if old.checkout != new.checkout or (not new.checkout and old.build != new.build):
        return False
    site = old.borrowed or str(old.site)
    if not _has_all(site, linking.applicable(code.requirements, new.extras)):
        return False
    if old.borrowed or "milvus" not in new.extras or _has_all(site, [staging.MILVUS_LITE]):
        return True
    # The user may have installed Milvus Lite since.
    return staging.MILVUS_LITE.name not in staging.at_hand(code, new.extras).packages


def _keep(old: Venv, new: Venv, say: Say, dry_run: bool) -> bool:
    """Keep the venv, and bring its record and the launcher up to date. Return whether either needed that."""
    noted = msgspec.structs.replace(
        old, source=new.source, named_by=new.named_by, extras=new.extras, version=new.version
    )
    if noted != old and not dry_run:
        write_atomically(old.folder / RECORD, msgspec.json.encode(noted))
    sound = record.launcher_is_sound(old)
    if not sound:
        say(f"{'Would write' if dry_run else 'Writing'} the launcher again: {launcher_path()}")
        if not dry_run:
            record.switch_to(old)
    return noted != old or not sound


def _verify(venv: Venv, work: Path) -> set[str]:
    """Give the venv its trial, and return the codes of the search's warnings."""
    try:
        if not venv.borrowed:  # A borrowed environment needs no trial: it is running now.
            record.write_script(venv, work / "satori")
            return set(try_out([str(work / "satori"), "mcp"], os.environ, work).warnings)
        if problem := flaw(venv):
            raise SatoriError(f"{problem}.")
        return set()
    except SatoriError as error:
        raise SatoriError(
            f"Satori {venv.version} from {describe(venv.source)} failed its trial, and is not used. "
            f"Choose another with `--from`. The cause: {error}"
        ) from None


def _switch(venv: Venv) -> None:
    if not venv.borrowed:
        staging.flush(venv.folder)
    write_atomically(venv.folder / RECORD, msgspec.json.encode(venv))
    record.switch_to(venv)
    # A host of this build runs from somewhere else. It leaves when its sockets go, and its sessions start ours.
    if not venv.borrowed:
        path = socket_path(venv.version, venv.build)
        Path(path).unlink(missing_ok=True)
        Path(shell_path(path)).unlink(missing_ok=True)


def _announce(old: Venv, new: Venv, running: Code, warnings: set[str], say: Say) -> None:
    before = old.version
    after = new.version
    if before == after:
        before += f" ({old.build[:7]})"
        after += f" ({new.build[:7]})"
    say(f"Switched from {before} to {after}. New sessions use it; open ones keep theirs until they restart.")
    if warnings & {"DENSE_UNAVAILABLE", "RERANKER_FAILED"}:
        say(f"It searched without one of its models. `{shlex.quote(str(launcher_path()))} doctor` says why.")
    if not _is_managed(sys.prefix) and running.build != new.build:
        say(f"This `satori` command is not upgraded. The new one is {launcher_path()}")
