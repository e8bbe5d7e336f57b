"""Turns one Scala file into scopes, bindings and references. `reader.py` says which function reads which node."""
