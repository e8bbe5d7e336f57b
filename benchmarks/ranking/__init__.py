"""Scores ranking on labelled queries and on questions made from doc comments, and fits the weights."""
