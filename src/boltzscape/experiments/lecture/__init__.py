"""Studies of the lecture's systems, on generated data."""
