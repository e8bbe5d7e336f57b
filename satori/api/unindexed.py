"""Accounts for what lies outside the index, so that "nothing found" is never said of files that were not read."""

import os
from collections.abc import Collection
from itertools import compress

from msgspec.structs import replace

from satori.api.replies import Header, Place
from satori.api.view import RepoView
from satori.core.errors import NextCall
from satori.core.wording import count
from satori.search.query.filters import files_passing
from satori.search.query.parsing import Options, Query
from satori.search.text.left_out import Piece, may_hold, texts_beside
from satori.search.unindexed import DiskSearch, Unindexed, left_out_for_content
from satori.source.reasons import Skip

_PATHS_NAMED = 3
_PATHS_CONSIDERED = 50
_MAX_PATH_CHARS = 100
_FOR_GOOD = ("secret", "notes", "symlink", "too_large")  # No setting brings these into the index.


def look_outside(repo: RepoView, query: Query, options: Options, header: Header) -> Unindexed:
    """Search or count what is not indexed, and warn of what was not searched. The paths found are addresses."""
    found = Unindexed()
    is_explained = not (query.requires_text or repo.parts)
    for part in repo.repositories:
        root, within = part.place.root, part.place.within
        left_out = left_out_of(repo, part, header)
        own = disk_search(part, query.seen_from(root), Options(options.scope, within)).run(left_out)
        add_account(found, own, repo.address_prefix(part))
        is_explained &= within in left_out  # NO_FILES says why.
    if not is_explained:
        warn_of_unsearched(query, found, header)
    return found


def disk_search(part: RepoView, query: Query, options: Options, watch_epoch: object | None = None) -> DiskSearch:
    """Make the search of what one repository or package leaves out."""
    if listing := part.place.installed:
        from satori.api.package_left_out import PackageSearch

        return PackageSearch(listing, part.snapshot, query, options)
    return DiskSearch(part.place.root, query, options, texts_beside(part.snapshot), watch_epoch)


def add_account(whole: Unindexed, own: Unindexed, prefix: str) -> None:
    """Add what was found outside one repository's index to the account of all, with a prefix to its paths."""
    whole.matches += (replace(match, file=prefix + match.file) for match in own.matches)
    whole.unread |= {prefix + path: reason for path, reason in own.unread.items()}
    whole.withheld |= {prefix + path: reason for path, reason in own.withheld.items()}
    whole.files_read += own.files_read


def pieces_outside(repo: RepoView, literal: bytes, header: Header) -> tuple[list[Piece], Unindexed]:
    """Return the masked parts of unindexed files that may hold a literal of one line, and what was not searched."""
    pieces: list[Piece] = []
    rest = Unindexed()
    for part in repo.repositories:
        prefix = repo.prefix_of(part)
        query = Query(must=[literal])
        search = disk_search(part, query, Options(), part.watch_epoch)
        for batch in search.batches(left_out_of(repo, part, header)):
            holding = compress(batch.pieces, may_hold(batch.pieces, [[literal]]).tolist())
            pieces += (replace(piece, path=prefix + piece.path) for piece in holding)
        add_account(rest, search.found, prefix)
    return pieces, rest


def left_out_of(repo: RepoView, part: RepoView, header: Header) -> dict[str, Skip]:
    """Return all that is not indexed and may hold text, in one part of a view or in a view that has none.

    If that is not known yet, warn of it. What lies in another of the parts is for that one's rules to judge.
    """
    if part.left_out is None:
        message = "Only indexed files were searched. Repeat the call to learn of the others."
        header.warn("NOT_SEARCHED", repo.label_of(part) + message)
        return {}
    left_out = {**part.left_out, **part.snapshot.derived(left_out_for_content)}
    folder = f"{part.place.root}/"
    inner = tuple(f"{each.place.root[len(folder) :]}/" for each in repo.parts if each.place.root.startswith(folder))
    return {path: skip for path, skip in left_out.items() if not path.startswith(inner)} if inner else left_out


def is_whole(found: Unindexed | None) -> bool:
    """Say whether the index's answer is all that there is to say."""
    return found is None or not (found.matches or found.unread or found.withheld)


