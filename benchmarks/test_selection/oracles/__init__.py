"""Runs each test file of a suite alone, and records the functions that it runs."""
