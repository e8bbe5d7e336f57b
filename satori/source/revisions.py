"""Asks git how a work tree differs from a revision. It writes nothing, and runs nothing that is configured."""

import hashlib
import os
from collections.abc import Iterator

from msgspec import Struct

from satori.core.errors import Denied, Invalid, NotFound, SatoriError
from satori.source.git import GitFailed, git_dir, run_git, top_level_above
from satori.source.reading import read_bytes

_BATCH_BYTES = 8_000_000
_MAX_MERGE_HEAD_BYTES = 100_000
_HEAD = ("HEAD", "@")
_INSTEAD = "Give `symbol` to ask about one symbol or file"


class Base(Struct, frozen=True):
    """The commit that a work tree is compared with."""

    commit: str  # Its id. Empty before the first commit.
    revision: str  # As it was given, without the rest of a range.
    is_merge_base: bool = False  # The revision has moved on, and this is where the work tree's history left it.
    caution: str = ""  # Why the difference may hold more than the work tree's own changes.


def is_under_git(root: str) -> bool:
    """Say whether a folder is a work tree, or a part of one that git does not ignore."""
    return bool(git_dir(root) or (top_level_above(root) and _ask(root, "check-ignore", "--quiet", ".") is None))


def find_base(root: str, written: str) -> Base:
    """Resolve `A`, `A...` and `A...HEAD` to the merge base of A and HEAD, and `A..HEAD` to A, as `git diff` does."""
    if not is_under_git(root):
        raise Invalid(f"{root} is not under git, so there is no revision to compare it with. {_INSTEAD}.")
    head = _commit(root, "HEAD")
    start, dots, end = _split_range(root, written)
    if end not in _HEAD and _known_commit(root, end) != head:
        raise Invalid(
            f"`{written[:100]}` ends at `{end[:100]}`, but only the work tree can be compared. Check that out, or give "
            f"a worktree of it as `path`. For the changes of this work tree, give `base` as `{start[:100]}`."
        )
    if start in _HEAD:
        return Base(head or "", start)
    tip = _known_commit(root, start)
    shared = _merge_bases(root, tip, head) if head else []
    if dots == "..":
        caution = (
            f"Two dots compare with the tip of `{start[:100]}`, so what only it has shows as deleted. "
            "For this branch's own changes, leave them out."
        )
        return Base(tip, start, caution=caution if shared and tip not in shared else "")
    if not shared:
        raise _no_merge_base(root, start, head)
    caution = (
        f"`{start[:100]}` and HEAD have {len(shared)} merge bases, so some changes shown may be on both sides. "
        "Merge it into this branch to see only the branch's own."
    )
    return Base(shared[0], start, shared[0] != tip, caution if len(shared) > 1 else "")


def _split_range(root: str, written: str) -> tuple[str, str, str]:
    """Return the start, the dots and the end. One revision can hold dots too, as `HEAD^{/wait...}` does."""
    if ".." not in written or _commit(root, written):
        return written, "", "HEAD"
    start, dots, end = written.partition("..." if "..." in written else "..")
    return start or "HEAD", dots, end or "HEAD"


def _commit(root: str, revision: str) -> str | None:
    """Resolve a user's text to a commit's id. No other call gives such text to git."""
    if not revision.isprintable() or revision.startswith(("-", "^")):
        return None
    found = _object(root, revision)
    return found and _object(root, f"{found}^{{commit}}")


def _known_commit(root: str, revision: str) -> str:
    if commit := _commit(root, revision):
        return commit
    hint = "See `git branch --all` and `git log`"
    if _is_shallow(root):
        hint = "This clone is shallow, so it may have to be fetched first"
    raise NotFound(
        f"Git knows no revision `{revision[:100]}` in {root}. "
        f"Give `base` as a branch, tag or commit, such as main, origin/main or HEAD~1. {hint}."
    )


def _merge_bases(root: str, tip: str, head: str) -> list[str]:
    """List the merge bases. During a merge, what is being merged in counts as the work tree's history."""
    found = _ask(root, "merge-base", "--all", tip, head, *_being_merged(root))
    return (found or b"").decode().split()


def _being_merged(root: str) -> list[str]:
    """Read the commits from their file, since `rev-parse` gives only the first of an octopus merge."""
    path = os.fsdecode(_git(root, "rev-parse", "--git-path", "MERGE_HEAD")).removesuffix("\n")
    try:
        listed = read_bytes(os.path.join(root, path), _MAX_MERGE_HEAD_BYTES, follow_links=True)
    except OSError:
        return []
    return [commit for line in os.fsdecode(listed).split() if (commit := _commit(root, line))]


def _no_merge_base(root: str, revision: str, head: str | None) -> Invalid:
    name = revision[:100]
    if head is None:
        cause = f"This branch has no commit yet, so it shares none with `{name}`."
    elif _is_shallow(root):
        cause = f"This clone is shallow, and has no commit that `{name}` and HEAD share. Run `git fetch --unshallow`."
    else:
        cause = f"`{name}` and HEAD have unrelated histories, so there is no merge base."
    return Invalid(f"{cause} To compare with its tip instead, give `base` as `{name}..HEAD`.")


def _is_shallow(root: str) -> bool:
    return _git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def tree_of(root: str, commit: str) -> str:
    """Return the id of the tree of a commit that `find_base` gave, or of the empty tree if there is none."""
    if not commit:
        return _git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
    return _git(root, "rev-parse", "--verify", f"{commit}^{{tree}}").decode().strip()


def possibly_changed(root: str, tree: str) -> dict[str, str]:
    """Find the paths from the root that may differ from the tree, each with its blob if it was a regular file.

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
    """List the latest commits, the newest first. The list is empty if git cannot say."""
    if not git_dir(root) and not top_level_above(root):
        return []
    options = ("--no-show-signature", "--no-notes", "--encoding=UTF-8", "-z", "--format=%h%n%cs%n%an%n%s")
    try:
        records = run_git(root, "log", f"-{count}", *options, "HEAD", "--").decode(errors="replace").split("\0")[:-1]
    except GitFailed:
        return []
    return [dict(zip(("id", "date", "author", "subject"), record.split("\n", 3), strict=False)) for record in records]


def blob_of(data: bytes, like: str) -> str:
    """Compute the id that git gives this content, in the repository that `like` is an id of."""
    algorithm = "sha1" if len(like) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def contents(root: str, blobs: list[str], max_bytes: int) -> Iterator[bytes | None]:
    """Yield the content of each blob, or None for one over `max_bytes`. They are read a batch at a time."""
    batch: list[tuple[str, int | None]] = []
    held = 0
    for blob, size in zip(blobs, _sizes(root, blobs), strict=True):
        batch.append((blob, size if size <= max_bytes else None))
        held += min(size, max_bytes)
        if held > _BATCH_BYTES:
            yield from _read(root, batch)
            batch = []
            held = 0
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
    output = _cat(root, "--batch", [blob for blob, size in batch if size is not None])
    end = -1
    for _, size in batch:
        if size is None:
            yield None
        else:
            start = output.index(b"\n", end + 1) + 1
            end = start + size
            yield output[start:end]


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
    """Return the options that turn off every clean filter, which git would run on a file with very new metadata."""
    keys = os.fsdecode(_ask(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or b"").split("\0")[:-1]
    if any("=" in key for key in keys):
        raise Denied(f"Git's configuration has a filter with `=` in its name, which cannot be turned off. {_INSTEAD}.")
    return [word for key in dict.fromkeys(keys) for word in ("-c", f"{key}=")]


def _ask(root: str, *arguments: str) -> bytes | None:
    """Run a git command that may answer no, and return None if it does."""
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
