"""What the host and a parse worker say to each other."""

from msgspec import Struct, field

from satori.extract.facts import Facts, Symbol
from satori.extract.uses import Uses
from satori.index.columns import Columns
from satori.source.reading import SourceFile
from satori.source.stamps import UNSETTLED


class Given(Struct, array_like=True, gc=False):
    """A file that does not lie under a root, such as an entry of an archive."""

    raw: bytes | None  # None if it cannot be read.
    is_derived: bool = False  # It is built from another file that is indexed too.


class ParseRequest(Struct, array_like=True, tag=True):
    """Asks for one `Extracted` per file. They come in order, so the first one missing is the one that crashed."""

    root: str
    files: list[SourceFile]
    for_index: bool  # Else only the outline is wanted, and no terms or columns.
    problem: str = ""  # If set, no grammar runs, and this is recorded as the reason.
    defers_uses: bool = False  # Then a file's facts may have a sketch in their place.
    given: dict[str, Given] = {}  # By path. These files are not read from the root.


class SketchedFile(Struct, array_like=True, gc=False):
    path: str
    language: str
    text: bytes
    sketch: bytes


class UsesRequest(Struct, array_like=True, tag=True):
    """Asks for one `UsesRead` per file, in order."""

    files: list[SketchedFile]
    problem: str = ""  # If set, no grammar or reader runs, and every name is recorded as unread.


class UsesRead(Struct, array_like=True, tag=True, gc=False):
    uses: Uses


class DigestRequest(Struct, array_like=True, tag=True):
    """Asks for the `Digests` of this text's code."""

    text: bytes
    language: str
    suffix: str


class Digests(Struct, array_like=True, tag=True):
    by_symbol: dict[str, str]


class OutlineRequest(Struct, array_like=True, tag=True):
    """Asks for the `Outline` of a text that is not on disk, such as an old version of a file."""

    file: SourceFile
    text: bytes


class Outline(Struct, array_like=True, tag=True):
    symbols: list[Symbol]
    problem: str = ""  # A key of PROBLEMS.


class Extracted(Struct, array_like=True, tag=True, gc=False):
    digest: int
    skip: str
    text: bytes
    role: int
    facts: Facts
    terms: list[tuple[str, str]] = []  # Per chunk: of its name, and of its body.
    term_counts: tuple[int, int] = (0, 0)  # Of all names, and of all bodies.
    stamp: int = UNSETTLED  # Of the file that was read, which may not be the one that the scan saw.
    encoding: str = ""  # If it was guessed.
    columns: Columns = field(default_factory=Columns)  # For an index, these replace the facts' chunks and symbols.


WorkerRequest = ParseRequest | UsesRequest | DigestRequest | OutlineRequest
WorkerReply = Extracted | UsesRead | Digests | Outline
