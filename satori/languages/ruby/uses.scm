; Whether a name is a call depends on the assignments before it, so the reader walks the tree itself.
[(program) (ERROR)] @use.root
