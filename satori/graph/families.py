"""One folder per language that is resolved in full. Each has a class called RESOLVER."""

import functools
import importlib

from satori.graph.plain.resolver import PlainResolver
from satori.graph.resolving.resolver import Resolver

_RESOLVED = ("c", "csharp", "go", "java", "javascript", "python", "rust")
_SHARED = {"typescript": "javascript", "vue": "javascript", "svelte": "javascript", "cpp": "c"}
_RELATED = {"kotlin": "java", "scala": "java"}  # They call each other, but only names connect them here.


def resolver_name(language: str) -> str:
    return _SHARED.get(language, language)


def family(language: str) -> str:
    """No edge leads from one to another."""
    return _RELATED.get(language) or _SHARED.get(language, language)


@functools.cache
def is_resolved(language: str) -> bool:
    return resolver_name(language) in _RESOLVED


def resolver_class(language: str) -> type[Resolver]:
    if not is_resolved(language):
        return PlainResolver
    found: type[Resolver] = importlib.import_module(f"satori.languages.{resolver_name(language)}.resolving").RESOLVER
    return found
