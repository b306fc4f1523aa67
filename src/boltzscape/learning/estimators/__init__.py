"""The estimators of the gradient. A new one is a file here and a line in `methods`."""
