"""Knows the coding agents, and edits their files: an MCP entry, a few lines of guidance, and a start hook."""
