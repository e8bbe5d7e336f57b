"""Keeps an index on disk, as sealed segments that a generation lists, and reads it as a snapshot."""
