"""Scores routes against the route tables of real applications."""
