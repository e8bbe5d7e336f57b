"""Does all writing into a notes folder. It follows no link, and destroys no text that it has not read."""

import ctypes
import errno
import fcntl
import os
import signal
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from satori.core.errors import Denied, NotFound, SatoriError
from satori.source.admission import NOTES_FOLDER
from satori.store.disk import new_id

DRAFT = ".draft-"  # One that stays is from a crash. It may hold a person's text, so it is named and never deleted.
_ATTEMPTS = 20
_BATCH_NOTES = 64  # So many drafts are open at once, and a crash can leave them.
_SYNCING_THREADS = 16  # A file system commits the syncs that wait together as one.
_WRITER_SECONDS = 2
_OPENING_SECONDS = 0.003  # For a program that found the file by its old name, and has yet to open it.
_libc = ctypes.CDLL(None, use_errno=True)
_RENAME_EXCHANGE = 2

Change = Callable[[bytes], bytes]
Failures = dict[str, SatoriError]


class _Draft(NamedTuple):
    name: str
    note: str
    old: bytes  # What the note held when it was read.
    new: bytes


def has_notes_folder(root: str) -> bool:
    """Say whether the folder exists. Raise Denied if it is a file or a link, which in a clone could lead anywhere."""
    for path in (os.path.dirname(f"{root}/{NOTES_FOLDER}"), f"{root}/{NOTES_FOLDER}"):
        try:
            if not stat.S_ISDIR(os.lstat(path).st_mode):
                raise _not_a_folder(path)
        except FileNotFoundError:
            return False
    return True


class NotesFolder:
    """An open notes folder, locked against Satori's other writers. People and editors take no lock."""

    def __init__(self, descriptor: int, path: str) -> None:
        self._descriptor = descriptor
        self._path = path

    def create(self, name: str, data: bytes) -> bool:
        """Write a new note, or return False if the name is taken. A crash leaves the whole note or none."""
        with suppress(FileNotFoundError):
            os.lstat(name, dir_fd=self._descriptor)
            return False
        like = os.fstat(self._descriptor)
        with ExitStack() as opened:
            draft, descriptor = self._draft(data, like.st_mode & 0o666, like, opened)
            with self._removing_on_error(draft):
                os.fsync(descriptor)
        self._rename(draft, name)
        return True

    def holds(self, name: str, test: Callable[[bytes], bool]) -> bool:
        """Say whether `name` is a readable file whose content passes `test`."""
        with suppress(OSError, SatoriError), open(self._open(name), "rb") as file:
            return test(file.read())
        return False

    def rewrite(self, changes: Mapping[str, Change], before_swapping: Callable[[], None] = lambda: None) -> Failures:
        """Replace each named note's content with `change(content)`, without losing what someone saves meanwhile.

        A draft and its note swap names, so what was replaced can still be compared with what was read. The notes of a
        batch share the waits, for the disk and for other programs. A note that fails is left, and stops no other.
        """
        failures: Failures = {}
        names = list(changes)
        with ThreadPoolExecutor(_SYNCING_THREADS) as pool:
            for first in range(0, len(names), _BATCH_NOTES):
                pending = names[first : first + _BATCH_NOTES]
                for _ in range(_ATTEMPTS):
                    drafts = self._write_drafts({name: changes[name] for name in pending}, pool, failures)
                    pending = self._swap_in(drafts, before_swapping, failures)
                    if not pending:
                        break
                failures |= {name: self._busy(name) for name in pending}
        return failures

    def _write_drafts(self, changes: Mapping[str, Change], pool: Executor, failures: Failures) -> list[_Draft]:
        """Return a draft, which is on disk, for each note that changes."""
        with ExitStack() as opened:
            unsynced = {}
            for name, change in changes.items():
                with self._noting_failure(name, failures):
                    old = self._read_when_closed(name)
                    if old is None:
                        raise self._busy(name)
                    new = change(old)
                    if new != old:
                        status = os.lstat(name, dir_fd=self._descriptor)
                        draft, descriptor = self._draft(new, stat.S_IMODE(status.st_mode), status, opened)
                        unsynced[descriptor] = _Draft(draft, name, old, new)
            syncs = {each: pool.submit(os.fsync, descriptor) for descriptor, each in unsynced.items()}
            wait(syncs.values())
        drafts = []
        for each, sync in syncs.items():
            with self._noting_failure(each.note, failures), self._removing_on_error(each.name):
                sync.result()
                drafts.append(each)
        return drafts

    def _swap_in(self, drafts: list[_Draft], before_swapping: Callable[[], None], failures: Failures) -> list[str]:
        """Put the drafts in their notes' places. Return the notes that someone saved in between, which have theirs."""
        try:
            before_swapping()
        except Exception:
            for draft in drafts:
                self._remove(draft.name)
            raise
        swapped = []
        for draft in drafts:
            with self._noting_failure(draft.note, failures), self._removing_on_error(draft.name):
                self._swap(draft.name, draft.note)
                swapped.append(draft)
        time.sleep(_OPENING_SECONDS)
        overtaken = []
        for draft in swapped:
            with self._noting_failure(draft.note, failures):
                if self._read_when_closed(draft.name) != draft.old:
                    self._swap_back(draft)
                    overtaken.append(draft.note)
                self._remove(draft.name)
        return overtaken

    def _swap_back(self, draft: _Draft) -> None:
        self._swap(draft.name, draft.note)
        time.sleep(_OPENING_SECONDS)
        if self._read_when_closed(draft.name) != draft.new:
            kept = f"{draft.note.rpartition('.')[0][:200]}.conflict-{new_id()}.md"
            self._rename(draft.name, kept)
            raise SatoriError(
                f"{self._path}/{draft.note} was saved twice while it was being changed. The other version is {kept}, "
                "beside it. Merge the two, and try again."
            )

    @contextmanager
    def _noting_failure(self, name: str, failures: Failures) -> Iterator[None]:
        try:
            yield
        except SatoriError as error:
            failures[name] = error
        except OSError as error:
            failures[name] = _unwritable(self._path, error)

    def _busy(self, name: str) -> SatoriError:
        return SatoriError(f"Another program is writing {self._path}/{name}, so it was left as it is. Try again.")

    def _read_when_closed(self, name: str) -> bytes | None:
        """Read a file once nobody has it open for writing. Return None if that takes too long."""
        deadline = time.monotonic() + _WRITER_SECONDS
        with open(self._open(name), "rb", buffering=0) as file:
            while _has_writer(file.fileno()):
                if time.monotonic() > deadline:
                    return None
                time.sleep(0.002)
            return file.readall()

    def _open(self, name: str) -> int:
        try:
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=self._descriptor)
        except FileNotFoundError:
            raise NotFound(f"{self._path}/{name} has just been moved or deleted. Try again.") from None
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise Denied(f"{self._path}/{name} is not a regular file. Move it away.")
        return descriptor

    def _draft(self, data: bytes, mode: int, owner: os.stat_result, opened: ExitStack) -> tuple[str, int]:
        """Write a draft. Return its name, and the descriptor with which to sync it, which `opened` closes."""
        name = f"{DRAFT}{new_id()}"
        descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=self._descriptor)
        opened.callback(os.close, descriptor)
        _set_ownership(descriptor, mode, owner)
        with self._removing_on_error(name), open(descriptor, "wb", closefd=False) as file:
            file.write(data)
        return name, descriptor

    @contextmanager
    def _removing_on_error(self, draft: str) -> Iterator[None]:
        try:
            yield
        except OSError:
            self._remove(draft)
            raise

    def _swap(self, draft: str, name: str) -> None:
        if not _exchange(self._descriptor, draft, name):
            aside = f"{DRAFT}{new_id()}"
            self._rename(name, aside)
            self._rename(draft, name)
            self._rename(aside, draft)

    def _rename(self, name: str, to: str) -> None:
        os.rename(name, to, src_dir_fd=self._descriptor, dst_dir_fd=self._descriptor)

    def _remove(self, name: str) -> None:
        os.unlink(name, dir_fd=self._descriptor)


