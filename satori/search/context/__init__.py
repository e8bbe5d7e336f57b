"""What `get_context` gives, within a number of characters: a bundle for a query, or a map for none."""
