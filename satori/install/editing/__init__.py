"""Edits other people's files. Each edit is a splice of the text, so every byte that is not ours stays."""
