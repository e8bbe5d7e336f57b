"""The records that the steps of finding references hand on."""

from enum import Enum, IntEnum, StrEnum
from typing import NamedTuple

from msgspec import Struct

from satori.extract.expressions import Expression
from satori.graph.files import Definition, ParsedFile, Vertex

MEMBER_KINDS = ("method", "field")
ANY_TYPE = "*"  # Stands for a library's type that is not known, and which any type of the repository may implement.


class Role(StrEnum):
    DEFINITION = "definition"
    CALL = "call"
    READ = "read"
    WRITE = "write"
    IMPORT = "import"
    TYPE = "type"
    OVERRIDE = "override"
    STRING = "string"
    COMMENT = "comment"
    TEXT = "text"  # In docs, config or a template.


class Certainty(IntEnum):
    """How sure it is that a word means the subject. The three highest have the values of an edge's `Confidence`."""

    OTHER = -2  # It is bound to something else.
    TEXT = -1  # It is not code, and so is bound to nothing.
    POSSIBLE = 0
    LIKELY = 1
    EXACT = 2


class Form(Enum):
    """How a reading's expression leads to what the word means."""

    NAME = 1  # The expression ends in the word, as `a.b` does for `b`.
    KEY = 2  # The same, but the word is a key in a literal or a pattern, and the expression its member.
    SHORTHAND = 3  # It is a key, and also the variable of that name.
    KEYWORD = 4  # The word labels an argument. The expression is the callee.
    VARIABLE = 5  # The word declares a parameter or a local variable.
    WORD = 6  # It is outside code.


class Reading(NamedTuple):
    """What a word does where it stands, as far as the text around it tells."""

    role: Role
    expression: Expression = None
    form: Form = Form.NAME


class Meaning(NamedTuple):
    """What a word is bound to."""

    symbols: tuple[Vertex, ...] = ()
    scopes: tuple[Definition, ...] = ()  # The types that declare it as a member, or the function whose variable it is.
    receivers: tuple[Definition, ...] = ()  # The types in which it is looked up.
    library_types: tuple[str, ...] = ()  # The same, from outside the repository.
    is_open: bool = False  # It may also be something of which nothing is known.
    is_foreign: bool = False  # It may be something from outside the repository.
    is_guess: bool = False  # It rests on good evidence, and not on a declaration.
    is_replaceable: bool = False  # Its receiver's type is that of what was put there, and other code may put more.
    is_bare: bool = False  # It stands alone, in a language in which a member needs a receiver.
    is_dynamic: bool = False  # It is handed to code that takes any name, such as `__getattr__` or `**options`.
    path: str = ""  # The dotted path that ends in the word, if that is outside code.
    also: "Meaning | None" = None  # A second thing that the word stands for, as the `a` of `{ a }` does.


OPEN = Meaning(is_open=True)
FOREIGN = Meaning(is_foreign=True)
NO_MEANING = Meaning()


class Occurrence(Struct, gc=False):
    """A whole word of a file, with what it means whichever symbol is wanted."""

    offset: int  # In bytes of the file's indexed text.
    at: int  # The same place as the graph counts it, which is after the text that macros insert.
    reading: Reading
    meaning: Meaning | None  # None for a mere word outside code.


class Reference(Struct, frozen=True, gc=False):
    """One occurrence of a symbol's name, or of an alias of it."""

    source: ParsedFile
    name: str  # As it is written. It differs from the symbol's under an alias.
    role: Role
    certainty: Certainty
    occurrence: Occurrence

    @property
    def offset(self) -> int:
        """Return where the word starts in the file's indexed text, which is UTF-8 with its secrets masked."""
        return self.occurrence.offset

    def place(self) -> tuple[int, int, bytes]:
        """Return its line from 1, its byte within that line from 0, and the line's text."""
        line, text, column = self.source.line_at(self.occurrence.at)
        return line, column, text

    @property
    def owner(self) -> Vertex:
        """Return the innermost symbol around it, or its file."""
        return Vertex(self.source, self.source.symbol_around(self.place()[0]))
