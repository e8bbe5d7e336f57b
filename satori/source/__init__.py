"""Which files belong to a repository, their text, and what changed."""
