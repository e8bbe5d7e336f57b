"""Computes digests of code that survive reformatting and moving, and no other change.

Users commit these values with their notes: a change to what is hashed marks every such note as changed.
"""
