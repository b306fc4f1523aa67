"""Learning: gradient estimators, and the optimisers that follow them."""
