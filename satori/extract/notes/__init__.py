"""Reads a note's file: its front matter, what must not be kept of its text, and its facts."""
