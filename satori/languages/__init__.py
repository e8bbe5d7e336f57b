"""One folder per language, named as `profiles/languages.toml` names it. Each has a record called RULES."""

import functools
import importlib
import pkgutil

from satori.extract.rules import Rules


@functools.cache
def outlined_languages() -> frozenset[str]:
    return frozenset(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


@functools.cache
def rules_for(language: str, suffix: str = "") -> Rules | None:
    """A folder's DIALECTS, by file suffix, win over its RULES: `.tsx` has its own grammar."""
    if language not in outlined_languages():
        return None
    module = importlib.import_module(f"{__name__}.{language}")
    rules: Rules = getattr(module, "DIALECTS", {}).get(suffix, module.RULES)
    return rules


@functools.cache
def has_references(language: str) -> bool:
    rules = rules_for(language)
    return rules is not None and rules.reader is not None