@contextmanager
def notes_folder(root: str, inner: str = "") -> Iterator[NotesFolder]:
    """Open the notes folder or `inner` within it, creating it if need be. Writes are on disk when the block ends."""
    with ExitStack() as opened:
        path = root
        descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
        opened.callback(os.close, descriptor)
        for name in filter(None, f"{NOTES_FOLDER}/{inner}".split("/")):
            path = f"{path}/{name}"
            descriptor = _enter(descriptor, name, path)
            opened.callback(os.close, descriptor)
        with suppress(OSError):  # NFS locks no folder. A write is as safe there, and may have to be repeated.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        try:
            yield NotesFolder(descriptor, path)
        except OSError as error:
            raise _unwritable(path, error) from None
        finally:
            _sync(descriptor)


def _enter(parent: int, name: str, path: str) -> int:
    try:
        is_new = False
        with suppress(FileExistsError):
            os.mkdir(name, dir_fd=parent)
            is_new = True
        descriptor = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    except OSError as error:
        raise _not_a_folder(path) if error.errno in (errno.ENOTDIR, errno.ELOOP) else _unwritable(path, error) from None
    if is_new:
        like = os.fstat(parent)
        _set_ownership(descriptor, stat.S_IMODE(like.st_mode), like)
        _sync(parent)
    return descriptor


def _exchange(folder: int, one: str, other: str) -> bool:
    """Swap two names in one step. Return False, with nothing done, where the system cannot."""
    renameat2 = getattr(_libc, "renameat2", None)
    if renameat2 is None:
        return False
    if not renameat2(folder, os.fsencode(one), folder, os.fsencode(other), _RENAME_EXCHANGE):
        return True
    number = ctypes.get_errno()
    if number in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
        return False
    raise OSError(number, os.strerror(number), other)


def _has_writer(descriptor: int) -> bool:
    """Say whether a process is known to have the file open for writing, in which case Linux refuses a file lease."""
    if sys.platform != "linux":
        return False
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # A broken lease would send SIGIO, which kills.
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return error.errno == errno.EAGAIN
    return False


def _set_ownership(descriptor: int, mode: int, owner: os.stat_result) -> None:
    """Give a new file the owner and mode of those around it. The host's umask is only for its own state."""
    with suppress(OSError):
        os.fchown(descriptor, owner.st_uid, owner.st_gid)
    with suppress(OSError):
        os.fchmod(descriptor, mode)


def _sync(descriptor: int) -> None:
    with suppress(OSError):  # Some file systems cannot sync a folder.
        os.fsync(descriptor)


def _not_a_folder(path: str) -> Denied:
    return Denied(f"{path} is a link or a file, so no notes are read or written there. Make it a real folder.")


def _unwritable(path: str, error: OSError) -> SatoriError:
    kind = Denied if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS) else SatoriError
    return kind(f"{path} cannot be written: {error.strerror}. Check its permissions and free space.")
