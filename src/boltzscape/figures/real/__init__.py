"""Figures of published data sets."""
