"""Where a base's vectors are stored besides its own files, and searched approximately when there are many.

`protocol.py` says what a store does, `lance/` and `milvus/` do it, and `registry.py` picks one. Nothing outside this
folder knows which it has.
"""
