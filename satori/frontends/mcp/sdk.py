"""Makes the MCP SDK cheaper to import: it is most of the time to a new host's first answer.

The host uses only the low-level server. Importing it as it comes also loads a client and a second server, and compiles
a validator for each of the protocol's several hundred types. Both are put off here until something asks for them.
"""

import importlib.util
import sys

import pydantic


def _import_lazily(package: str) -> None:
    """Its submodules can be imported; its own `__init__` runs when one of its names is first used."""
    spec = importlib.util.find_spec(package)
    if package in sys.modules or spec is None or (loader := spec.loader) is None:
        return
    module = sys.modules[package] = importlib.util.module_from_spec(spec)

    def load(name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = load


def trim_imports() -> None:
    """Call it before the SDK is imported, and only in the host's own process."""
    pydantic.BaseModel.model_config["defer_build"] = True
    _import_lazily("mcp")
    _import_lazily("mcp.server")
