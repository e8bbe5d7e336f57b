"""Commands. Query commands are thin clients of the host."""
