"""Exact sums over all states: log Z, moments, likelihood, gradient and Hessian."""
