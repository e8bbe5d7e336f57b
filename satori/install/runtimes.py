"""The managed runtime: the Satori that agents run, whatever becomes of the copy that installed it."""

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
from packaging.version import Version

from satori.core.errors import Invalid, SatoriError
from satori.install import installed, sources, staging
from satori.install.dependencies import closure, wanted
from satori.install.installed import Installed, current, flaw, launcher_path
from satori.install.installer import without_credentials
from satori.install.processes import stop_all
from satori.install.sources import Code, describe
from satori.install.staging import Say
from satori.install.trial import try_out
from satori.launcher.managed import RECORD, RUNTIME_NAME, read_header
from satori.launcher.state import socket_path, state_root
from satori.models.lateon_files import EXTRA as RERANKER_EXTRA
from satori.store.disk import new_id, write_atomically

__all__ = ["Installed", "current", "ensure", "flaw", "launcher_path", "remove", "upgrade"]

_REMEMBERED_BUILDS = 100


def ensure(source: str | None, extras: Collection[str], say: Say, dry_run: bool) -> bool:
    """For `install`. Returns whether it changed, or would change, anything.

    The runtime's extras are kept, but for the reranker's: not every Python can have it, so it goes unless it is named.
    """
    given = None if source is None else sources.parse(source)
    _refuse_a_strangers_launcher()
    if dry_run and given and sources.needs_an_installer(given):
        say(f"Would fetch Satori from {describe(given)}, and install it unless it is the build in use")
        return True
    with _session(say, dry_run) as work:
        old = current() if read_header() else _orphan()
        problem = flaw(old) if old else ""
        extras = {*extras, *(extra for extra in (old.extras if old else ()) if extra != RERANKER_EXTRA)}
        if given:
            if sources.needs_an_installer(given):
                say(f"Fetching Satori from {describe(given)}")
            code = sources.fetch(given, work)
            new = _plan(code, given, "install", os.path.isdir(given), old, extras)
        else:
            code, new = _unasked(old, extras, work, say, dry_run)
        if old and not problem and _serves(old, new, code):
            return _touch_up(old, new, say, dry_run)
        if problem:
            say(f"The runtime is broken: {problem}")
        what = f"Satori {new.version} from {describe(new.source)}{' (its live code)' if new.checkout else ''}"
        say(f"Would install {what} under {new.folder.parent}" if dry_run else f"Installing {what}")
        if not dry_run:
            staging.remove_unused(old)
            staging.stage(new, code, work, say)
            _verify(new, work)
            _switch(new)
        return True


def upgrade(source: str | None, say: Say, extras: Collection[str] = ()) -> None:
    """The new runtime has the old one's extras, and `extras`."""
    given = None if source is None else sources.parse(source)
    if not read_header():
        raise SatoriError(f"There is no managed runtime under {state_root()} to upgrade. Run `satori install`.")
    with _session(say, dry_run=False) as work:
        if not (old := current()):
            raise SatoriError("The managed runtime has lost its record. Run `satori install` to mend it.")
        staging.remove_unused(old)
        named_by = "upgrade" if given else old.named_by
        origin = given or (old.source if named_by or _is_managed(sys.prefix) else sources.running_source())
        say(f"Fetching Satori from {describe(origin)}")
        code = sources.fetch(origin, work)
        if not given and not old.checkout and Version(code.version) < Version(old.version):
            return say(f"Satori {old.version} is up to date: that has only {code.version}.")
        live = os.path.isdir(given) if given else bool(old.checkout)
        new = _plan(code, origin, named_by, live, old, {*old.extras, *extras})
        if _serves(old, new, code) and not flaw(old):
            _touch_up(old, new, say, dry_run=False)
            return say(f"Satori {code.version} is already up to date.")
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
    before, after = (
        f"{it.version} ({it.build[:7]})" if old.version == new.version else it.version for it in (old, new)
    )
    say(f"Switched from {before} to {after}. New sessions use it; open ones keep theirs until they restart.")
    if warnings & {"DENSE_UNAVAILABLE", "RERANKER_FAILED"}:
        say(f"It searched without one of its models. `{shlex.quote(str(launcher_path()))} doctor` says why.")
    if not _is_managed(sys.prefix) and running.build != new.build:
        say(f"This `satori` command is not upgraded. The new one is {launcher_path()}")
    return None


def remove() -> None:
    """The launcher and every runtime. If this process runs from one, it can import nothing afterwards."""
    current()
    if not read_header() and not staging.folders_named(f"{RUNTIME_NAME}|{staging.WORK_NAME}"):
        return
    with staging.our_turn(lambda _: None):
        if read_header():
            launcher_path().unlink()
        stop_all(state_root())
        staging.clear_leftovers()
        for folder in staging.folders_named(RUNTIME_NAME):
            shutil.rmtree(folder)
        for name in ("bin", "runtimes"):
            with suppress(OSError):
                Path(state_root(), name).rmdir()


@contextmanager
def _session(say: Say, dry_run: bool) -> Iterator[Path]:
    """Gives a folder to work in."""
    try:
        if dry_run:
            with tempfile.TemporaryDirectory() as folder:
                yield Path(folder)
        else:
            with staging.our_turn(say):
                staging.clear_leftovers()
                with staging.workplace() as work:
                    yield work
    except OSError as error:
        raise SatoriError(
            f"The runtime could not be written ({error.filename or state_root()}: {error.strerror or error}). "
            "Make room there, or set SATORI_HOME to a folder that you can write to."
        ) from None


def _refuse_a_strangers_launcher() -> None:
    """With runtimes beside it, it is ours and damaged."""
    if os.path.lexists(launcher_path()) and not read_header() and not _orphan():
        raise SatoriError(f"{launcher_path()} is not Satori's launcher. Move it, or set SATORI_HOME to another folder.")


