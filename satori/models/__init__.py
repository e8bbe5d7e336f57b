"""Chooses, fetches, verifies and runs the models that embed and rerank."""
