"""Measures of a fit and of the likelihood surface around it."""
