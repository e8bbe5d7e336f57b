"""What replies have in common."""

from collections.abc import Iterable
from types import TracebackType
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from satori.api.actor import Cancelled, Question
from satori.core.errors import Denied, NextCall, SatoriError
from satori.core.ids import RepoId, SymbolId
from satori.core.printable import printable
from satori.core.wording import fitting

if TYPE_CHECKING:
    from satori.packages.listing import Listing

_MAX_GUESSES_NAMED = 3
_ONE_WARNING_CHARS = 800
_ALL_WARNINGS_CHARS = 2500
_TOOLS_WITH_REPOS = ("search_codebase", "get_context", "find_references", "call_graph", "change_impact")
_TOOLS_WITH_PACKAGE = (*_TOOLS_WITH_REPOS, "read_file", "file_outline")


class Record(Struct, rename="camel", omit_defaults=True):
    """A part of a reply whose fields are its JSON. A field that has its default is left out."""


class Package(Struct, frozen=True):
    """The dependency that answers a request."""

    name: str
    version: str
    ecosystem: str
    remark: str
    written: str  # The `package` that leads to it,
    path: str  # and the `path` of the project that has it. That is empty if a call needs none.

    def line(self, max_chars: int) -> str:
        """Word it for a text reply of that size."""
        line = printable(f"From {self.name} {self.version}".rstrip() + f" ({self.ecosystem}). {self.remark}".rstrip())
        return line if len(line) <= max_chars // 4 else f"{line[: max_chars // 4 - 1]}…"


class Place(Struct, frozen=True):
    """The repository that a request is about, and the part of it that its `path` names."""

    root: RepoId
    within: str = ""  # From the root.
    is_default: bool = False  # A call with no `path` reaches this root too.
    repos: tuple[str, ...] = ()  # As the request gave them.
    is_stand_in: bool = False  # It is only the first of `repos`, so a path from it would mean nothing to the caller.
    asked: "Place | None" = None  # The request's own, if this is the folder that holds several repositories.
    package: Package | None = None
    # The files of the package's installed copy. They take the place of those in the root, which is the project's.
    installed: "Listing | None" = None

    def call(self, tool: str, /, **args: object) -> NextCall:
        """Make a call about the same repositories."""
        if self.asked:
            return self.asked.call(tool, **args)
        if self.package and tool in _TOOLS_WITH_PACKAGE:
            args.setdefault("package", self.package.written)
            args.pop("path", None)
            return NextCall(tool, args | {"path": self.package.path} if self.package.path else args)
        if self.repos and tool in _TOOLS_WITH_REPOS:
            args.setdefault("repos", list(self.repos))
        if not self.is_default:
            args.setdefault("path", self.root)
        return NextCall(tool, args)

    def indexing_call(self) -> NextCall:
        return NextCall("index_codebase", {"path": self.root})


class Notice(Struct, frozen=True):
    """A warning that comes with a reply."""

    code: str
    message: str
    quoted_call: NextCall | None = None


def labelled(label: str, warnings: Iterable[Notice]) -> list[Notice]:
    """Begin each warning with a label, which says what repository it is about."""
    return [Notice(each.code, label + each.message, each.quoted_call) for each in warnings]


def warning_lines(warnings: list[Notice], max_chars: int) -> list[str]:
    """Word the warnings for a reply of that size. They take at most half of a small one, in equal shares."""
    each = min(_ONE_WARNING_CHARS, max_chars // 2 // max(1, len(warnings)) - 1)
    lines = (printable(f"warning {warning.code}: {warning.message}") for warning in warnings)
    return fitting((line if len(line) <= each else f"{line[: each - 1]}…" for line in lines), _ALL_WARNINGS_CHARS)


class NoteMention(Record):
    """An active note on code that a reply shows."""

    id: str
    title: str
    kind: str
    anchor_state: str
    symbol_id: SymbolId


class Header:
    """What any reply carries beside its results. An operation fills it in as it goes.

    An error within `with header:` keeps it, so that the reply to a failure also has the root and the warnings.
    """

    def __init__(self, place: Place | None = None) -> None:
        self.place = place
        self.others: list[Place] = []  # Those that `repos` adds.
        self.generation = 0
        self.generations: dict[RepoId, int] = {}  # With `repos`, that of each repository that answered.
        self.warnings: list[Notice] = []
        self.next_call: NextCall | None = None
        self.notes: list[NoteMention] | None = None  # None if memory is off, or the reply shows no code.
        self.has_more_notes = False
        self.problem = ""  # There are results, and yet the status is `invalid`, with this message.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: TracebackType | None) -> None:
        if error is not None and not isinstance(error, Cancelled):
            raise OperationFailed(self, error)

    def warn(self, code: str, message: str, quoted_call: NextCall | None = None) -> None:
        self.warnings.append(Notice(code, message, quoted_call))

    def warn_of_repository(self, name: str, error: SatoriError) -> None:
        """Name a repository that has no part in the answer."""
        why = str(error).replace(f"The index of {name} ", "Its index ", 1)
        why = f"It{why.removeprefix(name)}" if why.startswith(f"{name} is ") else why
        self.warn("REPO_UNAVAILABLE", f"{name} is not in this answer ({error.status}). {why}", error.next_call)

    @property
    def lacking_repositories(self) -> list[Notice]:
        """Return the warning for each that the request names, and that has no part in the answer."""
        return [warning for warning in self.warnings if warning.code == "REPO_UNAVAILABLE"]

    def package_lines(self, max_chars: int) -> list[str]:
        """Return the line that says which package answered, if one did."""
        return [self.place.package.line(max_chars)] if self.place and self.place.package else []

    def split(self, address: str) -> tuple[RepoId, str]:
        """Part the address of a file or a symbol into its root and the rest. See `RepoView.address`."""
        assert self.place
        holders = (place.root for place in (self.place, *self.others) if address.startswith(f"{place.root}/"))
        root = max(holders, key=len, default=None)
        return (root, address[len(root) + 1 :]) if root else (self.place.root, address)

    def withdraw(self, *codes: str) -> None:
        """Take back the warnings with these codes."""
        self.warnings = [warning for warning in self.warnings if warning.code not in codes]

    def warn_of_guesses(self, encodings: dict[str, str]) -> None:
        """Name the encoding that was guessed for each of these files."""
        if not encodings:
            return
        named = [f"{file} as {encoding}" for file, encoding in encodings.items()]
        listed = ", ".join(named[:_MAX_GUESSES_NAMED])
        if len(named) > _MAX_GUESSES_NAMED:
            listed += f", and {len(named) - _MAX_GUESSES_NAMED} more"
        remedy = "If the text looks wrong, save it as UTF-8."
        self.warn("ENCODING_GUESSED", f"Not UTF-8, and read by a guess: {listed}. {remedy}")


class Reply(Struct):
    header: Header

    @property
    def place(self) -> Place:
        """Return the place of a reply that is about one repository."""
        assert self.header.place
        return self.header.place


class Failure(Reply):
    error: SatoriError


class OperationFailed(Exception):
    """Carries an error out of an operation, with the header as it was by then."""

    def __init__(self, header: Header, error: BaseException) -> None:
        self.header = header
        self.error = error


class NeedsConsent(Denied):
    """A front end that can put the question to its user makes the call again, with the `Decision`."""

    question: Question | None = None
