"""Training: an objective (an estimator of the likelihood, and a prior) × an optimiser, one loop."""
