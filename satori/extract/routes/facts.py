"""Defines what one file says about routes, in terms that every framework shares.

A *router* is anything that holds routes: an application, a group, a controller, a list. A route's full path is the
prefixes of the routers above it, and then its own.
"""

from enum import IntEnum
from typing import TypeAlias

from msgspec import Struct

ANY_METHOD = "ANY"
WEBSOCKET = "WS"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT")

FACTS_KEY = "<routes>"  # Of the one row that holds a file's RouteFacts.


class Name(Struct, array_like=True, frozen=True, tag=0):
    """A name that is resolved when asked. As a router, a function's name stands for what the function returns.

    One that has nothing but `at` is the function around that offset.
    """

    dotted: str  # Such as `views.users.index`, whatever separator the language has.
    at: int  # It is read as if it stood at this offset.
    module: str = ""  # It starts from this import, and `dotted` may then be empty.
    call: int = 0  # It starts from the result of the call that ends here.
    is_global: bool = False  # It is matched against qualified names and paths, as in a language without a resolver.
    otherwise: str = ""  # In a path, what stands for a constant that is not found. Without this it is marked.
    is_own: bool = False  # It is the qualified name of a symbol of this file.
    is_type: bool = False  # It stands where only a type can.
    is_scoped: bool = False  # It is a path through modules, so its head may be a word such as `super`.
    within: str = ""  # The key of a Shared router. The namespace of that router's mount stands before it.

    @property
    def last(self) -> str:
        return self.dotted.rpartition(".")[2]


class Local(Struct, array_like=True, frozen=True, tag=1):
    """A router that only this file can name."""

    number: int


class Parameter(Struct, array_like=True, frozen=True, tag=2):
    """The router that a function is given. Callers mount it on their argument."""

    function: Name
    position: int


class Shared(Struct, array_like=True, frozen=True, tag=3):
    """A router that files agree on by convention. Of the files that mount it, only the nearest count."""

    key: str


Router: TypeAlias = Name | Local | Parameter | Shared
Path: TypeAlias = tuple[str | Name, ...]  # Text and constants, which are joined with nothing between them.
Words: TypeAlias = tuple[tuple[str, str], ...]  # Tokens such as `[controller]`, each with what stands for it.


class Joining(IntEnum):
    """How a framework joins prefixes and a path."""

    SLASH = 0  # With one slash. `/users` and `/` make `/users/`.
    TRIMMED = 1  # The same, but with no slash at the end.
    PLAIN = 2  # With nothing.
    DOTTED = 3  # With a slash after a URL's path, and with a dot between names.


class Handler(Struct, array_like=True, frozen=True):
    """What serves a route: a name, or a symbol of this file."""

    name: Name | None = None
    symbol: int = -1


class Route(Struct, array_like=True):
    method: str
    path: Path
    router: Router | None  # With none, the path is whole.
    joining: Joining
    handlers: list[Handler]
    # If it has these, the route exists only where its last handler does, or its first inherits from one of them.
    provided_by: tuple[str, ...] = ()
    takes_methods: bool = False  # Its methods are the names of those of its later handlers that exist.
    needs: tuple[str, str] | None = None  # It exists only if the nearest file of this name above it has this text.
    unless: tuple[str, str] | None = None  # It does not exist if the nearest file of this name above it has this line.
    words: Words = ()
    symbol: int = -1


class Mount(Struct, array_like=True, frozen=True):
    """Serves a child's routes under a parent."""

    parent: Router | None  # With none, the prefix starts at the top.
    child: Router
    prefix: Path = ()
    overrides: bool = False  # The prefix stands in place of the child's own.
    is_fallback: bool = False  # It counts only if the child has no other mount.
    unless: tuple[str, ...] = ()  # The paths to which a prefix at the top does not apply.
    words: Words = ()  # They apply to the whole path of each route below.
    namespace: str = ""  # Of the handlers below.


class RouteFacts(Struct, array_like=True):
    routes: list[Route] = []
    mounts: list[Mount] = []
    prefixes: list[tuple[Router, Path]] = []  # Routers' own, which apply wherever they are mounted.
    aliases: list[tuple[Router, Router]] = []  # Two ways to name one router.
    applications: list[Router] = []  # These are served from the top, unless they are mounted.

    def __bool__(self) -> bool:
        return bool(self.routes or self.mounts or self.prefixes or self.aliases or self.applications)


NO_PREFIX: Path = ("",)  # A mount with this serves its child. One with no parts at all may only hand it on.


def unknown(written: str) -> str:
    """Return the mark for a part of a path that cannot be known. It names the expression, if that is short."""
    is_plain = len(written) <= 40 and written.replace(".", "_").isidentifier()
    return f"{{?{written if is_plain else ''}}}"


def with_words(path: str, words: Words) -> str:
    for token, word in words:
        path = path.replace(token, word)
    return path


def join_path(pieces: list[str], joining: Joining) -> str:
    """Join prefixes and a path, outermost first, into a path that starts with a slash."""
    whole = ""
    if joining == Joining.DOTTED:
        names = ".".join(piece for piece in pieces if piece and not piece.startswith("/"))
        pieces = [*(piece for piece in pieces if piece.startswith("/")), names]
    for piece in filter(None, pieces):
        if joining == Joining.PLAIN or piece.startswith("(/"):
            whole += piece
        else:
            whole = f"{whole.rstrip('/')}/{piece.lstrip('/')}"
    if joining == Joining.TRIMMED:
        whole = whole.rstrip("/")
    return " ".join((whole if whole.startswith(("/", "(/")) else f"/{whole}").split())
