"""Turns one file into its facts, through the protocol in `extractor.py`. Nothing here reads another file."""
