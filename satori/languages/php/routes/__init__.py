"""Reads the routes of Laravel."""
