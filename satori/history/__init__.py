"""Reads git's history: which commits touched some lines, and which commits a query's words find."""
