"""Runs libclang over a project's translation units. `walk.c` prints the records that `records.py` reads."""
