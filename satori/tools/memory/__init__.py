"""The memory tools. Only a session that has memory on imports them, and YAML and SQLite with them."""
