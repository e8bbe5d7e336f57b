"""Step 5, or the second stage: a neural model, in a child or at Voyage, has a say in the order of the best results."""
