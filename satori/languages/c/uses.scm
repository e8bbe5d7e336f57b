; Only the bodies that hold declarations come from the tree. The reader takes the rest from tokens.
[(struct_specifier body: (_)) (union_specifier body: (_))] @use.class
