"""Figures: tables in, a matplotlib Figure out."""
