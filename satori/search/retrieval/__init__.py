"""Step 2: finds the chunks that share the query's words (lexical) or its meaning (dense)."""
