"""Anchors every function of a release, and compares their states in a later release with Python's syntax trees."""
