"""Step 1: reads a query, to learn which chunks it may return and what kind of code it asks for."""
