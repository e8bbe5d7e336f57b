"""Joins the files' route facts when asked: full paths in `table.py`, and edges to handlers in `handlers.py`."""
