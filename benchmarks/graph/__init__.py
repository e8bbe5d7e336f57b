"""Scores the call graph and the outlines against compilers."""
