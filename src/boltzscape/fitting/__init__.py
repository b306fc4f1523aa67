"""The user's fit: starts, prior, verdict, error bars and model choice."""
