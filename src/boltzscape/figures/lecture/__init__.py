"""Figures of the lecture's systems."""
