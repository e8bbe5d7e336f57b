"""Lets a language's record name a part without importing it."""

import functools
import pkgutil
from collections.abc import Callable
from typing import Any


def lazy(name: str) -> Callable[[], Any]:
    """Return a function that imports a value, which is named from this package, as in `go.syntax:EXTRACTOR`."""
    return functools.cache(functools.partial(pkgutil.resolve_name, f"{__package__}.{name}"))


def lazy_function(name: str) -> Callable[..., Any]:
    """Return a stand-in for a function, which imports it on the first call."""
    load = lazy(name)
    return lambda *arguments: load()(*arguments)
