"""The lecture's systems and claims, on generated data."""
