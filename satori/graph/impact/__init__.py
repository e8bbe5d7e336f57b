"""Finds what depends on a change.

`changes` says which symbols changed. `dependents` finds the users of one symbol, `removals` those of a symbol that is
gone, and `rebindings` those whose names now mean something else. `reach` follows all of them outwards.
"""
