"""Asks git how a work tree differs from a revision. It writes nothing, and runs nothing that is configured."""

import hashlib
import os
from collections.abc import Iterator

from satori.errors import Denied, Invalid, NotFound, SatoriError
from satori.source.git import GitFailed, git_dir, run_git, top_level_above

_BATCH_BYTES = 8_000_000
_INSTEAD = "Give `symbol` to ask about one symbol or file"


def tree_of(root: str, revision: str) -> str:
    """The id of a commit's tree. Before the first commit, HEAD has the empty tree."""
    if not git_dir(root) and (not top_level_above(root) or _ask(root, "check-ignore", "--quiet", ".") is not None):
        raise Invalid(f"{root} is not under git, so there is no revision to compare it with. {_INSTEAD}.")
    is_text = revision.isprintable() and not revision.startswith(("-", "^"))
    found = _object(root, revision) if is_text else None
    commit = found and _object(root, f"{found}^{{commit}}")
    if tree := commit and _object(root, f"{commit}^{{tree}}"):
        return tree
    if revision == "HEAD":
        return _git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
    hint = "For a range, give its start, or what `git merge-base` prints" if ".." in revision else "See `git log`"
    raise NotFound(
        f"Git knows no revision `{revision[:100]}` in {root}. "
        f"Give `base` as one branch, tag or commit, such as HEAD~1. {hint}."
    )


def suspects(root: str, tree: str) -> dict[str, str]:
    """The paths from the root that may differ from the tree, each with its blob there, if it was a regular file.

    Git goes by metadata here, so a file that was only touched is among them.
    """
    others = _git(root, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1]
    found = dict.fromkeys(map(os.fsdecode, others), "")
    options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--relative", "--ignore-submodules")
    records = _git(root, *_without_filters(root), "diff-index", *options, tree, "--").split(b"\0")[:-1]
    for record, path in zip(records[::2], records[1::2], strict=True):
        mode, _, blob, *_ = record.decode().split()
        found[os.fsdecode(path)] = blob if mode.startswith(":100") else ""
    return found


def recent_commits(root: str, count: int) -> list[dict[str, str]]:
    """Newest first. None where git cannot say."""
    if not git_dir(root) and not top_level_above(root):
        return []
    options = ("--no-show-signature", "--no-notes", "--encoding=UTF-8", "-z", "--format=%h%n%cs%n%an%n%s")
    try:
        records = run_git(root, "log", f"-{count}", *options, "HEAD", "--").decode(errors="replace").split("\0")[:-1]
    except GitFailed:
        return []
    return [dict(zip(("id", "date", "author", "subject"), record.split("\n", 3), strict=False)) for record in records]


def blob_of(data: bytes, like: str) -> str:
    """The id that git gives it, in the repository that `like` is an id of."""
    algorithm = "sha1" if len(like) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def contents(root: str, blobs: list[str], max_bytes: int) -> Iterator[bytes | None]:
    """In order, and read as they are needed. None for one that is larger."""
    batch: list[tuple[str, int | None]] = []
    held = 0
    for blob, size in zip(blobs, _sizes(root, blobs), strict=True):
        batch.append((blob, size if size <= max_bytes else None))
        if (held := held + min(size, max_bytes)) > _BATCH_BYTES:
            yield from _read(root, batch)
            batch, held = [], 0
    yield from _read(root, batch)


def _sizes(root: str, blobs: list[str]) -> list[int]:
    try:
        sizes = _cat(root, "--batch-check=%(objectsize)", blobs).splitlines()
    except SatoriError:  # Some versions of git end here, in a partial clone that may not fetch.
        sizes = []
    if len(sizes) != len(blobs) or not all(size.isdigit() for size in sizes):
        raise SatoriError("This clone lacks files of that revision. Run `git diff` with it once, which fetches them.")
    return list(map(int, sizes))


def _read(root: str, batch: list[tuple[str, int | None]]) -> Iterator[bytes | None]:
    output, end = _cat(root, "--batch", [blob for blob, size in batch if size is not None]), -1
    for _, size in batch:
        if size is None:
            yield None
        else:
            start = output.index(b"\n", end + 1) + 1
            yield output[start : (end := start + size)]


def _cat(root: str, option: str, blobs: list[str]) -> bytes:
    return _git(root, "cat-file", option, given="".join(f"{blob}\n" for blob in blobs).encode()) if blobs else b""


def _object(root: str, revision: str) -> str | None:
    try:
        found = run_git(root, "rev-parse", "--verify", "--quiet", revision).decode().strip()
    except GitFailed:
        _git(root, "rev-parse", "--git-dir")  # It raises if the fault is not the revision's.
        return None
    return found if found.isalnum() else None


def _without_filters(root: str) -> list[str]:
    """Git runs a file's clean filter when the file is too new for its metadata to be trusted."""
    keys = os.fsdecode(_ask(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or b"").split("\0")[:-1]
    if any("=" in key for key in keys):
        raise Denied(f"Git's configuration has a filter with `=` in its name, which cannot be turned off. {_INSTEAD}.")
    return [word for key in dict.fromkeys(keys) for word in ("-c", f"{key}=")]


def _ask(root: str, *arguments: str) -> bytes | None:
    """None if git says no."""
    try:
        return run_git(root, *arguments)
    except GitFailed as error:
        if error.status == 1:
            return None
        raise _failure(root, error) from None


def _git(root: str, *arguments: str, given: bytes = b"") -> bytes:
    try:
        return run_git(root, *arguments, given=given)
    except GitFailed as error:
        raise _failure(root, error) from None


def _failure(root: str, error: GitFailed) -> SatoriError:
    return SatoriError(f"Git failed in {root} ({error}). Make `git status` work there. {_INSTEAD} without git.")
