"""Builds a runtime beside the one in use, and clears away those that nothing needs."""

import compileall
import ctypes
import fcntl
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from py_compile import PycInvalidationMode

from packaging.requirements import Requirement

from satori.core.errors import Invalid, SatoriError
from satori.install import installer, interpreter
from satori.install.dependencies import DISTRIBUTION, bytecode_of, closure, copy_into, link_all, wanted
from satori.install.installed import Installed
from satori.install.processes import stop_all
from satori.install.sources import Code, running_package
from satori.launcher.build import contents
from satori.launcher.managed import RECORD, RUNTIME_NAME, read_header
from satori.launcher.state import state_folder, state_root
from satori.models.lateon_files import EXTRA as RERANKER_EXTRA
from satori.store.disk import new_id, remove_unless_pinned

MILVUS_LITE = Requirement("milvus-lite")  # No extra asks for it, but an address that is a file needs it.
WORK_NAME = r"\.work-[0-9a-f]{12}"
Say = Callable[[str], None]
_NO_RERANKER = (
    "Only the reranker needs onnxruntime, which is not built for every Python and system. "
    "`satori install --reranker none` does without it."
)

# Python runs this line in every process of the runtime, of whatever version of Satori. The lock is the store's `Pin`.
_PIN = "import fcntl, os, sys; fcntl.flock(os.open(sys.prefix, os.O_RDONLY), fcntl.LOCK_SH)\n"


def folders_named(pattern: str) -> list[Path]:
    return sorted(path for path in Path(state_root(), "runtimes").glob("*") if re.fullmatch(pattern, path.name))


