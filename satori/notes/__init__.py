"""Notes and leases. A note lives in its file alone. Trust and leases are the user's, and live under the state root."""
