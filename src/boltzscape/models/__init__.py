"""The models: their records, their kinds of unit, and the interface that they share."""
