"""Lists the lines that hold a text or match a pattern, as grep does. A search imports this when it is asked for."""

from msgspec.structs import replace

from satori.api.line_replies import LinePage, LinesReply
from satori.api.queries import call_for_lines, suggest_pattern, warn_of_reading
from satori.api.replies import Header, Place
from satori.api.unindexed import add_account, disk_search, left_out_of, warn_of_empty_parts, warn_of_unsearched
from satori.api.view import RepoView
from satori.core.errors import Invalid
from satori.search.query.filters import files_passing, symbols_of_kinds
from satori.search.query.lookalikes import must_operator, pattern_meant, regex_operator
from satori.search.query.parsing import Options, Query
from satori.search.text import matches
from satori.search.text.matches import FileHits
from satori.search.text.pattern import Pattern
from satori.search.text.scan import LineTest, scan_index
from satori.search.unindexed import Unindexed
from satori.store.stacked import stacked


def line_test(query: Query, page: LinePage, place: Place) -> LineTest:
    """Return what a line has to pass. Raise Invalid, with a call that works, if the query names nothing to look for."""
    if not query.requires_text:
        message = '`groupBy` "line" lists the lines that hold must:"TEXT" or match regex:PATTERN. Add one of them'
        if not query.text:
            raise Invalid(f"{message}.")
        pattern = pattern_meant(query.text)
        operator = regex_operator(pattern) if pattern else must_operator(_first_line_of(query.text))
        call = call_for_lines(place, " ".join([operator, *query.filters]), page.scope)
        raise Invalid(f"{message}: {call}", call)
    if any(b"\n" in text for text in query.must):
        call = place.call("search_codebase", query=page.written)
        raise Invalid(f"No single line can hold a `must:` of several lines. Group it by symbol: {call}", call)
    wanted = [*query.patterns, *map(Pattern.of_text, query.must)]
    return LineTest(wanted, [Pattern.of_text(text) for text in query.exclude])


def search_lines(repo: RepoView, query: Query, test: LineTest, page: LinePage, header: Header) -> LinesReply:
    warn_of_reading(query, header)
    if query.text:
        header.warn("WORDS_IGNORED", "Lines are chosen by the operators alone, so the other words were passed over.")
    snapshot = repo.snapshot
    options = Options(page.scope, repo.place.within, parts=repo.options_of_parts())
    passing = files_passing(stacked(snapshot), query if repo.parts else query.seen_from(repo.place.root), options)
    hits = scan_index(test, snapshot, passing)
    if query.kinds:
        hits = matches.within_symbols(hits, snapshot, symbols_of_kinds(snapshot, query.kinds), "file" in query.kinds)
    left_out_files, outside = _outside(repo, query, test, page, header)
    files = matches.in_index(hits, snapshot) + left_out_files
    files.sort(key=lambda file: file.path)
    total = sum(file.count for file in files)
    if page.offset and page.offset >= total:
        raise Invalid(f"`offset` is past the end: this search has {total:,} lines. Give a smaller one.")

    warn_of_unsearched(query, outside, header)
    if not passing.any() and not outside.files_read:
        header.warn("NO_FILES", "No file passes the path, scope and filters. `path:` starts at the root.")
    elif repo.parts:
        warn_of_empty_parts(repo, header)
    listed = matches.page_of(files, page.offset, page.limit, test, snapshot)
    header.warn_of_guesses(repo.guessed_encodings(match.file for match in listed))
    if repo.parts:
        for match in listed:
            match.symbol_id = repo.address_of(match.symbol_id)
            match.file = match.symbol_id.file
    is_known = all(part.left_out is not None for part in repo.repositories)
    is_whole = is_known and not (outside.unread or outside.withheld or header.lacking_repositories)
    reply = LinesReply(header, page, listed, total, len(files), outside, is_whole)
    if page.offset + len(listed) < total:
        header.next_call = reply.call_from(page.offset + len(listed))
    elif not total:
        header.next_call = suggest_pattern(query, page.scope, header, has_text=False, has_results=False)
    return reply


def _outside(
    repo: RepoView, query: Query, test: LineTest, page: LinePage, header: Header
) -> tuple[list[FileHits], Unindexed]:
    """Search what each repository leaves out, by its own rules. Return the files that match, and the account."""
    files: list[FileHits] = []
    account = Unindexed()
    for part in repo.repositories:
        root, prefix = part.place.root, repo.prefix_of(part)
        options = Options(page.scope, part.place.within)
        search = disk_search(part, query.seen_from(root), options)
        for batch in search.batches(left_out_of(repo, part, header)):
            found = matches.in_pieces(test, batch.pieces, batch.reasons, is_shown=not batch.is_of_folder)
            files += (replace(file, path=prefix + file.path) for file in found)
            matches.forget_past(files, page.offset + page.limit)
        add_account(account, search.found, repo.address_prefix(part))
    return files, account


def _first_line_of(text: str) -> str:
    line = text.partition("\n")[0]
    return line[1:-1] if len(line) > 2 and line[0] == line[-1] == '"' else line
