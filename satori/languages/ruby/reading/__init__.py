"""Reads one Ruby file into scopes, bindings and references. `reader.py` walks the tree, and calls the others."""
