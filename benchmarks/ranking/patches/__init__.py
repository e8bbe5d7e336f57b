"""Makes tasks from Debian's patches: a change in its author's words, and the functions that it then modified.

Needs apt, dpkg-source, patch, diff and Universal Ctags. No package's code is run.
"""
