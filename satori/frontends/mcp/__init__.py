"""The Model Context Protocol, through its official SDK."""
