"""The `satori` command. A command that asks about code is a thin client of the host."""
