"""Sets Satori up for the user's coding agents, and checks, upgrades or removes that set-up."""
