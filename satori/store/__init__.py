"""Segments, generations and snapshots; the text index and the vector store."""
