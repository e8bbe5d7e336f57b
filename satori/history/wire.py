"""What the host and the process that holds the messages say to each other."""

from msgspec import Struct

from satori.history.checkout import Checkout
from satori.history.commits import Commit


class Search(Struct):
    checkout: Checkout
    query: str
    within: str  # A file or folder, from the root.
    limit: int
    seconds: float  # How long it may go on reading before it answers from what it has.
    revision: str = ""  # The id of the commit that the query's text names, as `HEAD~2` or a tag does.


class Hit(Struct):
    commit: Commit  # Of its message it has only the subject.
    excerpt: str  # The line of the body that matches best, if the subject does not say it all.
    is_named: bool = False  # The query's text is its id, or a name for it.
    term_count: int = 0  # How many of the query's terms its message has.


class Found(Struct):
    hits: list[Hit] = []
    has_more: bool = False
    seen: int = 0  # The ancestors of HEAD that were searched.
    oldest_date: str = ""
    is_reading: bool = False  # There are more ancestors, and they will be read.
    is_full: bool = False  # There are more ancestors, and no room for them.
    unchecked: int = 0  # Commits that match, but whose files have yet to be compared with the paths asked for.
    has_withheld: bool = False  # Nothing was found, but some of the files that were asked about are hidden.
    lacks_revision: bool = False  # The commit that the query names is no ancestor.
    failure: str = ""  # Why git could not give the rest.
    refusal: str = ""  # Why the query cannot be run.

    @property
    def is_final(self) -> bool:
        return bool(self.failure or self.refusal) or not (self.is_reading or self.unchecked)
