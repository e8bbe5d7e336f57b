"""The reply that lists a search's lines. It is apart from `lines`, which is slow to import."""

from typing import TYPE_CHECKING

from msgspec import Struct

from satori.api.mentions import Shown
from satori.api.queries import call_for_lines
from satori.api.replies import Reply
from satori.core.errors import NextCall
from satori.core.ids import Lines
from satori.search.unindexed import Unindexed

if TYPE_CHECKING:
    from satori.search.text.matches import LineMatch

DEFAULT_LINES = 200
MAX_LINES = 5000


class LinePage(Struct):
    """Which of a query's lines a request asks for."""

    written: str  # The query.
    scope: str
    offset: int
    limit: int


class LinesReply(Reply):
    page: LinePage
    matches: "list[LineMatch]"
    match_count: int
    file_count: int
    outside: Unindexed
    is_whole: bool  # Nothing went unsearched.

    def call_from(self, offset: int) -> NextCall:
        limit = {} if self.page.limit == DEFAULT_LINES else {"limit": self.page.limit}
        return call_for_lines(self.place, self.page.written, self.page.scope, offset=offset, **limit)

    @property
    def shown(self) -> list[Shown]:
        indexed = (match for match in self.matches if not match.not_indexed)
        return [Shown(match.file, Lines(match.line, match.line), match.symbol_id) for match in indexed]
