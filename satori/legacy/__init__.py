"""Temporary: the base classes of the languages that have no `Policy` yet. It goes when the last one has."""
