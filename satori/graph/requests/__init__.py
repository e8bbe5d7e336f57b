"""Joins HTTP calls to the routes that serve them. The calls are read from the stored text when asked.

`code` parts a file into calls and arguments, `texts` spells an expression, `clients` judges a receiver, and `reader`
makes a request of them. `urls` and `matching` choose its routes, and `edges` gives those in both directions.
"""
