"""Finds which files belong to a repository, reads their text, and notices what changed."""