@contextmanager
def our_turn(say: Say) -> Iterator[None]:
    while True:
        descriptor = os.open(state_folder("runtimes"), os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say("Waiting for another install or upgrade to end")
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if os.fstat(descriptor).st_nlink:  # That may have been an uninstall.
                yield
                return
        finally:
            os.close(descriptor)


@contextmanager
def workplace() -> Iterator[Path]:
    """Under the state root, where the next run finds it if this one is killed."""
    work = Path(state_folder("runtimes"), f".work-{new_id()}")
    work.mkdir()
    try:
        yield work
    finally:
        clear_leftovers()


def clear_leftovers() -> None:
    """Of runs that failed or were killed. A runtime gets its record last."""
    for work in folders_named(WORK_NAME):
        for state in work.glob("*/state"):
            stop_all(str(state), grace_seconds=0)
        shutil.rmtree(work, ignore_errors=True)
    for folder in folders_named(RUNTIME_NAME):
        if not (folder / RECORD).exists() and not _is_named(folder):
            remove_unless_pinned(folder)
    for draft in Path(state_root(), "bin").glob(".satori." + "[0-9a-f]" * 12):
        draft.unlink()


def remove_unused(keep: Installed | None) -> None:
    """Open sessions import lazily and start hosts, so a runtime stays while any process runs from it."""
    for folder in folders_named(RUNTIME_NAME):
        if not _is_named(folder) and not (keep and folder == keep.folder):
            remove_unless_pinned(folder)


def _is_named(folder: Path) -> bool:
    return (found := read_header()) is not None and found[1] == str(folder)


def stage(runtime: Installed, code: Code, work: Path, say: Say) -> None:
    """Fills its folder with all but the record."""
    runtime.folder.mkdir()
    needed = wanted(code.requirements, runtime.extras)
    for extra in runtime.extras:
        if wanted(code.requirements, [extra]) == wanted(code.requirements, []):
            raise Invalid(f"Satori {code.version} has no extra `{extra}`. Choose a version that has, with `--from`.")
    distributions, lacking = ([], []) if runtime.borrowed else at_hand(code, runtime.extras)
    site = interpreter.create(runtime.folder, distributions, lasting=not runtime.borrowed)
    copy_into(site, distributions)
    if lacking:
        say(f"Downloading what this machine lacks: {', '.join(map(installer.without_credentials, lacking))}")
        words = [str(each) for each in needed if each.name != DISTRIBUTION]
        try:
            installer.install(
                words, runtime.python, work, "Satori's dependencies could not be installed from the index"
            )
        except SatoriError as error:
            if RERANKER_EXTRA in runtime.extras and "onnxruntime" in str(error):
                raise SatoriError(f"{error}\n{_NO_RERANKER}") from None
            raise
    paths = [path for path in (runtime.checkout, runtime.borrowed) if path]
    (site / "satori-runtime.pth").write_text(_PIN + (f"import sys; sys.path += {paths!a}\n" if paths else ""))
    if not runtime.checkout:
        _copy_code(code, site)
        # The trial compiles what is used of the dependencies. All of them would take ten times as long.
        compileall.compile_dir(site / "satori", quiet=2, optimize=0, invalidation_mode=PycInvalidationMode.TIMESTAMP)


def flush(folder: Path) -> None:
    """After a power cut the launcher must not name files that never reached the disk. There are thousands."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        getattr(ctypes.CDLL(None), "syncfs", os.fsync)(descriptor)
    finally:
        os.close(descriptor)


def at_hand(code: Code, extras: Collection[str]) -> tuple[list[metadata.Distribution], list[str]]:
    """What can be copied, and what must be downloaded."""
    paths = [[*sys.path, *_current_site()], [*_current_site(), *sys.path]]
    if code.package != running_package():  # An upgrade shares files with the runtime before it.
        paths.reverse()
    needed = wanted(code.requirements, extras)
    # The extras that the running copy has come along: the two share a host, which must serve both.
    spare = [each for group in _optional(code) if not _find(group, paths)[1] for each in group]
    found, lacking = _find(needed + spare, paths)
    if lacking and spare:
        found_alone, lacking_alone = _find(needed, paths)
        if lacking_alone != lacking:  # What comes along must not cause a download.
            return found_alone, lacking_alone
    return found, lacking


def _optional(code: Code) -> list[list[Requirement]]:
    """Lists what each extra adds. A group is of use only as a whole."""
    always = wanted(code.requirements, ())
    milvus, reranker = (
        [each for each in wanted(code.requirements, [extra]) if each not in always]
        for extra in ("milvus", RERANKER_EXTRA)
    )
    return [reranker, milvus, [*milvus, MILVUS_LITE] if milvus else []]


def _find(requirements: list[Requirement], paths: list[list[str]]) -> tuple[list[metadata.Distribution], list[str]]:
    """Gives their closure on the first path that has all of it, or else on the last."""
    for path in paths:
        found, lacking = closure(requirements, path)
        if not lacking:
            break
    return found, lacking


def _current_site() -> list[str]:
    """It may hold an extra, or newer dependencies. They serve only the same version of Python."""
    found, name = read_header(), f"python{sys.version_info[0]}.{sys.version_info[1]}"
    return [f"{found[1]}/lib/{name}/site-packages"] if found else []


def _copy_code(code: Code, site: Path) -> None:
    """Real copies: a checkout's files are rewritten in place."""
    folders, files = contents(str(code.package))
    for folder in folders:
        (site / "satori" / folder).mkdir(parents=True, exist_ok=True)
    # Most of an upgrade's files are unchanged, and the runtime in use has compiled those.
    for origin in (*(Path(each, "satori") for each in _current_site()), code.package):
        same = {name for name in files if _is_same(origin / name, code.package / name)}
        for name in same:
            shutil.copy2(origin / name, site / "satori" / name)
        link_all(str(origin), str(site / "satori"), bytecode_of(sorted(same)))
        files = [name for name in files if name not in same]
    info = site / f"satori_codemap-{code.version}.dist-info"
    info.mkdir()
    fields = [f"Name: {DISTRIBUTION}", f"Version: {code.version}", f"Requires-Python: {code.python}"]
    fields += [f"Requires-Dist: {requirement}" for requirement in code.requirements]
    (info / "METADATA").write_text("".join(f"{line}\n" for line in ["Metadata-Version: 2.1", *fields]))


def _is_same(one: Path, other: Path) -> bool:
    return one == other or (one.is_file() and one.read_bytes() == other.read_bytes())
