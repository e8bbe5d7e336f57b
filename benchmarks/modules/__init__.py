"""Compares the files that imports lead to with those that the TypeScript compiler resolves them to."""
