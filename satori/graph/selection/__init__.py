"""Chooses the test files to run for a change.

`links` finds what may make one symbol run, and `steps` says how likely each kind of link is. `network` follows links
back from the change and works out each test file's cheapest path. `choice` keeps the likely files, and turns to
`layout` where no path is found. `suite` tells tests from their helpers, by the `rules` of their language.
"""
