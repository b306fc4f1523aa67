"""Studies of published data sets."""
