"""Samplers: exact draws and Markov chains."""
