"""Keeps an index's folder: which generation is current on disk, how the next one gets there, and what can go.

An index has one writer: the host that holds the lock on WRITER. Only that host commits. Any other host that has the
index open keeps its own snapshot in step with the source, on segments that it pins, and follows no one's commits.
"""

import fcntl
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from satori.store import disk
from satori.store.draft import Draft
from satori.store.manifest import Damaged, Manifest, NewerFormat, SegmentInfo, decode, encode, is_loss

CURRENT, PREVIOUS = "CURRENT", "PREVIOUS"
_MAX_PREVIOUS_SHARE = 0.1  # Of the current generation's bytes, for what only the previous one has.
_DIGITS = 12
_UNKNOWN = object()  # It equals no metadata, so `changed_outside` is true.


class _WriterLock:
    """A lock that ends with its process, and that another process can take without waiting, by replacing its file.

    Change it only under the index's LOCK. A commit checks it there too, so a host that has lost it cannot commit.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: tuple[os.stat_result, Callable[[], object]] | None = None  # The file, and what closes it.

    def is_held(self) -> bool:
        held = self._held
        try:
            return held is not None and os.path.samestat(held[0], self._path.stat())
        except FileNotFoundError:
            return False

    def acquire(self, force: bool) -> bool:
        """Take the lock if it is free, or with `force` from whoever has it. Return whether it is held."""
        if self.is_held() or self._try():
            return True
        if force:
            self._path.unlink(missing_ok=True)
        return force and self._try()

    def release(self) -> None:
        if self._held:
            _, close = self._held
            self._held = None
            close()

    def _try(self) -> bool:
        self.release()
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(descriptor)
            if isinstance(error, BlockingIOError):
                return False
            raise
        self._held = os.fstat(descriptor), weakref.finalize(self, os.close, descriptor)
        return True


class Generations:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._current = f"{folder}/{CURRENT}"
        self._seen: object = None  # CURRENT's metadata, when this object last read or wrote it.
        self._committing = False
        self._synced: set[str] = set()
        self._writer_lock = _WriterLock(folder / "WRITER")

    def locked(self) -> AbstractContextManager[int]:
        """Keep commits and sweeps out for a moment. Meanwhile, what `read` names stays on disk."""
        return disk.locked(self.folder / "LOCK")

    def folder_of(self, info: SegmentInfo) -> Path:
        return self.folder / "segments" / info.id

    def draft(self) -> Draft:
        return Draft(self.folder / "segments")

    def read(self) -> tuple[Manifest | None, list[str]]:
        """Return the current manifest, or else the previous one, and the names of the damaged. Raises NewerFormat."""
        manifests, damaged = self.manifests()
        return next(iter(manifests), None), damaged

    def is_empty(self) -> bool:
        return self._metadata() is None

    def stored_number(self) -> int:
        """Return the stored generation's number, or 0 if there is none that can be read."""
        with suppress(NewerFormat):
            if manifest := self.read()[0]:
                return manifest.generation
        return 0

    def changed_outside(self) -> bool:
        """Say whether CURRENT has been damaged, deleted or replaced since this object wrote it or took note of it."""
        return not self._committing and self._metadata() != self._seen

    def note_current(self) -> None:
        self._seen = self._metadata()

    def is_writer(self) -> bool:
        return self._writer_lock.is_held()

    def take_over(self, extraction: int) -> None:
        """Become the writer, unless a running host is and has stored a later extraction. Raises NewerFormat."""
        if self.is_writer():
            return
        with self.locked():
            stored, _ = self.read()
            if self._writer_lock.acquire(force=stored is None or stored.extraction <= extraction):
                self._seen = _UNKNOWN

    def resign(self) -> None:
        self._writer_lock.release()

    def next_number(self, after: int) -> int:
        """Take a number for a generation. It is served before it is committed, so this must outlive a killed host."""
        with disk.locked(self.folder / "SERVED") as descriptor:
            number = max(after, self._served(descriptor)) + 1
            os.pwrite(descriptor, b"%0*d" % (_DIGITS, number), 0)
        return number

    def last_number(self) -> int:
        with suppress(FileNotFoundError), (self.folder / "SERVED").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            return self._served(file.fileno())
        return 0

    def commit(self, manifest: Manifest) -> None:
        """Make a generation last, and current, unless another host is the writer. Raises Damaged if a file has gone."""
        for info in manifest.segments:
            self._sync(info)
        disk.sync(self.folder / "segments")
        if self.is_empty():  # Then the name `segments` is new too.
            disk.sync(self.folder)
        self._synced = {info.id for info in manifest.segments}
        with self.locked():
            previous, _ = self.read()
            # An older extraction may hold text that is masked now, so a newer host does not leave it there.
            if not self._writer_lock.acquire(force=previous is not None and previous.extraction < manifest.extraction):
                return
            if not previous or previous.extraction != manifest.extraction or not _is_cheap_beside(previous, manifest):
                previous = manifest  # Then it is only a spare copy.
            self._committing = True
            try:
                disk.write_atomically(self.folder / CURRENT, encode(manifest))
                self.note_current()
            finally:
                self._committing = False
            disk.write_atomically(self.folder / PREVIOUS, encode(previous))

    def sweep(self) -> bool:
        """Remove the segments and drafts that no manifest names. False if a reader or a writer still holds one."""
        with self.locked():
            named = {info.id for manifest in self.manifests()[0] for info in manifest.segments}
            for leftover in self.folder.glob(".*"):  # Of an atomic write that was killed.
                if leftover.name.startswith((f".{CURRENT}.", f".{PREVIOUS}.")):
                    leftover.unlink(missing_ok=True)
            others = [folder for folder in self.folder.glob("segments/*") if folder.name not in named]
            return all([disk.remove_unless_pinned(folder) for folder in others])  # noqa: C419 - every one is tried

    @contextmanager
    def building(self) -> Iterator[None]:
        """Mark the index as being built. The mark stays only if the process is killed."""
        with disk.locked(self.folder / "BUILDING", fcntl.LOCK_SH):
            try:
                yield
            finally:
                (self.folder / "BUILDING").unlink(missing_ok=True)

    def was_interrupted(self, forget: bool = False) -> bool:
        with suppress(OSError), (self.folder / "BUILDING").open("rb") as mark:
            fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if forget:
                (self.folder / "BUILDING").unlink()
            return True
        return False

    def manifests(self) -> tuple[list[Manifest], list[str]]:
        """Return the manifests that can be read, the current one first, and the names of the damaged."""
        manifests, damaged = [], []
        for name in (CURRENT, PREVIOUS):
            try:
                manifests.append(decode((self.folder / name).read_bytes(), self.folder / name))
            except Damaged:
                damaged.append(name)
            except OSError as error:
                if not is_loss(error):
                    raise
                # PREVIOUS is written second, so it alone may be missing.
                if not isinstance(error, FileNotFoundError) or (name == CURRENT and (self.folder / PREVIOUS).exists()):
                    damaged.append(name)
        return manifests, damaged

    def _metadata(self) -> object:
        try:
            status = os.stat(self._current)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns

    def _sync(self, info: SegmentInfo) -> None:
        folder = self.folder_of(info)
        try:
            if info.id in self._synced:
                folder.stat()
                return
            inner = {str(parent) for name in info.files for parent in Path(name).parents}
            for name in (*info.files, *inner):
                disk.sync(folder / name)
        except FileNotFoundError:
            raise Damaged(f"segments/{info.id}") from None

    @staticmethod
    def _served(descriptor: int) -> int:
        digits = os.pread(descriptor, _DIGITS, 0)
        return int(digits) if digits.isdigit() else 0


def _is_cheap_beside(previous: Manifest, current: Manifest) -> bool:
    shared = {info.id for info in current.segments}
    extra = sum(info.bytes for info in previous.segments if info.id not in shared)
    return extra <= _MAX_PREVIOUS_SHARE * sum(info.bytes for info in current.segments)
