"""What replies say about commits. It is apart from the operations, which only a call about history loads."""

from msgspec import Struct

from satori.api.replies import Record, Reply
from satori.core.errors import NextCall
from satori.core.ids import SymbolId


class CommitRecord(Record):
    id: str
    date: str
    author: str
    subject: str


class FoundCommit(CommitRecord):
    symbol_ids: list[SymbolId]  # Today's where they still exist, and those first.
    gone_symbol_ids: tuple[SymbolId, ...] = ()  # Those of `symbol_ids` that cannot be read today.
    omitted_symbol_count: int = 0
    excerpt: str = ""
    is_merge: bool = False
    is_shallow_boundary: bool = False  # What it touched is not known.
    unexamined_file_count: int = 0  # Their symbols are missing.
    unindexed_file_count: int = 0
    root: str = ""  # It is given only with `repos`.
    clone: str = ""  # The folder of the clone within the root that has it.


class LineHistory(Struct):
    """The latest commits that touched a symbol or a range."""

    commits: list[CommitRecord] = []
    has_more: bool = False
    is_uncommitted: bool = False  # The work tree has changed these lines, or added them.
    is_whole: bool = True  # No warning says that commits may be missing.


class HistoryReply(Reply):
    commits: list[FoundCommit]
    searched: int = 0  # How many commits.
    is_whole: bool = True  # Those are all the ancestors of HEAD.
    has_more: bool = False
    call_for_more: NextCall | None = None
    call_for_json: NextCall | None = None
    has_submodules: bool = False
    is_by_path: bool = False  # Commits from before a file had that path were not looked for.
