"""pymilvus brings pandas, which Arrow and LanceDB load if they find it, at a cost of 0.4 s to every process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _Hider:
    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


@contextmanager
def pandas_hidden() -> Iterator[None]:
    """Both look for it only once. Whoever needs it can import it afterwards."""
    sys.meta_path.insert(0, hider := _Hider())
    try:
        yield
    finally:
        sys.meta_path.remove(hider)
