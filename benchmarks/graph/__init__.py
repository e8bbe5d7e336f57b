"""The call graph and the outlines, scored against compilers."""
