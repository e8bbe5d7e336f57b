from satori.graph.languages.c.resolver import CResolver

RESOLVER = CResolver
