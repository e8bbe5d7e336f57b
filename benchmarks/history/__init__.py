"""Measures history search and symbol history beside git."""
