"""The registry of languages. Each is a folder, named as in `profiles/languages.toml`, whose LANGUAGE describes it.

A folder's `__init__.py` holds only data. It names what needs a grammar or a resolver, which is loaded on first use.
"""

import functools
import importlib
import pkgutil
from collections.abc import Callable

from satori.extract.conventions import Conventions
from satori.graph.language import Language
from satori.source.filetypes import categories, language_of

_OTHERS = "others"  # The one folder that is not a language. It describes those that have no grammar.


@functools.cache
def folders() -> frozenset[str]:
    """Return the names of the languages that have a folder."""
    return frozenset(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg) - {_OTHERS}


@functools.cache
def load_language(name: str) -> Language:
    """Return the record of a language. One that nothing describes is searchable as text."""
    if name in folders():
        language: Language = importlib.import_module(f"{__name__}.{name}").LANGUAGE
        return language
    from satori.languages.others import LANGUAGES

    return next((other for other in LANGUAGES if other.name == name), Language(name=name, family=name))


@functools.cache
def all_conventions() -> tuple[Conventions, ...]:
    """Return the conventions of every language, for a question that no single file decides."""
    return tuple(load_language(name).conventions for name in categories())


def conventions_of(path: str) -> Conventions:
    """Return the conventions of the language that a file's name suggests."""
    return load_language(language_of(path.rpartition("/")[2])).conventions


def any_language(pattern_of: Callable[[Conventions], str]) -> str:
    """Join one pattern of every language's conventions into a pattern that matches what any of them does."""
    patterns = dict.fromkeys(filter(None, map(pattern_of, all_conventions())))
    return f"(?:{'|'.join(patterns)})"
