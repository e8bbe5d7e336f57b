"""Is the first result right? Labelled queries, questions made from doc comments, and the fitting of the weights."""
