"""The socket, its sessions, MCP and the host's lifetime."""
