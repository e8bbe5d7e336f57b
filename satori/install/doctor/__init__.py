"""Holds the checks of `satori doctor`. They read and try the set-up, and change nothing."""
