"""What a family of languages says of one repository, so that `Links` can tell which repositories use which."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, NamedTuple

if TYPE_CHECKING:
    from satori.graph.file_index import FileIndex
    from satori.graph.resolving.memo import Memo


class Offer(NamedTuple):
    """A package that other repositories can take."""

    name: str  # As they ask for it. Offers of one name are rivals.
    path: str  # Of its folder or its file. That tells whose it is.
    published_as: str = ""  # Its name in a list of dependencies, if that may differ.
    is_alone: bool = False  # Its repository has no other package.
    is_packaged: bool = False  # Its repository has a build file, so that it can be installed.
    is_reached_by_path: bool = False  # The repository that is asked has a relative path into this one, or lies in it.


class Linking:
    """Its index lists one repository. The default offers and takes nothing, which leaves only relative paths."""

    manifests: ClassVar[tuple[str, ...]] = ()  # How the names of the build files end that may hold a relative path.
    lists_tests: ClassVar[bool] = True  # Without it, the tests and examples of a dependency are not found by name.

    def __init__(self, files: FileIndex, memo: Memo) -> None:
        self.files = files
        self.memo = memo

    def offers(self) -> Iterable[Offer]:
        """Return the packages that the repository has. It never takes one of these from another."""
        return ()

    def unoffered(self) -> Iterable[Offer]:
        """Return what another repository could import only by a search path that is set elsewhere."""
        return ()

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        """Return those of the others' packages that this repository depends on, or new offers for parts of them."""
        return ()

    def names(self, offered: list[Offer]) -> Iterable[Offer]:
        """Of the packages that it does not take, return those whose names it uses. A reply then warns of them."""
        return ()
