"""Reads and writes the small part of Arrow's file format that an index uses: one batch of numbers and strings.

`pyarrow` reads the same files, but importing it takes 24 MB, a sixth of an idle host.
"""
