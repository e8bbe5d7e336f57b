"""One file's text to its facts. Nothing here reads another file."""
