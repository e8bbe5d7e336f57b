"""LanceDB as the vector store. `store.py` runs in the host, and `child.py` and `table.py` in a child."""
