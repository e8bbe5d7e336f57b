"""The host's process, which listens on a socket and hands each session to a front end."""
