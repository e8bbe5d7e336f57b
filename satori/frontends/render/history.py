"""Renders commits: those that a search found, and those that touched what was read."""

from satori.api.commits import CommitRecord, FoundCommit, HistoryReply, LineHistory
from satori.core.ids import SymbolId
from satori.core.wording import count, fitting, quote
from satori.frontends.render.style import LAST_LINE_CHARS, Json, Style

_ID_CHARS = 10
_SUBJECT_CHARS = 160


def history_json(reply: HistoryReply) -> Json:
    return {"commits": reply.commits, "hasMore": reply.has_more, "searchedCommitCount": reply.searched}


def history_text(reply: HistoryReply, style: Style, budget: int) -> list[str]:
    if not reply.commits:
        where = f" in {count(reply.searched, 'commit')}" if reply.searched else ""
        lines = [f"No matches{where}{'' if reply.is_whole else ', which are not all'}."]
        if reply.is_by_path:
            lines.append("A path is matched as it was in each commit. If it was renamed, try its earlier name too.")
        if reply.has_submodules:
            lines.append("A submodule has its own history: give it as `path`.")
        return lines
    calls = [style.spell(call) if call else "" for call in (reply.call_for_json, reply.call_for_more)]
    budget -= LAST_LINE_CHARS + sum(map(len, calls))
    own_root = "" if reply.place.is_stand_in else reply.place.root
    blocks = (_found_text(rank, commit, own_root, budget // 2) for rank, commit in enumerate(reply.commits, 1))
    lines = fitting(blocks, budget)
    unshown = len(reply.commits) - len(lines)
    if any(commit.omitted_symbol_count or commit.unexamined_file_count for commit in reply.commits):
        lines.append("For all of a commit's symbols, search for its id.")
    elif lines and not all(symbol_id in lines[0] for symbol_id in reply.commits[0].symbol_ids):
        lines.append(f"For all its symbols: {calls[0]}")
    if unshown:
        lines.append(f"{unshown} more do not fit: {calls[0]}")
    elif reply.has_more:
        lines.append(f"More match: {calls[1] or 'narrow the query to see them.'}")
    return lines


def line_history_json(history: LineHistory) -> Json:
    return {"commits": history.commits, "hasMoreCommits": history.has_more, "uncommitted": history.is_uncommitted}


def line_history_text(history: LineHistory, style: Style, budget: int) -> list[str]:
    if not history.commits:
        if history.is_uncommitted:
            return ["No commit that touched this was found: it is new or edited in the work tree."]
        return ["No commit touched this." if history.is_whole else "No commits can be listed: see the warning."]
    edited = ", besides uncommitted edits" if history.is_uncommitted else ""
    title = f"{'Latest commits' if history.has_more else 'Commits'} that touched it{edited}:"
    lines = fitting(map(_commit_line, history.commits), budget - LAST_LINE_CHARS)
    if rest := len(history.commits) - len(lines):
        lines.append(f"{rest} more do not fit: repeat the call with {'--json' if style.is_shell else '`format` json'}.")
    return [title, *lines]


def _commit_line(commit: CommitRecord) -> str:
    author = " ".join(commit.author.split())
    return f"{commit.id[:_ID_CHARS]} {commit.date} {author}: {quote(commit.subject, _SUBJECT_CHARS)}"


def _found_text(rank: int, commit: FoundCommit, own_root: str, budget: int) -> str:
    folder = "/".join(filter(None, (commit.root, commit.clone)))
    where = f" in {folder}" if folder else ""
    prefix = "" if commit.root in ("", own_root) else f"{commit.root}/"
    lines = [f"{rank}. {_commit_line(commit)}{where}"]
    if commit.excerpt:
        lines.append(quote(commit.excerpt, 2 * _SUBJECT_CHARS))
    gone = set(commit.gone_symbol_ids)

    def marked(symbol_id: SymbolId) -> str:
        return f"{prefix}{symbol_id}{' (gone)' * (symbol_id in gone)}"

    symbols = fitting(map(marked, commit.symbol_ids), budget)
    remarks = _remarks(commit, len(commit.symbol_ids) - len(symbols) + commit.omitted_symbol_count)
    return "\n   ".join(lines + symbols + ([f"({'; '.join(remarks)})"] if remarks else []))


def _remarks(commit: FoundCommit, unshown: int) -> list[str]:
    if commit.is_shallow_boundary:
        return ["the clone starts here, so what it touched is not known"]
    remarks = []
    if unshown:
        remarks.append(f"{unshown:,} more")
    if commit.unexamined_file_count:
        remarks.append(f"{count(commit.unexamined_file_count, 'file')} not compared")
    if commit.unindexed_file_count:
        remarks.append(f"{count(commit.unindexed_file_count, 'file')} not indexed")
    if commit.is_merge and not commit.symbol_ids:
        remarks.append("a merge with no changes of its own")
    return remarks
