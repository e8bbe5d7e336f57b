"""The resolver that languages subclass, in layers: memory, names, members, calls, evaluation, resolver."""
