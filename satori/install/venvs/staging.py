"""Builds a venv beside the one in use, and deletes those that nothing needs."""

import compileall
import ctypes
import fcntl
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from py_compile import PycInvalidationMode

from packaging.requirements import Requirement

from satori.core.errors import Invalid, SatoriError
from satori.install.processes import stop_all
from satori.install.venvs import linking, uv
from satori.install.venvs.linking import DISTRIBUTION, Found, applicable
from satori.install.venvs.record import Venv
from satori.install.venvs.sources import Code, running_package
from satori.launcher.build import contents
from satori.launcher.managed import RECORD, VENV_NAME, read_header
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

# Python runs this line in every process of the venv, of whatever version of Satori. The lock is the store's `Pin`.
_PIN = "import fcntl, os, sys; fcntl.flock(os.open(sys.prefix, os.O_RDONLY), fcntl.LOCK_SH)\n"


def stage(venv: Venv, code: Code, work: Path, say: Say) -> None:
    """Fill the venv's folder with everything but its record."""
    for extra in venv.extras:
        if not _added_by(extra, code):
            raise Invalid(f"Satori {code.version} has no extra `{extra}`. Choose a version that has, with `--from`.")
    if venv.borrowed:
        uv.create_venv(venv.folder, _base_python(), work)
    else:
        _create_with_dependencies(venv, code, work, say)
    paths = [path for path in (venv.checkout, venv.borrowed) if path]
    extension = f"import sys; sys.path += {paths!a}\n" if paths else ""
    (venv.site / "satori-runtime.pth").write_text(_PIN + extension)
    if not venv.checkout:
        _copy_code(code, venv.site)


def at_hand(code: Code, extras: Collection[str]) -> Found:
    """Find the dependencies that can be linked from the running environment or from the venv in use."""
    is_other_code = code.package != running_package()  # An upgrade shares files with the venv before it.
    path = [*_sites_in_use(), *sys.path] if is_other_code else [*sys.path, *_sites_in_use()]
    needed = applicable(code.requirements, extras)
    found = linking.find(needed, path)
    # Extras that are at hand come along, since the running copy and the venv share a host, which must serve both.
    milvus = _added_by("milvus", code)
    for group in (_added_by(RERANKER_EXTRA, code), milvus, [*milvus, MILVUS_LITE] if milvus else []):
        if group and not linking.find(group, path, linkable_only=False).lacking:
            more = linking.find(needed + group, path)
            if more.lacking == found.lacking:  # What comes along must not cause a download.
                needed += group
                found = more
    return found


