"""Reads the routes of Rails."""
