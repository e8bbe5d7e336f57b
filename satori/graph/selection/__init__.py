"""Chooses the test files to run for a change.

`links` finds what may make one symbol run, with the help of `users`, `unnamed`, `imports` and `processes`. `steps` says
how likely each kind of link is. `network` follows links back from the change and works out each test file's cheapest
path. `choice` keeps the files within the `margin`, and turns to `layout` where no path is found. `suite` tells tests
from their helpers. What differs between languages is in their `rules`.
"""