def warn_of_matches(found: Unindexed | None, header: Header) -> None:
    """Name the matching files that are not indexed, in a reply that has no place to list them."""
    if found and found.matches:
        files = _some([match.file for match in found.matches], {})
        header.warn("UNINDEXED_MATCH", f"The text is in files that are not indexed: {files}. A search lists the lines.")


def warn_of_empty_parts(repo: RepoView, header: Header) -> None:
    """Name each of several repositories that has no indexed file to search, whatever the query."""
    for part in repo.parts:
        within = part.place.within
        if not files_passing(part.snapshot, Query(), Options(within=within)).any():
            call = Place(part.place.root).call("manage_index", action="status", **({"file": within} if within else {}))
            header.warn("NO_FILES", f"{os.path.join(part.place.root, within)} has no indexed file. See {call}", call)


def warn_of_unsearched(query: Query, found: Unindexed, header: Header) -> None:
    if not (found.unread or found.withheld):
        return
    is_package = bool(header.place and header.place.installed)  # No setting changes what a package leaves out.
    if not is_package and (named := _named_by(query, found)):
        path, reason = named
        header.warn("NOT_SEARCHED", f"{path} is not indexed: {Skip(reason).explain()}.")
        return
    sentences = []
    if found.unread:
        sentences.append(f"Not indexed: {_some(found.unread, {})}. {_way_to_search_them(query)}")
    if found.withheld:
        sentences.append(f"Never searched: {_some(found.withheld, found.withheld)}.")
    call = None if is_package else _call_for_the_rule(header, found)
    if call:
        sentences.append(f"For the rule and how to lift it: {call}")
    header.warn("NOT_SEARCHED", " ".join(sentences), call)


def _named_by(query: Query, found: Unindexed) -> tuple[str, str] | None:
    """Find the left-out entry that the query is the path of, with its reason."""
    wanted = f"/{query.text.removeprefix('./').rstrip('/')}"
    if query.requires_text or wanted == "/":
        return None
    for path, reason in (found.unread | found.withheld).items():
        is_named = f"{wanted}/".startswith(f"/{path}") if path.endswith("/") else f"/{path}".endswith(wanted)
        if is_named:
            return path, reason
    return None


def _way_to_search_them(query: Query) -> str:
    if not query.requires_text:
        return 'For an exact text in them, search must:"TEXT" files:all.'
    if not query.all_files:
        return "Add files:all to the query to search them."
    return "They are past the limit of one search: narrow it with path:."


def _call_for_the_rule(header: Header, found: Unindexed) -> NextCall | None:
    assert header.place
    liftable = [path for path, reason in found.withheld.items() if reason not in _FOR_GOOD]
    if not liftable:
        return None
    root, file = header.split(_plainest(liftable, 1)[0])
    place = header.place if root == header.place.root else Place(root)
    return place.call("manage_index", action="status", file=file)


def _some(paths: Collection[str], reasons: dict[str, str]) -> str:
    """Name a few of the paths, folders first, and count the rest."""
    folders = [path for path in paths if path.endswith("/")]
    files = [path for path in paths if not path.endswith("/")]
    named_folders = _plainest(folders, _PATHS_NAMED)
    named_files = _plainest(files, _PATHS_NAMED - len(named_folders))
    names = []
    for path in named_folders + named_files:
        short = path if len(path) <= _MAX_PATH_CHARS else f"…{path[-_MAX_PATH_CHARS:]}"
        names.append(f"{short} ({reasons[path]})" if path in reasons else short)
    rest = {"more folder": len(folders) - len(named_folders), "more file": len(files) - len(named_files)}
    if more := " and ".join(count(number, noun) for noun, number in rest.items() if number):
        names.append(more)
    return ", ".join(names)


def _plainest(paths: list[str], number: int) -> list[str]:
    """Choose short paths, and hidden ones last."""
    shortest = sorted(paths, key=len)[:_PATHS_CONSIDERED]
    return sorted(shortest, key=lambda path: path.startswith("."))[:number]
