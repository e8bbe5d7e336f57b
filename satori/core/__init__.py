"""What every other folder builds on: errors, ids, child processes and back-off."""
