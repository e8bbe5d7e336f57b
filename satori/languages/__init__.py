"""The registry of languages. Each is a folder, named as in `profiles/languages.toml`, whose LANGUAGE describes it.

A folder's `__init__.py` holds only data. It names what needs a grammar or a resolver, which is loaded on first use.
"""

import functools
import importlib
import pkgutil

from satori.graph.language import Language


@functools.cache
def folders() -> frozenset[str]:
    """Return the names of the languages that have a folder."""
    return frozenset(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


@functools.cache
def load_language(name: str) -> Language:
    """Return the record of a language. One that nothing describes is searchable as text."""
    if name not in folders():
        return Language(name=name, family=name)
    language: Language = importlib.import_module(f"{__name__}.{name}").LANGUAGE
    return language