def flush(folder: Path) -> None:
    """Write its thousands of files to disk. After a power cut the launcher must not name files that were lost."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        getattr(ctypes.CDLL(None), "syncfs", os.fsync)(descriptor)
    finally:
        os.close(descriptor)


def folders_named(pattern: str) -> list[Path]:
    return sorted(path for path in Path(state_root(), "runtimes").glob("*") if re.fullmatch(pattern, path.name))


@contextmanager
def lock(say: Say) -> Iterator[None]:
    """Wait until no other install, upgrade or uninstall is under way, and keep them out."""
    while True:
        descriptor = os.open(state_folder("runtimes"), os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say("Waiting for another install or upgrade to end")
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if os.fstat(descriptor).st_nlink:  # An uninstall may have deleted the folder meanwhile.
                yield
                return
        finally:
            os.close(descriptor)


@contextmanager
def work_folder() -> Iterator[Path]:
    """Make a scratch folder under the state root, where the next run finds it if this one is killed."""
    clear_leftovers()
    work = Path(state_folder("runtimes"), f".work-{new_id()}")
    work.mkdir()
    try:
        yield work
    finally:
        clear_leftovers()


def clear_leftovers() -> None:
    """Delete what failed or killed runs left. A venv gets its record last, so one without a record is unfinished."""
    for work in folders_named(WORK_NAME):
        for state in work.glob("*/state"):
            stop_all(str(state), grace_seconds=0)
        shutil.rmtree(work, ignore_errors=True)
    for folder in folders_named(VENV_NAME):
        if not (folder / RECORD).exists() and folder != _folder_in_use():
            remove_unless_pinned(folder)
    for draft in Path(state_root(), "bin").glob(".satori." + "[0-9a-f]" * 12):
        draft.unlink()


def remove_unused(keep: Venv | None) -> None:
    """Delete old venvs. One stays while a process runs from it, since open sessions import lazily and start hosts."""
    kept = (_folder_in_use(), keep.folder if keep else None)
    for folder in folders_named(VENV_NAME):
        if folder not in kept:
            remove_unless_pinned(folder)


def _create_with_dependencies(venv: Venv, code: Code, work: Path, say: Say) -> None:
    found = at_hand(code, venv.extras)
    if Path(sys.base_prefix, "conda-meta").is_dir():
        linking.link_conda_python(found.packages, venv.folder)
    if not venv.python.exists():
        uv.create_venv(venv.folder, _base_python(), work)
    linking.link_packages(found.packages.values(), venv.site)
    if "uv" in found.packages:  # Its program lies outside the site, and the venv needs it to upgrade itself.
        program = Path(uv.program())
        linking.link_files(program.parent, venv.python.parent, [program.name])
    if not found.lacking:
        return
    say(f"Downloading what this machine lacks: {uv.without_credentials(', '.join(sorted(found.lacking)))}")
    needed = [str(requirement) for requirement in applicable(code.requirements, venv.extras)]
    try:
        uv.install(needed, venv.python, work, "Satori's dependencies could not be installed from the index")
    except SatoriError as error:
        if RERANKER_EXTRA in venv.extras and "onnxruntime" in str(error):
            raise SatoriError(f"{error}\n{_NO_RERANKER}") from None
        raise


def _base_python() -> Path:
    """Return the running Python under a name with its minor version, since `python3` may become another."""
    named = Path(sys.base_prefix, "bin", f"python{sysconfig.get_config_var('LDVERSION')}")
    return named if named.exists() else Path(sys.executable).resolve()


def _added_by(extra: str, code: Code) -> list[Requirement]:
    always = applicable(code.requirements, ())
    return [requirement for requirement in applicable(code.requirements, [extra]) if requirement not in always]


def _folder_in_use() -> Path | None:
    header = read_header()
    return Path(header[1]) if header else None


def _sites_in_use() -> list[str]:
    """List the site-packages of the venv in use, if any. It is absent for another version of Python."""
    folder = _folder_in_use()
    return [f"{folder}/lib/python{sysconfig.get_python_version()}/site-packages"] if folder else []


def _copy_code(code: Code, site: Path) -> None:
    """Copy Satori's own files. They cannot be links, since a checkout's files are rewritten in place."""
    package = site / "satori"
    folders, files = contents(str(code.package))
    for folder in folders:
        (package / folder).mkdir(parents=True, exist_ok=True)
    # Most of an upgrade's files are unchanged, and the venv in use has compiled those.
    for origin in (*(Path(in_use, "satori") for in_use in _sites_in_use()), code.package):
        same = {name for name in files if _is_same(origin / name, code.package / name)}
        for name in same:
            shutil.copy2(origin / name, package / name)
        linking.link_files(origin, package, linking.bytecode_of(same))
        files = [name for name in files if name not in same]
    # The trial compiles what is used of the dependencies. All of them would take ten times as long.
    compileall.compile_dir(package, quiet=2, optimize=0, invalidation_mode=PycInvalidationMode.TIMESTAMP)
    fields = ["Metadata-Version: 2.1", f"Name: {DISTRIBUTION}", f"Version: {code.version}"]
    fields.append(f"Requires-Python: {code.requires_python}")
    fields += [f"Requires-Dist: {requirement}" for requirement in code.requirements]
    info = site / f"satori_codemap-{code.version}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("\n".join(fields) + "\n")


def _is_same(one: Path, other: Path) -> bool:
    return one == other or (one.is_file() and one.read_bytes() == other.read_bytes())
