"""From a change to what depends on it."""
