# mypy: ignore-errors
from satori.languages.c.resolving.resolver import CResolver

RESOLVER = CResolver
