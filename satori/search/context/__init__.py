"""Fills a number of characters for `get_context`: with a bundle of source for a query, or with a map for none."""
