"""Finds the standard library's source, by module or as a whole."""

import os
import sys

from satori.packages.ecosystems.python.environments import Environment, version_of
from satori.packages.manifests import names_in
from satori.packages.records import Dependency, Installed, Tree, Unavailable

WHOLE = ("stdlib", "python", "cpython")

_NOT_LIBRARY = ("site-packages", "dist-packages", "lib-dynload", "__pycache__", "test")
_TESTS = ("ctypes/test", "distutils/tests", "idlelib/idle_test", "lib2to3/tests", "tkinter/test", "unittest/test")
# The modules in which most of another is defined.
_COMPANIONS = {
    "collections": ("_collections_abc.py",),
    "os": ("posixpath.py", "genericpath.py"),
    "threading": ("_threading_local.py",),
}


def whole(environment: Environment) -> Installed | None:
    interpreter = environment.interpreter
    if not interpreter:
        return None
    builds = [name for name in names_in(interpreter.library) if name.startswith("config-")]
    tree = Tree(interpreter.library, without=(*_NOT_LIBRARY, *_TESTS, *builds))
    dependency = Dependency("stdlib", version_of(environment, interpreter), "python")
    return Installed(dependency, (tree,), "Modules that are written in C, and Python's own tests, are left out.")


def module(environment: Environment, name: str) -> Installed | None:
    interpreter = environment.interpreter
    if not interpreter or not name.isidentifier() or name in _NOT_LIBRARY:
        return None
    library = interpreter.library
    if os.path.isfile(f"{library}/{name}/__init__.py"):
        own = name
    elif os.path.isfile(f"{library}/{name}.py"):
        own = f"{name}.py"
    else:
        return None
    # `_pydecimal.py` and its like are the same module, written in Python.
    others = [each for each in (f"_py{name}.py", *_COMPANIONS.get(name, ())) if os.path.isfile(f"{library}/{each}")]
    dependency = Dependency(name, version_of(environment, interpreter), "python")
    return Installed(dependency, (Tree(library, only=(own, *others), without=_TESTS),))


def explain_absence(environment: Environment | None, name: str) -> None:
    """Raise Unavailable if a name that was not found belongs to the standard library."""
    if name not in sys.stdlib_module_names and name not in WHOLE:
        return
    if not environment or not environment.interpreter:
        raise Unavailable(
            f"{name} is part of Python, and this project's Python was not found. Install it and create the project's "
            "environment, such as with `uv venv`."
        )
    if module(environment, name):
        return  # The name only begins with a module's.
    interpreter = environment.interpreter
    compiled = {each.partition(".")[0] for each in names_in(f"{interpreter.library}/lib-dynload")}
    if name in compiled or name in sys.builtin_module_names:
        raise Unavailable(
            f"{name} is built into Python {interpreter.minor} and written in C, so its source is not installed. "
            "It is in CPython's repository."
        )
    raise Unavailable(f"The standard library of this project's Python {interpreter.minor} has no source for {name}.")
