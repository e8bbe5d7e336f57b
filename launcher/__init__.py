"""Relays stdio to the host's socket and starts the host. Standard library only, so that it starts at once."""
