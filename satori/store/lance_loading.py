"""Makes LanceDB cheaper to import: that is a tenth of all the work of a first build.

Half of it is the clients for remote catalogs, which Satori never uses. Their modules are replaced by empty ones.
"""

import gc
import importlib
import sys
from types import ModuleType

from satori.store.no_pandas import pandas_hidden

# Which names it takes from these is known for the pinned minor version; the store's tests use the real LanceDB.
_REMOTE = ("lance_namespace", "lance_namespace.errors", "lancedb.namespace", "lancedb.remote.db")


class _Unused(ModuleType):
    def __getattr__(self, name: str) -> type:
        """A class that can stand in an annotation, among bases and after `except`."""
        if name.startswith("__"):
            raise AttributeError(name)
        return type(name, (Exception,), {})


def load_lance() -> None:
    """Only for a child's own process."""
    gc.disable()  # Imports make many objects and no garbage.
    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True
    for name in _REMOTE:
        sys.modules.setdefault(name, _Unused(name))
    with pandas_hidden():
        importlib.import_module("satori.store.lance")
    gc.freeze()
    gc.enable()
