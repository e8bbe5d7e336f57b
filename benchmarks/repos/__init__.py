"""Measures answers from several repositories: their order, and their time against that of one."""
