"""Milvus as the vector store. `store.py` runs in the host, and `child.py` and `client.py` in a child."""
