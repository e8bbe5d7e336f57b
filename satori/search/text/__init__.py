"""Finds the lines that match a pattern, in the index's text and in the files that it leaves out."""
