"""What the readers of build files give."""

from typing import NamedTuple


class Dependency(NamedTuple):
    folder: str  # Of the module that is depended on.
    is_handed_on: bool  # Whoever depends on the dependent can name its types too.
    only_for_tests: bool
