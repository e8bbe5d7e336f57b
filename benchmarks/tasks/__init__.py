"""Counts the calls and characters that a task takes, with Satori and with ripgrep."""
