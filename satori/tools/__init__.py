"""One file per tool: its request, its handler and its text."""
