"""Finds the file that an import's specifier names. Project files are read for that, and never run."""
