"""The Model Context Protocol. The launcher answers handshakes and lists the tools, so the host serves only calls."""
