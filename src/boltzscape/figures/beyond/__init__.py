"""Figures on the questions that the thesis leaves open."""
