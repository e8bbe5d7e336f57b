"""Joins HTTP calls to the routes that serve them. The calls are read from the stored text when asked.

`glance` picks the calls that are worth reading. `code` parts them into arguments, `values` and `texts` spell those,
`clients` judges the receiver, and `reader` makes a request of it all. `urls`, `services` and `matching` choose its
routes, and `edges` gives those in both directions.
"""
