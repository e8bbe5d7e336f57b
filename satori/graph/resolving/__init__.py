"""The resolver engine, which knows no language.

`Resolver` is what the graph asks. Behind it an `Engine` evaluates expressions to values, and a language's `Policy` and
`ProjectModel` answer the questions on which languages differ. The algorithms are plain functions that take the engine:
`names`, `members`, `calls`, `overloads`, `evaluation` and `targets`.
"""
