"""Finds every occurrence of a name, and says how sure it is that each means one symbol.

The index stores only calls and imports, so the rest is worked out from the text, in four steps:

1. `words.py` finds the whole words, as `rg -w` does.
2. `reading.py` says what each does where it stands. A `Passage` gives it the code without comments and strings.
3. `meaning.py` asks the resolver what that is bound to. Up to here nothing depends on the symbol that is wanted.
4. `judging.py` compares each meaning with the `Subject`.

`finder.py` runs the steps, and follows aliases.
"""
