"""Reads MSBuild's projects and Unity's assembly definitions: which files each compiles, and what it refers to."""
