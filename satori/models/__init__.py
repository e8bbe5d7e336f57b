"""Embedding models: which one, fetching it, verifying it."""
