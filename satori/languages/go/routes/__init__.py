"""Reads the routes of `net/http`, gin and chi."""
