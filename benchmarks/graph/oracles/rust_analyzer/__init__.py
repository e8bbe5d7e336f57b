"""Holds the parts of the Rust oracle."""
