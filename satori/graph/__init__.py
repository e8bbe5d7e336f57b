"""References to edges, over a snapshot. Everything is resolved when it is asked for."""
