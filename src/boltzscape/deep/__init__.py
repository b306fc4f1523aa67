"""Stacked RBMs, and the autoencoders and classifiers that they unroll into."""
