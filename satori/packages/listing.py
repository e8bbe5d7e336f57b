"""Lists the files of an installed package under the names that replies give them, and decides which count."""

import functools
import hashlib
import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator

from msgspec import Struct

from satori.core.errors import Denied
from satori.packages.archives import OpenArchive, is_link
from satori.packages.copies import copies_among, derived_among
from satori.packages.patches import written_later
from satori.packages.records import Archive, Installed, Tree, Unavailable
from satori.source.admission import BAD_NAME
from satori.source.denylist import denylist
from satori.source.filetypes import OTHER, categories, language_of
from satori.source.reading import Content, SourceFile, content_of, read_bytes
from satori.source.reasons import Skip
from satori.source.stamps import ReadSet

MAX_ENTRIES = 100_000  # The JDK's source has 15,000 files, and the largest sets of icons 45,000.
MAX_TEXT_BYTES = 500_000_000
MAX_SOURCE_FILE_BYTES = 16_000_000  # TypeScript's compiler is one file of 9 MB.
MAX_OTHER_FILE_BYTES = 2_000_000
MAX_TEST_BYTES = 500_000  # More would hold up the first answer. An exact search and read_file still reach them.

COPY, TEST = "copy", "test"  # The reasons for leaving a file out that only a package has.

_TEST = re.compile(r"/(?:tests|__tests__|testdata)/|_test\.go$|\.(?:test|spec)\.[cm]?[jt]sx?$")  # Not `django/test/`.
_NOT_ENTERED = frozenset((".git", ".hg", ".svn", ".jj", "__pycache__", "node_modules"))
_KEPT_LISTINGS = 16


class Member(Struct, frozen=True, gc=False):
    """Where the bytes of one file are."""

    size: int
    path: str  # Of the file itself, or of its archive.
    entry: zipfile.ZipInfo | None = None
    modified: float = 0  # It is not known for an archive's entry.


