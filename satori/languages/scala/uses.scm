; Any name may be a call, so the reader walks the whole tree from its root, which is one of these.
[(compilation_unit) (ERROR)] @use.tree
