"""Satori gives coding agents a map of a repository. Its API is the tools; nothing here is public."""

__version__ = "0.1.0"
