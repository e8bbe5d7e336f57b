"""Finds the installed copies of a project's dependencies. It reads files, and never downloads or runs anything."""
