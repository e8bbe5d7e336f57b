"""Turns the replies of `satori.api` into JSON and into text. A file here goes with the file of its name there."""
