"""Measures `find_references`: beside compilers for accuracy, and beside ripgrep for completeness and speed."""
