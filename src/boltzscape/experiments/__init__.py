"""Experiments: settings and a seed in, a table out."""
