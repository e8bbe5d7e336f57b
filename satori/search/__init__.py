"""A query and a snapshot in, ranked owners out."""
