"""Keeps a repository's snapshot current: changes in, generations out."""
