"""Step 3: finds exact evidence, which is a symbol, a file, a key or a text that the query spells out."""
