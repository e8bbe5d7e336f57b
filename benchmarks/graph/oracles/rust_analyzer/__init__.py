"""The parts of the Rust oracle."""
