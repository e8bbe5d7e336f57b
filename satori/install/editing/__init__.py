"""Edits of other people's files. Each is a splice of the text, so every byte that is not ours stays."""
