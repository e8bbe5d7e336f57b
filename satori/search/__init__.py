"""Answers a query from a snapshot. Nothing here writes. A search passes through these folders in order:

1. `query` parses the text, and works out which chunks may be returned and what kind of code is wanted.
2. `retrieval` finds candidate chunks by their words (BM25) and by their meaning (cosine).
3. `exact` adds exact evidence: a name, a path, a config key, a traceback's frames, or the source of a message.
4. `ranking` gathers those candidates, weighs their signals, and orders the symbols that own them.
5. `rerank` lets a neural model reorder the best of them, if one is set up.

`results` and `previews` then turn the ranking into what a reply shows, or `context` packs it into a bundle of source.
`unindexed` accounts for the files that the index leaves out. `text` finds the lines that match a pattern.
Every weight is in `weights`.
"""
