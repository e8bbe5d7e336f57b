"""Languages that are resolved within a file, and by name beyond it."""
