"""Client configs, the managed runtime, doctor and upgrade."""