def _orphan() -> Installed | None:
    """The latest runtime, for when the launcher is lost: it remembers the user's choices."""
    records = filter(None, map(installed.record_in, staging.folders_named(RUNTIME_NAME)))
    return max(records, key=lambda each: (each.folder / RECORD).stat().st_mtime_ns, default=None)


def _unasked(
    old: Installed | None, extras: Collection[str], work: Path, say: Say, dry_run: bool
) -> tuple[Code, Installed]:
    """The running copy, unless the runtime was chosen or is newer."""
    running = sources.running_code()
    if old and (_outranks(old, running) or _is_managed(sys.prefix)):
        if code := _code_of(old, running, work, dry_run):
            if code.build != running.build:
                say(f"Keeping Satori {code.version} from {describe(old.source)}, not this copy ({running.version})")
            return code, _plan(code, old.source, old.named_by, bool(old.checkout), old, extras)
        lost = f"Satori {old.version} is damaged, and cannot be had from {describe(old.source)} again"
        if _is_managed(sys.prefix):
            raise SatoriError(f"{lost}. Run `satori install` from another copy, or with `--from`.")
        say(f"{lost}, so this copy replaces it")
    return running, _plan(running, sources.running_source(), "", False, old, extras)


def _outranks(old: Installed, running: Code) -> bool:
    ours, theirs = Version(running.version), Version(old.version)
    chosen = old.named_by == "install" or bool(old.checkout)
    return chosen or ours < theirs or (ours == theirs and running.build in (old.build, *old.superseded))


def _code_of(old: Installed, running: Code, work: Path, dry_run: bool) -> Code | None:
    """Its own, if that is sound, or else the same again."""
    with suppress(SatoriError):
        if old.checkout:
            return sources.in_checkout(Path(old.checkout))
        if running.build == old.build:
            return running
        if installed.code_is_sound(old):
            return sources.in_site(old.site, "")
    with suppress(SatoriError):
        if not (dry_run and sources.needs_an_installer(old.source)):
            return sources.fetch(old.source, work)
    return None


def _is_managed(path: str) -> bool:
    return Path(path).resolve().is_relative_to(Path(state_root(), "runtimes").resolve())


def _plan(
    code: Code, source: str, named_by: str, live: bool, old: Installed | None, extras: Collection[str]
) -> Installed:
    extras, borrowed = tuple(sorted(extras)), ""
    if live and code.package == sources.running_package():
        site = old.borrowed if old and old.borrowed and old.borrowed in sys.path else sysconfig.get_path("purelib")
        if not _is_managed(site) and not _lacking(code, extras, site):
            borrowed = site
    if re.search("[\ud800-\udfff]", source + borrowed):
        raise Invalid(f"The path of {source} or of its environment is not UTF-8. Move it to a folder whose name is.")
    return Installed(
        name=f"{code.version}-{new_id()}",
        version=code.version,
        build=code.build,
        source=without_credentials(source),
        named_by=named_by,
        checkout=source if live else "",
        borrowed=borrowed,
        extras=extras,
        superseded=old.superseded if old else (),
    )


def _lacking(code: Code, extras: Collection[str], site: str) -> list[str]:
    return closure(wanted(code.requirements, extras), [site], to_copy=False)[1]


def _serves(old: Installed, new: Installed, code: Code) -> bool:
    same = old.checkout == new.checkout and (bool(new.checkout) or old.build == new.build)
    if not same or _lacking(code, new.extras, site := old.borrowed or str(old.site)):
        return False
    if old.borrowed or "milvus" not in new.extras or not closure([staging.MILVUS_LITE], [site], to_copy=False)[1]:
        return True
    # The user may have installed Milvus Lite since.
    return not any(
        staging.MILVUS_LITE.name == each.name.replace("_", "-") for each in staging.at_hand(code, new.extras)[0]
    )


def _touch_up(old: Installed, new: Installed, say: Say, dry_run: bool) -> bool:
    """The runtime stays; its record and the launcher may not."""
    noted = msgspec.structs.replace(
        old, source=new.source, named_by=new.named_by, extras=new.extras, version=new.version
    )
    if noted != old and not dry_run:
        write_atomically(old.folder / RECORD, msgspec.json.encode(noted))
    if not (sound := installed.launcher_is_sound(old)):
        say(f"{'Would write' if dry_run else 'Writing'} the launcher again: {launcher_path()}")
        if not dry_run:
            installed.switch_to(old)
    return noted != old or not sound


def _verify(runtime: Installed, work: Path) -> set[str]:
    """Returns the codes of its search's warnings."""
    try:
        if not runtime.borrowed:  # That is the environment which is running now.
            installed.write_script(runtime, work / "satori")
            return set(try_out([str(work / "satori"), "mcp"], os.environ, work).warnings)
        if problem := flaw(runtime):
            raise SatoriError(f"{problem}.")
        return set()
    except SatoriError as error:
        raise SatoriError(
            f"Satori {runtime.version} from {describe(runtime.source)} failed its trial, and is not used. "
            f"Choose another with `--from`. The cause: {error}"
        ) from None


def _switch(runtime: Installed) -> None:
    if not runtime.borrowed:
        staging.flush(runtime.folder)
    write_atomically(runtime.folder / RECORD, msgspec.json.encode(runtime))
    installed.switch_to(runtime)
    # A host of this build runs from somewhere else. It leaves when its socket goes, and its sessions start ours.
    if not runtime.borrowed:
        Path(socket_path(runtime.version, runtime.build)).unlink(missing_ok=True)
