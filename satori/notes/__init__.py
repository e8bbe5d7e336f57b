"""Notes and leases. A note's file is the only truth; trust and leases are the user's, and live under the state root."""
