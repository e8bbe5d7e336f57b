"""A repository's folder of generations: drafting, sealing, publishing and clearing away."""

import fcntl
import os
import secrets
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from satori.store.manifest import FORMAT, MANIFEST, Damaged, Manifest, Sealed, check, decode, measure

CURRENT = "CURRENT"


class _Current(msgspec.Struct):
    format: int
    generation: int
    digest: str


class Generation:
    """A published generation. No process removes its folder while this object lives."""

    def __init__(self, folder: Path, digest: str) -> None:
        self.folder = folder
        self.digest = digest
        try:
            _pin(self, folder)
            data = (folder / MANIFEST).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            raise Damaged(MANIFEST) from None
        if xxh3_64_hexdigest(data) != digest:
            raise Damaged(MANIFEST)
        self.manifest = decode(data, Manifest, folder / MANIFEST)

    def verify(self, prefix: str = "", but: tuple[str, ...] = ()) -> None:
        for name, sealed in self.manifest.files.items():
            if name.startswith(prefix) and not name.removeprefix(prefix).startswith(but):
                check(self.folder, name, sealed)

    def by_inode(self) -> dict[int, Sealed]:
        found = {}
        for name, sealed in self.manifest.files.items():
            with suppress(FileNotFoundError):
                found[os.stat(f"{self.folder}/{name}").st_ino] = sealed
        return found

    def link(self, prefix: str, to: Path) -> None:
        """Hard-link the files under `prefix` into another folder."""
        for name in self.manifest.files:
            if name.startswith(prefix):
                link_file(self.folder / name, to / name.removeprefix(prefix))


class Draft:
    """A scratch folder. It is removed on exit unless it was published."""

    def __init__(self, parent: Path) -> None:
        self.folder = parent / new_id()
        self.folder.mkdir(parents=True)
        _pin(self, self.folder)

    def __enter__(self) -> Path:
        return self.folder

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


class Generations:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The writer's lock, across threads and processes. Hosts of two versions can share an index."""
        descriptor = os.open(self.folder / "LOCK", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def current(self, known: Generation | None = None) -> Generation | None:
        """`known` itself, if that is still the one."""
        try:
            current = decode((self.folder / CURRENT).read_bytes(), _Current, self.folder / CURRENT)
        except FileNotFoundError:
            return None
        if known is not None and known.digest == current.digest:
            return known
        return Generation(self.folder / "generations" / str(current.generation), current.digest)

    def number(self) -> int:
        """Of the current generation, without verifying it; 0 if there is none."""
        try:
            return msgspec.json.decode((self.folder / CURRENT).read_bytes(), type=_Current).generation
        except (OSError, ValueError):
            return 0

    def draft(self) -> Draft:
        """Take it under the writer's lock, or `sweep` could see it before it is pinned."""
        return Draft(self.folder / "drafts")

    def publish(self, draft: Path, manifest: Manifest, parent: Generation | None) -> Generation:
        """Seal a draft and make it current. The caller holds the writer's lock."""
        sealed = {}
        inherited = parent.by_inode() if parent else {}
        for folder, _, names in os.walk(draft):
            for path in (Path(folder, name) for name in names if not name.endswith(".lock")):
                # A linked file keeps its digest: measuring it again would seal in any damage that it has taken.
                sealed[str(path.relative_to(draft))] = inherited.get(path.stat().st_ino) or measure(path, sync=True)
            _sync(Path(folder))
        number = max(self._numbers(), default=0) + 1
        data = msgspec.json.encode(replace(manifest, generation=number, files=sealed))
        write_atomically(draft / MANIFEST, data)
        target = self.folder / "generations" / str(number)
        target.parent.mkdir(exist_ok=True)
        draft.rename(target)
        _sync(target.parent)
        digest = xxh3_64_hexdigest(data)
        write_atomically(self.folder / CURRENT, msgspec.json.encode(_Current(FORMAT, number, digest)))
        return Generation(target, digest)

    def sweep(self) -> None:
        """Remove all but the last two generations, and abandoned drafts. The caller holds the writer's lock."""
        old = [self.folder / "generations" / str(number) for number in sorted(self._numbers())[:-2]]
        for folder in (*old, *self.folder.glob("drafts/*")):
            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
                finally:
                    os.close(descriptor)

    def bytes_on_disk(self) -> int:
        """Hard links count once."""
        sizes = {}
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(OSError):
                    status = os.lstat(f"{folder}/{name}")
                    sizes[status.st_ino] = status.st_size
        return sum(sizes.values())

    def _numbers(self) -> list[int]:
        return [int(path.name) for path in self.folder.glob("generations/*") if path.name.isdecimal()]


def new_id() -> str:
    return secrets.token_hex(6)


def link_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except FileNotFoundError:
        raise Damaged(source.name) from None
    except OSError:  # A file system without hard links.
        shutil.copyfile(source, target)


def write_atomically(path: Path, data: bytes) -> None:
    temporary = path.with_name(f".{path.name}.{new_id()}")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.rename(path)
    finally:
        temporary.unlink(missing_ok=True)
    _sync(path.parent)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _pin(holder: object, folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    weakref.finalize(holder, os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_SH)