class Listing:
    """The files of one package at one moment. Nothing changes it once it is made."""

    def __init__(self, installed: Installed) -> None:
        """Raise Denied if the package is past a limit, and Unavailable if it cannot be read."""
        self.name = installed.dependency.name
        self.members: dict[str, Member] = {}  # The regular files that hold no secrets.
        self.left_out: dict[str, Skip] = {}  # What may hold text and is not indexed. A folder's path ends in a slash.
        self.refused_count = 0  # Entries whose names are repeated, or are no paths.
        self._archives: dict[str, OpenArchive] = {}
        self._reads = ReadSet()
        self._entry_count = 0
        self._text_bytes = 0
        self._last_read: tuple[str, Content] | None = None
        for part in installed.parts:
            if isinstance(part, Tree):
                self._add_tree(part)
            else:
                self._add_archive(part)
        sizes = {path: member.size for path, member in self.members.items() if path not in self.left_out}
        tests = [path for path in sizes if _TEST.search(path)]
        if MAX_TEST_BYTES < sum(sizes[path] for path in tests) < sum(sizes.values()):
            self.left_out |= dict.fromkeys(tests, Skip(TEST))
        copies = copies_among(sizes.keys() - self.left_out.keys(), self.read)
        later = written_later({path: member.modified for path, member in self.members.items()})
        self.patched = sorted(copies.altered | later)  # As far as can be told from the files alone.
        self.originals = {copy: original for copy, original in copies.originals.items() if copy not in later}
        self.left_out |= dict.fromkeys(self.originals, Skip(COPY))
        sizes = {path: size for path, size in sizes.items() if path not in self.left_out}
        self.indexed = [source_file(path) for path in sorted(sizes)]
        self.derived = derived_among(sizes)
        self.left_out_counts = Counter(skip.reason for skip in self.left_out.values())

    @property
    def naming(self) -> str:
        """A sentence that shows how the files are named."""
        paths = [file.path for file in self.indexed if categories()[file.language] == "source"] or self.members
        return f"Files are named as in {min(paths, key=lambda path: (path.count('/'), path), default='its imports')}."

    def is_current(self) -> bool:
        return self._reads.is_unchanged()

    def read(self, path: str) -> bytes | None:
        """Return a member's bytes as they are now, or None if it cannot be read."""
        member = self.members[path]
        try:
            if member.entry:
                return self._archives[member.path].read(member.entry)
            return read_bytes(member.path, MAX_SOURCE_FILE_BYTES)
        except OSError:
            return None

    def content(self, path: str) -> Content:
        """Decode and mask a member. The last is kept, since a large file is read a piece at a time."""
        last = self._last_read
        if last is None or last[0] != path or last[1].skip:
            last = self._last_read = path, content_of(source_file(path), self.read(path))
        return last[1]

    def has(self, path: str, digest: int) -> bool:
        """Say whether a file is still as an index has it."""
        return path in self.members and self.content(path).digest == digest

    @functools.cached_property
    def digest(self) -> str:
        """Digest all that an index is made from. It is cryptographic, since projects share an index by it."""
        return self._digest_now()

    def still_has_digest(self) -> bool:
        """Say whether what is read now is what `digest` was taken of."""
        return self.is_current() or self._digest_now() == self.digest

    def _digest_now(self) -> str:
        whole = hashlib.sha256()
        for file in self.indexed:
            raw = self.read(file.path)
            whole.update(f"{file.path}\0{file.path in self.derived}\0{raw is not None and len(raw)}\0".encode())
            whole.update(raw or b"")
        return whole.hexdigest()

    def _add_tree(self, tree: Tree) -> None:
        belongs = _selection(tree.only, tree.without)
        waiting = [""]
        while waiting:
            folder = waiting.pop()
            try:
                for entry in self._entries(f"{tree.folder}/{folder}"):
                    if belongs(folder + entry.name) and self._add_entry(tree.prefix + folder + entry.name, entry):
                        waiting.append(f"{folder}{entry.name}/")
            except OSError as error:
                if not folder:
                    raise self._unreadable(tree.folder, error) from None
                self.left_out[tree.prefix + folder] = Skip("unreadable")

    def _entries(self, folder: str) -> Iterator[os.DirEntry[str]]:
        self._reads.record(folder)
        with os.scandir(folder) as entries:
            yield from entries

    def _add_entry(self, path: str, entry: os.DirEntry[str]) -> bool:
        """Add one entry of a folder, and say whether it is a folder to enter."""
        if not self._admits(path):
            return False
        if entry.is_dir(follow_symlinks=False):
            if is_secret := denylist().secrets.has_folder(entry.name):
                self.left_out[f"{path}/"] = Skip("secret")
            elif entry.name == "node_modules" and "/dist/" in path:  # A bundler put it there, and no installer.
                return True
            return not is_secret and entry.name not in _NOT_ENTERED
        if denylist().is_binary_or_cache(entry.name, False):
            return False
        if entry.is_symlink():
            self.left_out[path] = Skip("symlink")
        elif entry.is_file(follow_symlinks=False):
            self._reads.record(entry.path)
            status = entry.stat(follow_symlinks=False)
            self._add_file(path, Member(status.st_size, entry.path, modified=status.st_mtime))
        return False

    def _add_archive(self, archive: Archive) -> None:
        self._reads.record(archive.file)
        try:
            opened = self._archives.get(archive.file) or OpenArchive(archive.file)
        except OSError as error:
            raise self._unreadable(archive.file, error) from None
        self._archives[archive.file] = opened
        belongs = _selection(archive.only, ())
        for entry in opened.entries():
            inner = entry.orig_filename.removeprefix(archive.folder)
            if not (entry.orig_filename.startswith(archive.folder) and belongs(inner)):
                continue
            path = archive.prefix + inner
            *folders, name = inner.split("/")
            if not self._admits(path) or denylist().is_binary_or_cache(name, False):
                continue
            if is_link(entry):
                self.left_out[path] = Skip("symlink")
            elif any(map(denylist().secrets.has_folder, folders)):
                self.left_out[path] = Skip("secret")
            elif _NOT_ENTERED.isdisjoint(folders):
                self._add_file(path, Member(entry.file_size, archive.file, entry))

    def _admits(self, path: str) -> bool:
        """Count an entry, and say whether its name is a new and plain path."""
        self._entry_count += 1
        if self._entry_count > MAX_ENTRIES:
            raise self._too_large(f"{MAX_ENTRIES:,} files and folders")
        is_plain = {"", ".", ".."}.isdisjoint(path.split("/")) and "\\" not in path and not BAD_NAME.search(path)
        is_admitted = is_plain and path not in self.members and path not in self.left_out
        self.refused_count += not is_admitted
        return is_admitted

    def _add_file(self, path: str, member: Member) -> None:
        name = path.rpartition("/")[2]
        category = categories()[language_of(name)]
        if denylist().secrets.has_file("", path, name):
            self.left_out[path] = Skip("secret")
        elif member.size > (MAX_SOURCE_FILE_BYTES if category == "source" else MAX_OTHER_FILE_BYTES):
            self.left_out[path] = Skip("too_large")
        else:
            self.members[path] = member
            if skip := denylist().always(name, False) or (Skip("profile") if category == OTHER else None):
                self.left_out[path] = Skip(skip.reason)
            self._text_bytes += member.size
            if self._text_bytes > MAX_TEXT_BYTES:
                raise self._too_large(f"{MAX_TEXT_BYTES:,} bytes of text")

    def _too_large(self, limit: str) -> Denied:
        return Denied(f"{self.name} has over {limit}, which is the limit for a package. Read it with other tools.")

    def _unreadable(self, path: str, error: OSError) -> Unavailable:
        return Unavailable(f"{self.name} is at {path}, which cannot be read: {error.strerror or error}. Reinstall it.")


def listing_of(installed: Installed) -> Listing:
    """Return the package's files as they are now. While none changes, that costs one `stat` for each."""
    kept = _kept(installed)
    for listing in kept[:]:
        if listing.is_current():
            return listing
    listing = Listing(installed)
    kept[:] = [listing]
    return listing


def forget_listings() -> None:
    _kept.cache_clear()


def source_file(path: str) -> SourceFile:
    return SourceFile(path, language_of(path.rpartition("/")[2]))


@functools.lru_cache(_KEPT_LISTINGS)
def _kept(_installed: Installed) -> list[Listing]:
    return []


def _selection(only: tuple[str, ...] | None, without: tuple[str, ...]) -> Callable[[str], bool]:
    """Make the test of whether a path belongs to a package, or is a folder on the way to one that does."""
    wanted = {path.rstrip("/") for path in only or ()}
    unwanted = {path.rstrip("/") for path in without}
    on_the_way = {folder for path in wanted for folder in _upwards(path)}

    def belongs(path: str) -> bool:
        if path in unwanted:
            return False
        return only is None or path in on_the_way or not wanted.isdisjoint(_upwards(path))

    return belongs


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
