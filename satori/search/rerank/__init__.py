"""The second stage: a neural model, in a child, has a say in the order of the best candidates."""
